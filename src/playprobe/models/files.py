"""Reads and writes `model.json`."""

import json
from pathlib import Path

from playprobe.core.errors import InputError
from playprobe.core.files import MEGABYTE, read_stored
from playprobe.models.efsm import Model
from playprobe.models.machine import Machine

MAX_BYTES = 100 * MEGABYTE
_SPREAD_DEPTH = 2


def read_model(path: Path, advice: str) -> Model:
    model = read_stored(path, Model, limit=MAX_BYTES, advice=advice)
    try:
        Machine(model)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return model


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
