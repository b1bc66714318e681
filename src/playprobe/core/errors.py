"""The errors that users see, and the exit statuses that scripts rely on."""

import difflib
import errno
import importlib
from collections.abc import Iterable
from enum import IntEnum
from types import ModuleType

from playprobe.core.paths import command_line

NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


class Exit(IntEnum):
    PASSED = 0
    FAILED = 1
    BAD_INPUT = 2
    NO_ANSWER = 3


class PlayprobeError(Exception):
    """Shown as its message alone, so the message gives the place, the cause and what to do."""

    exit = Exit.NO_ANSWER


class InputError(PlayprobeError):
    """A file, an option or an argument is wrong."""

    exit = Exit.BAD_INPUT


class TargetError(PlayprobeError):
    """The system under test would not run, or something that it needs is missing."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message about a misspelt name, or nothing."""
    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean '{by_folded[close[0]]}'?" if close else ""


def install_command(extra: str) -> str:
    """It names the extra's packages, so it works wherever Playprobe itself came from."""
    from importlib.metadata import requires  # It would slow down `--help`.

    listed = (each.partition(";") for each in requires("playprobe") or ())
    packages = [name for name, _, marker in listed if marker.strip() == f"extra == '{extra}'"]
    return command_line(["pip", "install", *packages])


def require(module: str, extra: str) -> ModuleType:
    """Import a module that one of the extras brings."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        message = f"This needs the '{extra}' extra ({error}). Run: {install_command(extra)}"
        raise TargetError(message) from error
