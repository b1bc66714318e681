"""Signals that the user's own Python works out."""

import runpy
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playprobe.core.errors import InputError, suggest
from playprobe.oracle.language.functions import UNKNOWN, is_known
from playprobe.oracle.observing.fields import plain


class PythonFunctions:
    """Runs the files of `folder`, each once. Without a folder it refuses to run any."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._modules: dict[Path, dict[str, Any]] = {}

    def load(self, reference: str, place: str) -> Callable[..., Any]:
        file, _, name = reference.rpartition(":")
        if self._folder is None:
            raise InputError(
                f"{place}: these stored rules name Python code ({reference}), and stored code is "
                "never run. Give the rule file itself."
            )
        if not file.endswith(".py"):
            raise InputError(f'{place}: write python = "FILE.py:FUNCTION".')
        path = self._folder / file
        if path not in self._modules:
            try:
                self._modules[path] = runpy.run_path(str(path))
            except Exception as error:
                raise InputError(f"{place}: {path} does not load: {error!r}.") from error
        if not callable(function := self._modules[path].get(name)):
            advice = suggest(name, self._modules[path])
            raise InputError(f"{place}: {path} has no function '{name}'.{advice}")

        def guarded(*values: Any) -> Any:
            try:
                return plain(function(*values)) if all(map(is_known, values)) else UNKNOWN
            except Exception as error:
                arguments = repr(values)[:200]
                raise InputError(
                    f"{place}: {reference} raised {error!r} on {arguments}."
                ) from error

        return guarded
