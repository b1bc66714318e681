"""The user's start-up script, with the environment variables that it names."""

import os
import re
from pathlib import Path
from typing import Any

from playprobe.core.errors import InputError
from playprobe.core.files import MEGABYTE, read_text


def read_startup(path: str) -> dict[str, Any]:
    """The values go to the page alone: results and findings hold only the script's path."""
    source = read_text(Path(path).expanduser(), limit=MEGABYTE)
    names = re.findall(r"(?<![\w.$])env\.(\w+)", source)
    for name in names:
        if name not in os.environ:
            raise InputError(f"{path} reads env.{name}, which is not set. Set that variable.")
    return {"source": source, "env": {name: os.environ[name] for name in names}}


def startup_values(path: str | None) -> list[str]:
    return [*read_startup(path)["env"].values()] if path else []
