"""A checkpoint is a NumPy archive of plain arrays, so opening one runs no code."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playprobe.core.errors import InputError

FORMAT = 1
FILE = "checkpoint.npz"
MOST_BYTES = 4_000_000_000
ADVICE = f"Give the {FILE} of a run of qd-rl."

Arrays = Mapping[str, NDArray[Any]]


def write(path: Path, arrays: Arrays) -> None:
    """The last one stays whole until this one is."""
    unfinished = path.with_suffix(".part.npz")
    np.savez(unfinished, allow_pickle=False, format=FORMAT, **arrays)
    unfinished.replace(path)


def read(path: Path) -> Arrays:
    try:
        with zipfile.ZipFile(path) as file:
            if sum(each.file_size for each in file.infolist()) > MOST_BYTES:
                raise InputError(f"{path}: larger than the limit of {MOST_BYTES / 1e9:g} GB.")
        with np.load(path, allow_pickle=False) as stored:
            if (version := int(stored["format"])) > FORMAT:
                message = f"format {version} is newer than this Playprobe. Upgrade it."
                raise InputError(f"{path}: {message}")
            return dict(stored)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. {ADVICE}") from error
    except (zipfile.BadZipFile, ValueError, TypeError, KeyError, EOFError) as error:
        raise InputError(f"{path}: not a checkpoint ({error}). {ADVICE}") from error


def experience(path: Path) -> float:
    """How many actors were tried."""
    return len(read(path).get("novelties", ()))


def under(prefix: str, arrays: Arrays) -> Arrays:
    return {key.removeprefix(prefix): a for key, a in arrays.items() if key.startswith(prefix)}
