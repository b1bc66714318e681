"""The options that name a program, which a replay takes from the user and never from a file."""

from collections.abc import Mapping
from typing import Any

from playprobe.core.options import option_key

_PROGRAMS = "browser", "godot", "launch"


def flags_for_programs(options: Mapping[str, Any]) -> list[str]:
    named = ((option_key(key), value) for key, value in options.items() if value)
    return [
        word for key, value in named if key in _PROGRAMS for word in ("--set", f"{key}={value}")
    ]
