"""Tests games, VR/AR apps and human-robot cells by playing them."""

from playprobe.api import play, replay
from playprobe.core.errors import Exit, InputError, PlayprobeError, TargetError

__all__ = ["Exit", "InputError", "PlayprobeError", "TargetError", "play", "replay"]
