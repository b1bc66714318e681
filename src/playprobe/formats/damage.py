"""Damage to a binary file, as an error that users can act on."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playprobe.core.errors import NO_ROOM, InputError, PlayprobeError


class LimitError(Exception):
    """A sound file that Playprobe does not read. `damage_reported` adds its name."""


@contextmanager
def damage_reported(path: Path, repair: str) -> Iterator[None]:
    """Binary parsers meet a damaged file with every kind of exception, `AssertionError` too."""
    try:
        yield
    except PlayprobeError:
        raise
    except LimitError as error:
        raise InputError(f"{path}: {error}") from error
    except PermissionError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except Exception as error:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            raise
        cause = str(error)[:200].rstrip(".") or type(error).__name__
        raise InputError(f"{path}: damaged or cut short ({cause}). {repair}") from error


def check_count(found: int, listed: int) -> None:
    """Inside `damage_reported`. Without checksums, this is all that shows a lost block."""
    if found < listed:
        raise ValueError(f"only {found} of the {listed} messages that its index lists are there")
