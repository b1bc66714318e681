"""A world that a Python function makes: `python:module:factory` or `python:file.py:factory`."""

import importlib
import inspect
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, create_model

from playprobe.core.errors import InputError, PlayprobeError, TargetError, suggest
from playprobe.core.options import Options, parse_options
from playprobe.core.world import World, WorldKind
from playprobe.worlds.python.guard import FAILURES, Guarded

_SCHEME = "python:"
_CONTRACT = ("traits", "reset", "observe", "step", "close")


class FactoryOptions(Options):
    """All go to the factory, as keyword arguments."""

    model_config = ConfigDict(extra="allow")


class _Arguments(Options):
    model_config = ConfigDict(arbitrary_types_allowed=True)


def _open(target: str, options: FactoryOptions) -> World:
    module, _, factory = target.removeprefix(_SCHEME).rpartition(":")
    if not module:
        raise InputError(f"{target} names no factory. Write it like python:my_game:make_world.")
    try:
        names = load_names(module)
        if not callable(make := names.get(factory)):
            raise InputError(f"{module} has no factory '{factory}'.{suggest(factory, names)}")
        world: World = make(**_arguments(make, options.model_dump()))
    except PlayprobeError:
        raise
    except FAILURES as error:
        raise TargetError(f"{target} would not start: {type(error).__name__}: {error}") from error
    if missing := [name for name in _CONTRACT if not hasattr(world, name)]:
        raise InputError(f"{target} made a world without {', '.join(missing)}. See docs/worlds.md.")
    return Guarded(world)


def _arguments(make: Callable[..., object], values: dict[str, Any]) -> dict[str, Any]:
    """The options, checked against the factory's parameters and converted to their types."""
    parameters = inspect.signature(make).parameters.values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return values
    fields: dict[str, Any] = {
        p.name: (_type_of(p), ... if p.default is p.empty else p.default) for p in parameters
    }
    (checked,) = parse_options(values, create_model("Arguments", __base__=_Arguments, **fields))
    return {name: getattr(checked, name) for name in checked.model_fields_set}


def _type_of(parameter: inspect.Parameter) -> Any:
    if parameter.annotation is not parameter.empty and not isinstance(parameter.annotation, str):
        return parameter.annotation
    return type(parameter.default) if isinstance(parameter.default, int | float) else Any


def load_names(module: str) -> dict[str, object]:
    # As `python file.py` and `python -m module` would, so that their own imports work.
    is_file = module.endswith(".py")
    sys.path.insert(0, str(Path(module).parent if is_file else Path.cwd()))
    return runpy.run_path(module) if is_file else vars(importlib.import_module(module))


KIND = WorldKind(
    targets="a world of your own (python:module:factory)",
    accepts=lambda target: target.startswith(_SCHEME),
    options=FactoryOptions,
    open=_open,
)
