"""Reads and writes the files that hold models."""

import json
from pathlib import Path
from typing import Any

import orjson
from pydantic import ValidationError

from playprobe.core.errors import InputError, suggest
from playprobe.core.files import MEGABYTE, Stored, read_stored, read_text
from playprobe.core.toml import parse_toml
from playprobe.models.efsm import Model, State, Transition, Variable
from playprobe.models.machine import Machine
from playprobe.models.validity import naming

LARGEST_FILE = 100 * MEGABYTE
_DEEPEST = 100
_SPREAD_DEPTH = 2
_ITEMS = {
    "states": "state",
    "transitions": "transition",
    "models": "model",
    "vertices": "vertex",
    "edges": "edge",
}
_KEYS = [key for kind in (Model, State, Transition, Variable) for key in kind.model_fields]


def read_model(path: Path, advice: str) -> Model:
    """As Playprobe stored it."""
    model = read_stored(path, Model, limit=LARGEST_FILE, advice=advice)
    with naming(path):
        Machine(model)
    return model


def read_data(path: Path) -> Any:
    """The content of a TOML file, or else of a JSON file."""
    text = read_text(path, limit=LARGEST_FILE)
    try:
        data = parse_toml(text, path) if path.suffix.lower() == ".toml" else orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}: not valid JSON: {error.msg}. Check the commas and "
            "brackets there, and remove any comment."
        ) from error
    if _is_too_deep(data):
        raise InputError(f"{path}: it is nested more than {_DEEPEST} deep. Flatten its properties.")
    return data


def _is_too_deep(data: object) -> bool:
    level: list[Any] = [[data]]
    for _ in range(_DEEPEST + 1):
        lists = (each.values() if isinstance(each, dict) else each for each in level)
        level = [part for each in lists for part in each if isinstance(part, dict | list)]
    return bool(level)


def validated(kind: type[Stored], data: Any, origin: object) -> Stored:
    """An error names an item of a list by its id, where it has one."""
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        # A misspelt key also shows as a missing one, which says less.
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    place: list[str] = []
    for key in problem["loc"]:
        if isinstance(data, list) and isinstance(key, int):
            data = data[key]
            label = (data.get("id") or data.get("name")) if isinstance(data, dict) else None
            name = data.get("name", label) if place[-1] == "models" and label else label
            place[-1] = _ITEMS.get(place[-1], place[-1]) + (f" '{name}'" if name else f" {key + 1}")
        elif isinstance(data, dict):
            data = data.get(key)
            place.append(str(key))
    if problem["type"] == "extra_forbidden":
        cause = f"there is no such key.{suggest(place[-1], _KEYS)}"
    elif problem["type"] == "missing":
        cause = "it is missing or empty."
    else:
        cause = f"{problem['msg']}, not {problem['input']!r:.60}."
    raise InputError(f"{', '.join([str(origin), *place])}: {cause}")


def as_lines(model: Model) -> str:
    """A line for each state, transition and aspect, so that two models can be diffed."""
    data = {"format": model.format, **model.model_dump(mode="json", exclude_defaults=True)}
    return _spread(data, "") + "\n"


def _spread(value: object, margin: str) -> str:
    inner = f"{margin} "
    if isinstance(value, dict) and value and len(margin) < _SPREAD_DEPTH:
        lines = [f"{inner}{json.dumps(key)}: {_spread(each, inner)}" for key, each in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{margin}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + json.dumps(each) for each in value) + f"\n{margin}]"
    return json.dumps(value)
