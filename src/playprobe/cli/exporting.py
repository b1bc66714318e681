"""Writes the pytest files that `export` and `run --export` make."""

import os
from pathlib import Path

from playprobe.cli.saying import say
from playprobe.core.errors import InputError
from playprobe.core.paths import command_line, path_from
from playprobe.findings.finding import file_in


def seen_from(file: Path, target: str) -> str:
    """So that the test and its target can move together."""
    path = file_in(target)
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a long URL
        return target
    return target.replace(path, path_from(file.parent, path), 1)


def write_test(file: Path, text: str) -> None:
    source = text.encode()
    try:
        if file.exists() and file.read_bytes() != source:
            raise InputError(f"{file} exists and differs. Delete it, or choose another file.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(source)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Choose another file.") from error
    say(f"Wrote {file}. Run it with: {command_line(['pytest', str(file)])}")
