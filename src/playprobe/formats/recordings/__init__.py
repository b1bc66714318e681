"""Recordings of every format, read as timed events."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from playprobe.core.errors import InputError
from playprobe.core.options import explain
from playprobe.formats.recordings.bags import Ros1Bag, Ros2Bag
from playprobe.formats.recordings.base import Hints, Recording
from playprobe.formats.recordings.bvh import Skeleton
from playprobe.formats.recordings.jsonl import JsonLines
from playprobe.formats.recordings.mcap_file import McapFile
from playprobe.formats.recordings.table import Table

__all__ = ["Recording", "open_recording"]

_BY_SUFFIX: dict[str, type[Recording]] = {
    ".bag": Ros1Bag,
    ".mcap": McapFile,
    ".db3": Ros2Bag,
    ".csv": Table,
    ".tsv": Table,
    ".tum": Table,
    ".txt": Table,
    ".jsonl": JsonLines,
    ".ndjson": JsonLines,
    ".json": JsonLines,
    ".bvh": Skeleton,
}


def open_recording(path: Path, **given: Any) -> Recording:
    """`given` are the fields of `Hints`."""
    try:
        hints = Hints(**given)
    except ValidationError as error:
        raise InputError(f"Option {explain(error)}") from error
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. Check the path.")
    if path.is_dir():
        if (path / "metadata.yaml").is_file():
            return Ros2Bag(path, hints)
        raise InputError(
            f"{path}: a folder without metadata.yaml is not a ROS 2 bag. Name a file in it."
        )
    reader = _BY_SUFFIX.get(path.suffix.lower())
    if reader is None:
        raise InputError(
            f"{path}: the name does not tell the format. A recording is a ROS 2 bag folder or "
            f"ends in {', '.join(_BY_SUFFIX)}."
        )
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty.")
    return reader(path, hints)
