"""A world that a Python function makes: `python:module:factory` or `python:file.py:factory`."""

import importlib
import runpy
import sys
from pathlib import Path

from pydantic import ConfigDict

from playprobe.core.errors import InputError, PlayprobeError, TargetError, suggest
from playprobe.core.options import Options
from playprobe.core.world import World, WorldKind

_SCHEME = "python:"


class FactoryOptions(Options):
    """All go to the factory, as keyword arguments."""

    model_config = ConfigDict(extra="allow")


def _open(target: str, options: FactoryOptions) -> World:
    module, _, factory = target.removeprefix(_SCHEME).rpartition(":")
    if not module:
        raise InputError(f"{target} names no factory. Write it like python:my_game:make_world.")
    try:
        names = _load(module)
        if factory not in names:
            raise InputError(f"{module} has no '{factory}'.{suggest(factory, names)}")
        world: World = names[factory](**options.model_dump())  # type: ignore[operator]
    except PlayprobeError:
        raise
    except Exception as error:
        raise TargetError(f"{target} would not start: {type(error).__name__}: {error}") from error
    if not hasattr(world, "traits"):
        raise InputError(f"{target} made no world. See the contract in docs/architecture.md.")
    return world


def _load(module: str) -> dict[str, object]:
    # As `python file.py` and `python -m module` would, so that their own imports work.
    is_file = module.endswith(".py")
    sys.path.insert(0, str(Path(module).parent if is_file else Path.cwd()))
    return runpy.run_path(module) if is_file else vars(importlib.import_module(module))


KIND = WorldKind(
    targets="a world of your own (python:module:factory)",
    accepts=lambda target: target.startswith(_SCHEME),
    options=FactoryOptions,
    open=_open,
    under_test=True,
)
