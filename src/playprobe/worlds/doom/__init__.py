"""Doom maps, played in ViZDoom."""

from importlib.util import find_spec

from pydantic import Field

from playprobe.core.errors import install_command, require
from playprobe.core.options import Options
from playprobe.core.world import Need, World, WorldKind

SCHEME = "doom:"
_MODULES = "vizdoom", "omg", "PIL"


class DoomOptions(Options):
    monsters: bool = False
    """With them come raw controls, and so the search."""
    skill: int = Field(default=3, ge=1, le=5)
    iwad: str | None = None
    """The game that a WAD adds to: `freedoom1`, `freedoom2` or a file."""
    secrets: bool = False
    """Whether doors and switches that the map marks as secret are known on sight."""
    timeout: float = Field(default=30.0, gt=0, le=3600)
    """How many seconds the engine may take to answer."""


def _open(target: str, options: DoomOptions) -> World:
    for module in _MODULES:
        require(module, "doom")
    from playprobe.worlds.doom.world import DoomWorld

    return DoomWorld(target.removeprefix(SCHEME), options)


KIND = WorldKind(
    targets="a Doom map (doom:freedoom2/map01, a .wad file, or doom:FILE.wad/MAP)",
    accepts=lambda target: (
        target.startswith(SCHEME) or (target.lower().endswith(".wad") and "://" not in target)
    ),
    options=DoomOptions,
    open=_open,
    extra="doom",
    needs=lambda: [Need("ViZDoom", all(map(find_spec, _MODULES)), install_command("doom"))],
)
