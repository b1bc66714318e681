"""Opens whatever stands for a model on the command line."""

import os
from collections.abc import Sequence
from pathlib import Path

from playprobe.api.targets import PathLike
from playprobe.formats import evombt
from playprobe.formats.level import Level, parse_level, read_level
from playprobe.models.efsm import Model
from playprobe.models.files import read_model
from playprobe.models.machine import Machine
from playprobe.worlds.lab.model import model_of_level


def open_model(source: Model | PathLike | Sequence[PathLike], *, blocked: bool = True) -> Machine:
    if isinstance(source, Model):
        return Machine(source)
    sources = [source] if isinstance(source, str | os.PathLike) else source
    name = os.fspath(sources[0])
    if name.startswith(evombt.SCHEME):
        return Machine(evombt.random_model(name))
    if level := level_of(name):
        return Machine(model_of_level(level))
    return Machine(read_model(Path(name), "Give a model."))


def level_of(source: PathLike) -> Level | None:
    """The level that a model is made from, if it is."""
    name = os.fspath(source)
    if name.startswith(evombt.SCHEME):
        return parse_level(evombt.random_level(name), name)
    return read_level(Path(name)) if name.lower().endswith(".csv") else None
