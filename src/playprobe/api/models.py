"""Opens whatever stands for a model on the command line."""

import os
from collections.abc import Sequence
from pathlib import Path

from playprobe.api.targets import PathLike
from playprobe.models.efsm import Model
from playprobe.models.files import read_model
from playprobe.models.machine import Machine


def open_model(source: Model | PathLike | Sequence[PathLike], *, blocked: bool = True) -> Machine:
    if isinstance(source, Model):
        return Machine(source)
    sources = [source] if isinstance(source, str | os.PathLike) else source
    return Machine(read_model(Path(sources[0]), "Give a model."))
