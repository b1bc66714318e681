"""Anyone can write a finding, so what its file says may steer a world and nothing else."""

import inspect
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from playprobe.api.targets import kind_of
from playprobe.core.errors import InputError
from playprobe.core.options import option_key
from playprobe.core.paths import command_line
from playprobe.findings.finding import Finding
from playprobe.findings.programs import FOR_THE_PAGE, PROGRAMS, flags_for
from playprobe.worlds.python import FAILURES, load_names

_FACTORY = re.compile(r"(?:python|gym|pettingzoo):(.+):(\w+)|pettingzoo:([^:]+)", re.DOTALL)


def trusted_options(
    finding: Path, stored: Finding, target: str | None, given: Mapping[str, Any]
) -> dict[str, Any]:
    """Those of a finding that apply, beside the target and the options that the user has given."""
    name = stored.locate_target(finding) if target is None else target
    model = kind_of(name).options
    # Another kind of world, such as the simulator for the real game, has other options.
    fields, is_open = model.model_fields, model.model_config["extra"] == "allow"
    options = {
        key: value
        for key, value in stored.options.items()
        if (target is None or is_open or key in fields)
        and option_key(key) not in map(option_key, given)
    }
    _refuse(finding, name if target is None else None, options, is_page="startup" in fields)
    return options


def _refuse(finding: Path, target: str | None, options: Mapping[str, Any], is_page: bool) -> None:
    """The target and the options are those that only the finding's file names."""
    advice, flags = "If you trust the file, add:", command_line(flags_for(options))
    if flags_for(options, PROGRAMS):
        raise InputError(
            f"{finding} names a program, and a stored program is never run. {advice} {flags}"
        )
    # A page on this machine may be a stranger's too, and can send on whatever it is given.
    if is_page and flags_for(options, FOR_THE_PAGE):
        raise InputError(
            f"{finding} would hand files or variables of yours to a page. {advice} {flags}"
        )
    if target and options and not _takes_them_to_a_world(target):
        raise InputError(
            f"{finding} would pass {dict(options)} to code that is not known to make a world. "
            f"{advice} {command_line(['--target', target])}"
        )


def _takes_them_to_a_world(target: str) -> bool:
    factory = None
    if match := _FACTORY.fullmatch(target):
        with suppress(*FAILURES):  # Opening the world says what is wrong.
            factory = load_names(match[1] or match[3]).get(match[2] if match[1] else "env")
    return not callable(factory) or _makes_worlds(factory)


def _makes_worlds(factory: Any) -> bool:
    """A world's class, or a function in a module that has one or imports from one that has."""
    while isinstance(factory, partial):
        factory = factory.func
    factory = inspect.unwrap(factory)
    # Playprobe's own worlds take a target and options in their turn.
    if str(getattr(factory, "__module__", "")).partition(".")[0] == "playprobe":
        return False
    names = [*getattr(factory, "__globals__", {}).values()]
    modules = {*filter(None, map(inspect.getmodule, names))}
    imported = (each for module in modules for each in [*vars(module).values()])
    return any(map(_is_a_world, (factory, *names, *imported)))


def _is_a_world(thing: object) -> bool:
    return isinstance(thing, type) and {"reset", "step", "close"} <= {*dir(thing)}
