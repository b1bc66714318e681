"""What `--set` can say about an AR app."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, field_validator

from playprobe.core.avoid import avoid_expression
from playprobe.core.options import Texts
from playprobe.worlds.webxr.options import WebXROptions

RoomName = Literal["living_room", "meeting_room", "music_room", "office_large", "office_small"]
Up = Literal["y", "z"]
Camera = Literal["opengl", "optical", "robot"]

DEFAULT_ROOM: RoomName = "living_room"
GALLERY = ("still", "pan", "approach", "circle")
"""The names of the paths that come with Playprobe."""


def _folded(value: object) -> object:
    return re.sub(r"[- ]", "_", value.lower()) if isinstance(value, str) else value


class AROptions(WebXROptions):
    room: Annotated[Literal[RoomName, "none"] | None, BeforeValidator(_folded)] = None
    """With `none`, an AR app is played like a VR app, with a headset and controllers."""
    path: str | None = None
    path_up: Annotated[Up | None, BeforeValidator(_folded)] = None
    path_camera: Annotated[Camera | None, BeforeValidator(_folded)] = None
    path_inverse: bool | None = None
    """Whether a track gives the world as seen from the device, and not the device in the world."""
    path_scale: float | None = Field(default=None, gt=0)
    """Metres in one unit of a track."""
    placed: Texts = ()
    """The names of the objects that count as placed, where their looks mislead."""
    most_placed: int = Field(default=0, ge=0)

    @field_validator("path")
    @classmethod
    def _is_at_hand(cls, path: str | None) -> str | None:
        """A file's path is made absolute, so that a finding replays from any folder."""
        if path is None or path.lower() in GALLERY:
            return path and path.lower()
        if not Path(path).is_file():
            raise ValueError(f"give a file that exists, or one of {', '.join(GALLERY)}")
        return str(Path(path).resolve())

    @field_validator("placed")
    @classmethod
    def _name_something(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        if not all(map(avoid_expression, patterns)):
            raise ValueError("a pattern needs a letter or a digit to match")
        return patterns
