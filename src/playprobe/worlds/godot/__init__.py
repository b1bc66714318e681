"""Unmodified Godot games, played in a headless engine through a GDScript probe."""

import shutil
from pathlib import Path

from playprobe.core.world import Need, World, WorldKind
from playprobe.worlds.godot.options import GodotOptions

PROBE = Path(__file__).parent / "probe"
PROJECT_FILE = "project.godot"
ENGINES = {3: ("godot3-server", "godot-headless", "godot-server"), 4: ("godot4", "godot")}
REMEDIES = {
    3: "Run apt install godot3-server, or name a headless Godot 3 with --set godot=PATH.",
    4: "Put Godot 4.3 or later on the PATH as godot4 or godot, or name it with --set godot=PATH.",
}


def find_engine(major: int) -> str | None:
    return next(filter(None, map(shutil.which, ENGINES[major])), None)


def _accepts(target: str) -> bool:
    path = Path(target)
    is_file = path.suffix.lower() == ".pck" or path.name == PROJECT_FILE
    return "://" not in target and (is_file or any(path.glob(PROJECT_FILE)))


def _open(target: str, options: GodotOptions) -> World:
    from playprobe.worlds.godot.raw_world import RawGodotWorld

    return RawGodotWorld(Path(target), options)


def _set_up(target: str) -> str:
    from playprobe.worlds.godot.installing import install_commands

    return install_commands(target)


KIND = WorldKind(
    targets="a Godot 4 or 3 game (a project folder or a .pck)",
    accepts=_accepts,
    options=GodotOptions,
    open=_open,
    set_up=_set_up,
    needs=lambda: [
        Need("Godot 4, or a headless Godot 3", any(map(find_engine, ENGINES)), REMEDIES[4])
    ],
)
