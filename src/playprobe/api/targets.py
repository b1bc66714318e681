"""Tells which kind of world a target is."""

import os
from collections.abc import Iterator
from importlib.metadata import entry_points

from playprobe.core.errors import InputError
from playprobe.core.world import WorldKind

DEFAULT_SECONDS = 600.0

PathLike = str | os.PathLike[str]


def world_kinds() -> Iterator[WorldKind]:
    return (point.load() for point in entry_points(group="playprobe.worlds"))


def kind_of(target: str) -> WorldKind:
    if kind := next((kind for kind in world_kinds() if kind.accepts(target)), None):
        return kind
    exists = ":" in target or os.path.exists(target)  # noqa: PTH110 - it never raises
    problem = "not a target that Playprobe knows" if exists else "no such file or folder"
    raise InputError(f"{target}: {problem}. Give {'; or '.join(k.targets for k in world_kinds())}.")
