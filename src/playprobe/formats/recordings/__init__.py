"""Recordings of every format, read as timed events."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from playprobe.core.errors import InputError
from playprobe.core.options import explain
from playprobe.core.text import listed
from playprobe.formats import trace
from playprobe.formats.compression import EXPANDERS, inner_name
from playprobe.formats.damage import damage_reported
from playprobe.formats.recordings.bags import FORMATS, METADATA, Bag, KilledTrace
from playprobe.formats.recordings.base import Hints, Recording
from playprobe.formats.recordings.bvh import Skeleton
from playprobe.formats.recordings.jsonl import JsonLines
from playprobe.formats.recordings.parquet import Parquet
from playprobe.formats.recordings.splits import Parts, joined
from playprobe.formats.recordings.table import Table
from playprobe.formats.recordings.trc import Trc
from playprobe.formats.recordings.ulog import FlightLog

__all__ = ["Parts", "Recording", "find_recordings", "open_recording", "read_hints"]

_BY_SUFFIX: dict[str, type[Recording]] = {
    **dict.fromkeys(FORMATS, Bag),
    ".ulg": FlightLog,
    ".csv": Table,
    ".tsv": Table,
    ".tum": Table,
    ".txt": Table,
    ".trc": Trc,
    ".parquet": Parquet,
    ".jsonl": JsonLines,
    ".ndjson": JsonLines,
    ".json": JsonLines,
    ".bvh": Skeleton,
}
_ONLY_IF_NAMED = ".txt", ".json"
"""In a folder, these are more often notes, settings and results."""


def read_hints(**given: Any) -> Hints:
    try:
        return Hints(**given)
    except ValidationError as error:
        raise InputError(f"Option {explain(error)}") from error


def open_recording(path: Path, *later_parts: Path, **given: Any) -> Recording:
    """`given` are the fields of `Hints`. A folder must hold exactly one recording."""
    hints = read_hints(**given)
    _check_exists(path)
    if later_parts or (path / METADATA).is_file():
        return Bag(path, hints, later_parts)
    if path.is_dir():
        if len(found := find_recordings([path])) > 1:
            names = listed(str(parts[0].relative_to(path)) for parts in found)
            raise InputError(f"{path} holds {len(found)} recordings: {names}. Name one.")
        return open_recording(*found[0], **given)
    reader = _BY_SUFFIX.get(_suffix(path))
    if reader is None:
        raise InputError(
            f"{path}: the name does not tell the format. A recording is a ROS 2 bag folder or "
            f"ends in {', '.join(_BY_SUFFIX)}, and then perhaps in .{', .'.join(EXPANDERS)}."
        )
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty.")
    with damage_reported(path, "Copy it again."):
        if path.suffix.lower() == ".mcap" and trace.is_unfinished(path):
            reader = KilledTrace
    return reader(path, hints)


def find_recordings(paths: Iterable[Path]) -> list[Parts]:
    """Each once, in the natural order of their names. A folder stands for all that are below it."""
    found: dict[Path, Path] = {}
    for path in paths:
        _check_exists(path)
        if not (inside := list(_below(path)) if path.is_dir() else [path]):
            raise InputError(
                f"{path}: the folder is not a ROS 2 bag, and holds no recording. Files that end "
                f"in {' or '.join(_ONLY_IF_NAMED)} count only if they are named."
            )
        for each in inside:
            found.setdefault(each.resolve(), each)
    return joined(sorted(found.values(), key=_natural))


def _below(folder: Path) -> Iterator[Path]:
    if (folder / METADATA).is_file():
        yield folder
        return
    with damage_reported(folder, "Check the folder."):
        entries = [each for each in folder.iterdir() if not each.name.startswith(".")]
    for each in entries:
        if each.is_dir():
            is_circle = each.is_symlink() and folder.resolve().is_relative_to(each.resolve())
            yield from () if is_circle else _below(each)
        elif _suffix(each) in _BY_SUFFIX.keys() - _ONLY_IF_NAMED:
            yield each


def _suffix(path: Path) -> str:
    return inner_name(path).suffix.lower()


def _natural(path: Path) -> list[str | int]:
    """`run_2` comes before `run_10`."""
    return [int(w) if at % 2 else w for at, w in enumerate(re.split("([0-9]+)", str(path)))]


def _check_exists(path: Path) -> None:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. Check the path.")
