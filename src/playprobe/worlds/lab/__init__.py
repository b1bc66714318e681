"""A deterministic simulator of the game Lab Recruits."""

from pathlib import Path

from pydantic import Field

from playprobe.core.options import Options
from playprobe.core.world import World, WorldKind


class LabOptions(Options):
    view_distance: float = Field(default=10.0, ge=1.5, le=100)
    player: str | None = None
    """The agent that plays first, where the level has several."""


def _open(target: str, options: LabOptions) -> World:
    from playprobe.formats.level import read_level
    from playprobe.worlds.lab.world import LabWorld

    return LabWorld(read_level(Path(target)), options)


KIND = WorldKind(
    targets="a Lab Recruits level (.csv)",
    accepts=lambda target: target.lower().endswith(".csv") and "://" not in target,
    options=LabOptions,
    open=_open,
)
