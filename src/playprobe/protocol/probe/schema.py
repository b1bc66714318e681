"""Prints docs/protocol.schema.json: `python -m playprobe.protocol.probe.schema`."""

import json
import sys
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from playprobe.protocol.probe.messages import NOT_FINITE, VERSION, Reply, Request


class _Generator(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def float_schema(self, schema: core_schema.FloatSchema) -> JsonSchemaValue:
        if schema.get("allow_inf_nan", True):
            return {"type": ["number", "string"], "pattern": f"^({'|'.join(NOT_FINITE)})$"}
        return super().float_schema(schema)


def schema() -> dict[str, Any]:
    adapters: list[Any] = [
        ("Request", "validation", TypeAdapter(Request)),
        ("Reply", "validation", TypeAdapter(Reply)),
    ]
    roots, shared = TypeAdapter.json_schemas(adapters, schema_generator=_Generator)
    definitions = {name: root for (name, _), root in roots.items()} | shared["$defs"]
    return {
        "$schema": _Generator.schema_dialect,
        "title": f"Playprobe's probe protocol, version {VERSION}",
        "anyOf": [{"$ref": "#/$defs/Request"}, {"$ref": "#/$defs/Reply"}],
        "$defs": {name: _bare(definition) for name, definition in definitions.items()},
    }


def _bare(part: Any) -> Any:
    """Without the docstrings, which are about Python, and OpenAPI's own keyword."""
    if not isinstance(part, dict):
        return part
    dropped = "title", "description", "discriminator"
    return {key: _bare(each) for key, each in part.items() if key not in dropped}


def as_text() -> str:
    """One definition on each line, so that a change shows as one."""
    whole = schema()
    lines = [f"  {json.dumps(k)}: {json.dumps(each)}" for k, each in whole.pop("$defs").items()]
    return json.dumps(whole)[:-1] + ', "$defs": {\n' + ",\n".join(lines) + "\n}}\n"


if __name__ == "__main__":
    sys.stdout.write(as_text())
