"""Tests games, VR/AR apps and human-robot cells by playing them."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playprobe.api.checking import check
    from playprobe.api.classes import walk_classes
    from playprobe.api.comparing import compare
    from playprobe.api.environments import as_gymnasium, as_pettingzoo
    from playprobe.api.generating import generate
    from playprobe.api.solving import solve
    from playprobe.api.suites import mutate, run_suite
    from playprobe.api.testing import play, replay
    from playprobe.api.verifying import verify
    from playprobe.core.errors import Exit, InputError, PlayprobeError, TargetError
    from playprobe.models.writing import ModelBuilder
    from playprobe.protocol.ulises_client import WatchedTest

__all__ = [
    "Exit",
    "InputError",
    "ModelBuilder",
    "PlayprobeError",
    "TargetError",
    "WatchedTest",
    "as_gymnasium",
    "as_pettingzoo",
    "check",
    "compare",
    "generate",
    "mutate",
    "play",
    "replay",
    "run_suite",
    "solve",
    "verify",
    "walk_classes",
]

# Each is imported on first use, since pytest loads the plugin in every run of every project.
_HOMES = {
    "Exit": "core.errors",
    "InputError": "core.errors",
    "ModelBuilder": "models.writing",
    "PlayprobeError": "core.errors",
    "TargetError": "core.errors",
    "WatchedTest": "protocol.ulises_client",
    "as_gymnasium": "api.environments",
    "as_pettingzoo": "api.environments",
    "check": "api.checking",
    "compare": "api.comparing",
    "generate": "api.generating",
    "mutate": "api.suites",
    "play": "api.testing",
    "replay": "api.testing",
    "run_suite": "api.suites",
    "solve": "api.solving",
    "verify": "api.verifying",
    "walk_classes": "api.classes",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'playprobe' has no attribute '{name}'")
    return getattr(importlib.import_module(f"playprobe.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
