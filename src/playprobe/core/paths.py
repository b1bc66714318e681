"""Paths and commands in the form that this system takes."""

import os
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path


def path_from(folder: Path, path: str | Path) -> str:
    """With forward slashes, which every system reads. Absolute if it is on another drive."""
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:
        return os.path.abspath(path).replace(os.sep, "/")  # noqa: PTH100 - links stay as they are


def command_line(words: Iterable[str]) -> str:
    """For a user to paste into a shell."""
    if sys.platform == "win32":
        return " ".join(map(_quoted_for_windows, words))
    return shlex.join(words)


def split_command(line: str) -> list[str]:
    """On Windows a backslash separates folders, and escapes nothing."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape, lexer.quotes = "", '"'
    return [*lexer]


def _quoted_for_windows(word: str) -> str:
    """Both cmd and PowerShell take double quotes. `list2cmdline` leaves `&` and `|` bare."""
    if re.fullmatch(r"[\w./\\:=-]+", word):
        return word
    doubled = re.sub(r'\\+(?="|$)', r"\g<0>\g<0>", word).replace('"', '""')
    return f'"{doubled}"'
