"""Prints docs/protocol.schema.json: `python -m playprobe.protocol.probe.schema`."""

import json
import math
import sys
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from playprobe.protocol.probe.messages import NOT_FINITE, VERSION, Reply, Request

_NUMBER = {"type": ["number", "string"], "pattern": f"^({'|'.join(NOT_FINITE)})$"}
_SHARED: dict[str, dict[str, Any]] = {
    "Number": _NUMBER,
    "Point": {
        "type": "array",
        "prefixItems": [{"$ref": "#/$defs/Number"}] * 3,
        "minItems": 3,
        "maxItems": 3,
    },
}


class _Generator(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def float_schema(self, schema: core_schema.FloatSchema) -> JsonSchemaValue:
        return dict(_NUMBER) if schema.get("allow_inf_nan", True) else super().float_schema(schema)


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
        "$defs": {name: _tidied(each) for name, each in definitions.items()} | _SHARED,
    }


def _tidied(part: Any) -> Any:
    """Without the docstrings, which are about Python, and OpenAPI's own keyword."""
    if isinstance(part, list):
        return list(map(_tidied, part))
    if not isinstance(part, dict):
        return "Infinity" if part == math.inf else part
    dropped = "title", "description", "discriminator"
    tidy = {key: _tidied(each) for key, each in part.items() if key not in dropped}
    for name, shared in _SHARED.items():
        if shared.items() <= tidy.items():
            return {"$ref": f"#/$defs/{name}"} | {k: v for k, v in tidy.items() if k not in shared}
    return tidy


def as_text() -> str:
    """One definition on each line, so that a change shows as one."""
    whole = schema()
    lines = [f"  {json.dumps(k)}: {json.dumps(each)}" for k, each in whole.pop("$defs").items()]
    return json.dumps(whole)[:-1] + ', "$defs": {\n' + ",\n".join(lines) + "\n}}\n"


if __name__ == "__main__":
    sys.stdout.write(as_text())
