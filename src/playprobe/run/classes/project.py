"""Imports a user's test classes, and checks them against a suite."""

import importlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from playprobe.core.errors import InputError, suggest
from playprobe.core.text import listed
from playprobe.models.machine import Machine, Step
from playprobe.models.visits import class_name, method_name, visits

_NAMED = 20


@contextmanager
def imported(path: Path) -> Iterator[ModuleType]:
    """A package's `test.py`, or any one file. Other packages of its name wait outside meanwhile."""
    file = (path / "test.py" if path.is_dir() else path).resolve()
    if not file.is_file() or file.suffix != ".py":
        raise InputError(
            f"{path}: no test classes here. Give a folder with test.py, or a .py file."
        )
    package, search_path = file.parent.name.replace(".", "_") or "tests", sys.path[:]
    others = _unload(package)
    sys.path[:0] = [str(file.parent.parent), str(file.parent)]
    try:
        yield _import(package, file)
    finally:
        sys.path[:] = search_path
        _unload(package)
        sys.modules.update(others)


def _unload(package: str) -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] == package]
    return {name: sys.modules.pop(name) for name in names}


def _import(name: str, file: Path) -> ModuleType:
    head = file.with_name("__init__.py")
    spec = spec_from_file_location(name, head) if head.exists() else None
    spec = spec or ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [str(file.parent)]
    sys.modules[name] = package = module_from_spec(spec)
    importlib.invalidate_caches()
    try:
        if head.exists() and spec.loader:
            spec.loader.exec_module(package)
        return importlib.import_module(f"{name}.{file.stem}")
    except (Exception, SystemExit) as error:
        raise InputError(f"{file} does not load: {type(error).__name__}: {error}") from error


def check_methods(module: ModuleType, machine: Machine, tests: Iterable[Iterable[Step]]) -> None:
    """Before anything runs, so that one message names all that is missing."""
    model, missing = machine.model, {}
    for visit in (visit for test in tests for visit in visits(machine, test)):
        owner, method = class_name(model, visit.element), method_name(model, visit.element)
        if not method or (owner, method) in missing:
            continue
        if not isinstance(kind := getattr(module, owner, None), type):
            raise InputError(
                f"{module.__file__} has no class '{owner}' for the model of that name."
                + suggest(owner, vars(module))
            )
        if not callable(getattr(kind, method, None)):
            missing[owner, method] = f"{owner}.{method}"
    if missing:
        raise InputError(f"{module.__file__} lacks the methods {listed(missing.values(), _NAMED)}.")
