"""The options that name a program or a file, which a replay may have to take from the user."""

from collections.abc import Collection, Mapping
from typing import Any

from playprobe.core.options import option_key
from playprobe.session.setup import texts_in

PROGRAMS = "browser", "godot", "launch"
FOR_THE_PAGE = "startup", "map"
"""They hand files and environment variables to a page."""


def flags_for(
    options: Mapping[str, Any], keys: Collection[str] = (*PROGRAMS, *FOR_THE_PAGE)
) -> list[str]:
    named = ((option_key(key), text) for key, value in options.items() for text in texts_in(value))
    given = (f"{key}={text}" for key, text in named if text and key in keys)
    return [word for each in given for word in ("--set", each)]
