"""What a game's scripts and reports need for the emulated headset in `probe/xr`."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any

from playprobe.core.action import Hold
from playprobe.core.headset import Headset
from playprobe.core.screen import Screen
from playprobe.worlds.godot import PROBE, PROJECT_FILE
from playprobe.worlds.godot.gdscript import Edit
from playprobe.worlds.godot.options import GodotOptions

OFF = "\n[xr]\nopenxr/enabled=false\n"
"""A project's setting."""

_MOST_TICKS_OF_A_WALK = 900
_ON = re.compile(rb"(?m)^openxr/enabled\s*=\s*true")
_TYPE = re.compile(rb"(?<![\w.])OpenXRInterface\b(?!\.)")
_STAND_IN = json.dumps((PROBE / "xr" / "interface.gd").as_posix(), ensure_ascii=False)


def retyped(code: bytes) -> Iterator[Edit]:
    """Make `OpenXRInterface`, as a type, mean our stand-in. `code` is masked."""
    if uses := list(_TYPE.finditer(code)):
        # A script may not declare a name that the one it extends has.
        name = f"_OpenXR_{hashlib.sha256(code).hexdigest()[:8]}"
        yield from (Edit(*use.span(), name.encode()) for use in uses)
        yield Edit(len(code), len(code), f"\nconst {name} = preload({_STAND_IN})\n".encode())


def is_on(target: Path, options: GodotOptions) -> bool:
    """Whether the game is played in a headset."""
    settings = target if target.name == PROJECT_FILE else target / PROJECT_FILE
    return not options.flat and settings.is_file() and bool(_ON.search(settings.read_bytes()))


def doubts_about(target: Path) -> Iterator[str]:
    if target.is_file():
        with target.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as pack:
            if pack.find(b"xr/openxr/enabled") >= 0:
                yield (
                    "This pack has OpenXR on, but only a project folder can be played in a "
                    "headset. Give the folder, or test the pack without one with --set flat=true."
                )


def most_extra_ticks(hold: Hold, before: Screen | None) -> int:
    """Each limb may have the player walk first."""
    walks = len(hold.limbs) + bool(hold.at) if before and before.headset else 0
    return walks * _MOST_TICKS_OF_A_WALK


def read_headset(screen: Screen, report: Mapping[str, Any]) -> None:
    """While the game draws to the headset, the controllers are its only controls."""
    if "headset" in report:
        is_worn, events, controls = report["headset"]
        senses = {name: tuple(each) for name, each in report.get("senses", {}).items()}
        screen.headset, screen.controls = Headset(is_worn, tuple(events), senses), tuple(controls)
