"""A world that a Python function makes: `python:module:factory` or `python:file.py:factory`."""

import importlib
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from playprobe.core.errors import InputError, PlayprobeError, TargetError, suggest
from playprobe.core.options import Options, explain, option_key
from playprobe.core.world import World, WorldKind

FAILURES = Exception, SystemExit
"""A game's way to quit is `sys.exit`, which must not end the test with the game's status."""

_SCHEME = "python:"
_CONTRACT = ("traits", "reset", "observe", "step", "close")
_CONVERTING = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)


class FactoryOptions(Options):
    """All others go to the factory, as keyword arguments."""

    model_config = ConfigDict(extra="allow")

    hang_timeout: float = Field(default=30.0, ge=0.01, le=86_400)
    """The seconds that one call may compute or wait."""


def _open(target: str, options: FactoryOptions) -> World:
    from playprobe.worlds.python.guard import Guarded, started

    module, _, factory = target.removeprefix(_SCHEME).rpartition(":")
    if not module:
        raise InputError(f"{target} names no factory. Write it like python:my_game:make_world.")
    try:
        world = started(options.hang_timeout, _make, module, factory, options.model_extra or {})
    except PlayprobeError:
        raise
    except FAILURES as error:
        raise TargetError(f"{target} would not start: {type(error).__name__}: {error}") from error
    if missing := [name for name in _CONTRACT if not hasattr(world, name)]:
        raise InputError(f"{target} made a world without {', '.join(missing)}. See docs/worlds.md.")
    return Guarded(world, options.hang_timeout)


def _make(module: str, factory: str, values: dict[str, Any]) -> World:
    names = load_names(module)
    if not callable(make := names.get(factory)):
        hint = suggest(factory, [name for name in names if callable(names[name])])
        raise InputError(f"{module} has no factory '{factory}'.{hint}")
    world: World = make(**_arguments(make, values))
    return world


def _arguments(make: Callable[..., object], values: dict[str, Any]) -> dict[str, Any]:
    """The options, checked against the factory's parameters and converted to their types."""
    try:
        signature = inspect.signature(make, eval_str=True)
    except NameError:  # As of a type that is imported for the type checker alone.
        signature = inspect.signature(make)
    parameters = signature.parameters.values()
    named = {p.name: p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
    arguments = {}
    for written, value in values.items():
        name = written if written in named else option_key(written)
        if name in named:
            arguments[name] = _converted(value, named[name])
        elif takes_any:
            arguments[written] = value
        else:
            hint = suggest(name, named) or f" There are: {', '.join(named) or 'none'}."
            raise InputError(f"'{written}' is no option of this world or agent.{hint}")
    for name, parameter in named.items():
        if parameter.default is parameter.empty and name not in arguments:
            raise InputError(f"The factory needs '{name}'. Give it as --set {name}=VALUE.")
    return arguments


def _converted(value: object, parameter: inspect.Parameter) -> object:
    kind = parameter.annotation
    if kind is parameter.empty or isinstance(kind, str):
        kind = type(parameter.default) if isinstance(parameter.default, int | float) else Any
    adapter = TypeAdapter(dict[str, kind], config=_CONVERTING)  # type: ignore[valid-type]
    try:
        return adapter.validate_python({parameter.name: value})[parameter.name]
    except ValidationError as error:
        raise InputError(f"Option {explain(error)}") from error


def load_names(module: str) -> dict[str, object]:
    # As `python file.py` and `python -m module` would, so that their own imports work.
    is_file = module.endswith(".py")
    sys.path.insert(0, str(Path(module).parent if is_file else Path.cwd()))
    if is_file:
        return _run_file(Path(module))
    try:
        return vars(importlib.import_module(module))
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        raise InputError(f"There is no module '{module}', here or installed.") from error


def _run_file(file: Path) -> dict[str, object]:
    """It stays among the modules, where `pickle` looks for its classes. `runpy` takes it out."""
    if not file.is_file():
        raise InputError(f"There is no file '{file}'. Check the path.")
    name = f"<{file.stem.replace('.', '_')}>"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return vars(module)


KIND = WorldKind(
    targets="a world of your own (python:module:factory)",
    accepts=lambda target: target.startswith(_SCHEME),
    options=FactoryOptions,
    open=_open,
    in_process=True,
)
