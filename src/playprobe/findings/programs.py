"""The options that name a program, which a replay takes from the user and never from a file."""

import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from playprobe.core.options import option_key

_ENGINES = {"browser": "chrom|edge|brave|headless.shell", "godot": "godot"}
"""Such an option has no arguments, so it is harmless while it names what it is meant to."""


def flags_for_programs(options: Mapping[str, Any]) -> list[str]:
    named = ((option_key(key), str(value)) for key, value in options.items() if value)
    return [
        word for key, value in named if _runs(key, value) for word in ("--set", f"{key}={value}")
    ]


def _runs(key: str, value: str) -> bool:
    if key in _ENGINES:
        return not re.search(_ENGINES[key], PurePath(value).name, re.IGNORECASE)
    return key == "launch"
