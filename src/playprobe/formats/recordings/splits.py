"""Bags that their recorder split into several files.

Separate runs are often numbered in the same way, so the times must agree with the names.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from playprobe.core.errors import InputError
from playprobe.core.event import NS_PER_SECOND
from playprobe.formats.compression import inner_name
from playprobe.formats.recordings.bags import FORMATS, open_storage

Parts = tuple[Path, ...]
"""The files of one recording. Most have one."""

_NUMBERED = re.compile(r"(.*?)(?:\d{4}(?:-\d\d){5})?_(\d+)", re.ASCII)
"""`rosbag record` puts the time at which each part began before its number."""


class _Span(NamedTuple):
    start_ns: int
    end_ns: int
    longest_seam_ns: int


def joined(paths: Iterable[Path]) -> list[Parts]:
    """`paths` are in the order of their names."""
    span, recordings = cache(_span), list[list[Path]]()
    last: dict[tuple[Path, str, int], list[Path]] = {}
    for path in paths:
        inner, parts = inner_name(path), [path]
        if inner.suffix.lower() in FORMATS and (name := _NUMBERED.fullmatch(inner.stem)):
            before = last.get((path.parent, name[1], int(name[2]) - 1))
            if before and _follows(span(before[-1]), span(path)):
                parts = before
                parts.append(path)
            last[path.parent, name[1], int(name[2])] = parts
        if len(parts) == 1:
            recordings.append(parts)
    return [tuple(parts) for parts in recordings]


def _follows(first: _Span | None, second: _Span | None) -> bool:
    if first is None or second is None:
        return False
    overlap_ns = min(NS_PER_SECOND, (first.end_ns - first.start_ns) // 10)
    return -overlap_ns <= second.start_ns - first.end_ns <= first.longest_seam_ns


def _span(path: Path) -> _Span | None:
    """None for a file that cannot be read, which is reported when its turn comes."""
    try:
        with open_storage(path) as (channels, span, _):
            most = max((channel.listed or 0 for channel in channels.values()), default=0)
    except InputError:
        return None
    if span is None:
        return None
    pause_ns = (span[1] - span[0]) // (most - 1) if most > 1 else 0
    return _Span(*span, max(NS_PER_SECOND, 2 * pause_ns))
