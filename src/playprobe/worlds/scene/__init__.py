"""A camera among boxes: generated 3D scenes, and Unity's scene files."""

import re
from importlib.util import find_spec
from pathlib import Path

from pydantic import Field

from playprobe.core.errors import InputError, install_command, require
from playprobe.core.options import Options
from playprobe.core.world import Need, World, WorldKind


class SceneOptions(Options):
    move_speed: float = Field(default=1.0, gt=0, le=5)
    """In metres a second."""
    turn_speed: float = Field(default=10.0, gt=0, le=1800)
    """In degrees a second, along a great circle."""
    reach: float = Field(default=50.0, ge=1, le=1000)
    """In metres, from the feet to the centre of what is used."""


def _generate(target: str, options: SceneOptions) -> World:
    from playprobe.worlds.scene.generator import generate
    from playprobe.worlds.scene.world import SceneWorld

    if not (match := re.fullmatch(r"scene:([0-9]{1,18})(/moving)?", target.lower())):
        raise InputError(f"{target}: no such scene. Write it like scene:7 or scene:7/moving.")
    return SceneWorld(generate(int(match[1]), moving=bool(match[2]), reach=options.reach), options)


def _read(target: str, options: SceneOptions) -> World:
    require("yaml", "unity")
    from playprobe.worlds.scene.unity.opening import open_scene

    return open_scene(Path(target), options)


UNITY = WorldKind(
    targets="a Unity scene saved as text (.unity)",
    accepts=lambda target: target.lower().endswith(".unity") and "://" not in target,
    options=SceneOptions,
    open=_read,
    needs=lambda: [Need("PyYAML", find_spec("yaml") is not None, install_command("unity"))],
    extra="unity",
)
GENERATED = WorldKind(
    targets="a generated 3D scene (scene:7 or scene:7/moving)",
    accepts=lambda target: target.lower().startswith("scene:"),
    options=SceneOptions,
    open=_generate,
)
