"""Unmodified Godot games, played in a headless engine through a GDScript probe."""

import shutil
from pathlib import Path

from playprobe.core.world import Need, World, WorldKind
from playprobe.worlds.godot.options import GodotOptions

PROBE = Path(__file__).parent / "probe"
PROJECT_FILE = "project.godot"
EXPERIMENTAL = "The probe for Godot 4 is experimental: it was never run in Godot 4."
ENGINES = {3: ("godot3-server", "godot-headless", "godot-server"), 4: ("godot4", "godot")}
REMEDIES = {
    3: "Run apt install godot3-server, or name a headless Godot 3 with --set godot=PATH.",
    4: f"Put it on the PATH as godot4 or godot, or name it with --set godot=PATH. {EXPERIMENTAL}",
}


def find_engine(major: int) -> str | None:
    return next(filter(None, map(shutil.which, ENGINES[major])), None)


def _accepts(target: str) -> bool:
    path = Path(target)
    is_file = path.suffix.lower() == ".pck" or path.name == PROJECT_FILE
    return "://" not in target and (is_file or any(path.glob(PROJECT_FILE)))


def _open(target: str, options: GodotOptions) -> World:
    from playprobe.worlds.godot.world import GodotWorld

    return GodotWorld(Path(target), options)


KIND = WorldKind(
    targets="a Godot 3 game (a project folder or a .pck; Godot 4 is experimental, never run)",
    accepts=_accepts,
    options=GodotOptions,
    open=_open,
    set_up="sudo apt-get update && sudo apt-get install -y godot3-server",
    needs=lambda: [Need("a headless Godot 3", find_engine(3) is not None, REMEDIES[3])],
)
