"""Tests games, VR/AR apps and human-robot cells by playing them."""

from playprobe.api.checking import check
from playprobe.api.testing import play, replay
from playprobe.core.errors import Exit, InputError, PlayprobeError, TargetError
from playprobe.protocol.ulises_client import WatchedTest

__all__ = [
    "Exit",
    "InputError",
    "PlayprobeError",
    "TargetError",
    "WatchedTest",
    "check",
    "play",
    "replay",
]
