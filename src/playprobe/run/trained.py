"""Keeps a short run from destroying what a longer one has learned."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from playprobe.core.errors import InputError
from playprobe.run.earlier import discard, shelf_for
from playprobe.run.folder import Folder
from playprobe.run.result import Command

_ABOUT_AS_MUCH = 0.9
"""Runs with one budget of time differ a little, and should not fill the folder."""


@contextmanager
def sparing(
    file: Path, target: str, experience: Callable[[Path], float], note: Callable[[str], None]
) -> Iterator[None]:
    """If the block replaces a file with one of less experience, the old one goes to `earlier/`."""
    before = 0.0
    with suppress(InputError):
        before = experience(file) if file.exists() else 0
    if not before:
        yield
        return
    variant = file.name, before, file.stat().st_size
    shelf = shelf_for(Folder(file.parent), Command.TEST, target, variant)
    shelf.path.mkdir(parents=True, exist_ok=True)
    # Beforehand, since the run may be killed.
    copy = shutil.copyfile(file, shelf.path / file.name)
    try:
        yield
    finally:
        if experience(file) >= _ABOUT_AS_MUCH * before:
            discard(shelf)
        else:
            note(f"The last {file.name} was of a longer run, so it is kept as {copy}.")
