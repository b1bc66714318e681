"""Opens whatever stands for a model on the command line."""

import inspect
import os
from collections.abc import Sequence
from pathlib import Path

from playprobe.api.targets import PathLike
from playprobe.core.errors import InputError, PlayprobeError, suggest
from playprobe.formats import evombt
from playprobe.formats.graphwalker.reader import is_graphwalker, read_graphwalker
from playprobe.formats.level import Level, parse_level, read_level
from playprobe.models.efsm import Model
from playprobe.models.files import read_data
from playprobe.models.machine import Machine
from playprobe.models.validity import naming
from playprobe.models.writing import ModelBuilder, written_model
from playprobe.run.folder import Folder
from playprobe.worlds.lab.model import model_of_level
from playprobe.worlds.python import FAILURES, load_names

PYTHON = "python:"
ModelSource = Model | ModelBuilder | PathLike | Sequence[PathLike]

_KINDS = (
    "a model's .toml or .json file, GraphWalker's .json files, a level's .csv file, the output "
    "folder of a run, evombt:PRESET or python:module:name"
)


def open_model(source: ModelSource, *, blocked: bool = True) -> Machine:
    """Without `blocked`, the elements that a GraphWalker file marks as blocked are kept."""
    if isinstance(source, Model | ModelBuilder):
        return Machine(source if isinstance(source, Model) else source.build())
    sources = [source] if isinstance(source, str | os.PathLike) else source
    if not (names := [os.fspath(each) for each in sources]):
        raise InputError(f"No model is named. Give {_KINDS}.")
    model = _made(names[0]) if len(names) == 1 else None
    model = model or _read([file for name in names for file in _files(Path(name))], blocked)
    with naming(", ".join(names)):
        return Machine(model)


def level_of(source: PathLike) -> Level | None:
    """The level that a model is made from, if it is."""
    name = os.fspath(source)
    if name.startswith(evombt.SCHEME):
        return parse_level(evombt.random_level(name), name)
    return read_level(Path(name)) if name.lower().endswith(".csv") else None


def load_python(source: str) -> object:
    """What `python:module:name` names, or returns if it is a function. A builder gets built."""
    module, _, name = source.removeprefix(PYTHON).rpartition(":")
    if not module:
        raise InputError(f"{source} names no model. Write it like python:shop.py:model.")
    try:
        if name not in (names := load_names(module)):
            raise InputError(f"{module} has no '{name}'.{suggest(name, names)}")
        found = names[name]
        found = found() if inspect.isfunction(found) or inspect.isclass(found) else found
    except PlayprobeError:
        raise
    except FAILURES as error:
        raise InputError(f"{source} does not load: {type(error).__name__}: {error}") from error
    return found.build(source) if isinstance(found, ModelBuilder) else found


def _made(name: str) -> Model | None:
    """A model that no file holds as such."""
    if name.startswith(evombt.SCHEME):
        return evombt.random_model(name)
    if name.startswith(PYTHON):
        if not isinstance(model := load_python(name), Model):
            raise InputError(f"{name} is a {type(model).__name__}, not a playprobe.ModelBuilder.")
        return model
    return model_of_level(level) if (level := level_of(name)) else None


def _files(path: Path) -> list[Path]:
    """A folder stands for the model of its run, or else for all its JSON files."""
    if not os.path.isdir(path):  # noqa: PTH112 - it never raises
        if path.suffix.lower() not in (".json", ".toml"):
            raise InputError(f"{path}: not a model that Playprobe knows. Give {_KINDS}.")
        return [path]
    folder = Folder(path)
    stored = [file for file in (folder.model, folder.suite) if file.exists()]
    if not stored and (folder.result.exists() or not any(path.glob("*.json"))):
        raise InputError(f"{path}: this folder holds no model. Give {_KINDS}.")
    return stored[:1] or sorted(path.glob("*.json"))


def _read(paths: list[Path], blocked: bool) -> Model:
    files = {path: read_data(path) for path in paths}
    others = [path for path, data in files.items() if not is_graphwalker(data)]
    if not others:
        return read_graphwalker(files, blocked=blocked)
    path, data = others[0], files[others[0]]
    if len(files) > 1:
        raise InputError(f"{path} is not GraphWalker's, and only such files can be joined.")
    if isinstance(data, dict) and data.keys() >= {"model", "tests"}:
        data = data["model"]
    if not isinstance(data, dict) or not data.keys() & {"start", "states", "transitions"}:
        raise InputError(f"{path}: it has neither `states` nor `models`. Give {_KINDS}.")
    model = written_model(data, path)
    model.name = model.name or path.stem
    return model
