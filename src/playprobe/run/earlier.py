"""Lets runs share an output folder: what another left there moves to `earlier/`.

Each command and target has a folder in there, which is an output folder itself. It goes once the
same command has a newer result for the same target.
"""

import filecmp
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from playprobe.core.errors import InputError, PlayprobeError
from playprobe.core.paths import path_from
from playprobe.core.secrets import hide_in_urls
from playprobe.findings.finding import Finding, file_in
from playprobe.formats.trace import read_about
from playprobe.run.folder import LEARNED_FILES, RUN_FILES, RUN_FOLDERS, Folder
from playprobe.run.recovery import recover
from playprobe.run.result import Command, Result

_PLAYING = Command.TEST, Command.SOLVE, Command.RUN
_PRODUCTS = {
    Command.TEST: (*LEARNED_FILES, "states.json", "q-table.json", "checkpoint.npz"),
    Command.GENERATE: ("suite.json",),
    Command.VERIFY: ("witness.json",),
    Command.COMPARE: ("comparison.json",),
}
"""They are input to other commands, so they are copied and not moved."""


class _Run(NamedTuple):
    command: Command
    target: str
    findings: list[str]


@contextmanager
def claim(
    out: str | os.PathLike[str],
    command: Command,
    target: str | None = None,
    *,
    reading: Path | None = None,
    baseline: Path | None = None,
) -> Iterator[Folder]:
    """Hold the folder for one run. If its target turns out wrong, all is put back as it was.

    `reading` is an input that must not be overwritten, and `baseline` a folder whose model stays.
    """
    folder = Folder(Path(out))
    with folder.locked(), ExitStack() as undo:
        folder.refuse_to_overwrite(reading)
        own = None if target is None else shelf_for(folder, command, target)
        before = _set_aside(folder, undo)
        try:
            if target is not None and command in _PLAYING:
                _set_aside_findings(folder, target, undo)
            if own and command is Command.TEST:
                bring_back_findings(own, folder, undo)
                if before != own and not (baseline and baseline.samefile(folder.path)):
                    _swap_what_was_learned(folder, own, undo)
            yield folder
        except PlayprobeError:
            # An earlier result of this very target must not pass for this run's.
            if own and before != own and not folder.has_result:
                undo.close()
            raise
        finally:
            undo.pop_all()
        if latest := _latest_run(folder):
            discard(shelf_for(folder, latest.command, latest.target))


def shelf_for(folder: Folder, command: Command, target: str, variant: object = None) -> Folder:
    """The same wherever the project is, and from wherever the target is named."""
    name = identity(target, folder)
    digest = hashlib.sha256(ascii((name, variant)).encode()).hexdigest()[:8]
    words = re.sub("[^A-Za-z0-9]+", "-", name)[-40:].strip("-")
    return Folder(folder.earlier / "-".join(filter(None, [command, words, digest])))


def identity(target: str, folder: Folder) -> str:
    path = file_in(target := hide_in_urls(target))
    if not os.path.exists(path):  # noqa: PTH110 - it never raises
        return target
    return target.replace(path, path_from(folder.path.resolve(), os.path.realpath(path)), 1)


def bring_back_findings(shelf: Folder, folder: Folder, undo: ExitStack | None = None) -> None:
    for file in shelf.finding_files("*.json"):
        if not (folder.findings / file.name).exists():
            move_finding(file.stem, shelf, folder)
            if undo:
                undo.callback(move_finding, file.stem, folder, shelf)
    _remove_if_empty(shelf)


def move_finding(name: str, source: Folder, destination: Folder) -> None:
    _copy_finding(name, source, destination)
    source.remove_finding(name)


def _copy_finding(name: str, source: Folder, destination: Folder) -> None:
    for file in source.finding_files(f"{name}*"):
        destination.findings.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, destination.findings / file.name)
    with suppress(InputError):
        finding = Finding.read(file := source.findings / f"{name}.json")
        if finding.id == name and finding.target_from_here is not None:
            target = os.path.normpath(file.parent / finding.target_from_here)
            finding.target_from_here = path_from(destination.findings, target)
            finding.write(destination.findings)


def _set_aside(folder: Folder, undo: ExitStack) -> Folder | None:
    if not (run := _latest_run(folder)):
        _remove_run(folder)
        return None
    shelf = shelf_for(folder, run.command, run.target)
    shelf.path.mkdir(parents=True, exist_ok=True)
    for name in run.findings:
        _copy_finding(name, folder, shelf)
    for name in _PRODUCTS.get(run.command, ()):
        if (folder.path / name).exists():
            shutil.copyfile(folder.path / name, shelf.path / name)
    _move_run(folder, shelf)
    undo.callback(discard, shelf)
    undo.callback(_move_run, shelf, folder)
    return shelf


def _move_run(source: Folder, destination: Folder) -> None:
    _remove_run(destination)
    for name in RUN_FILES:
        with suppress(FileNotFoundError):
            (source.path / name).replace(destination.path / name)
    for part in _parts(source):
        (place := destination.path / part.relative_to(source.path)).mkdir(
            parents=True, exist_ok=True
        )
        _move_run(Folder(part), Folder(place))
    _remove_run(source)


def _remove_run(folder: Folder) -> None:
    folder.remove(RUN_FILES)
    for part in _parts(folder):
        Folder(part).remove(RUN_FILES)
        with suppress(OSError):  # It holds files of the user's, or other parts.
            part.rmdir()
            part.parent.rmdir()


def _parts(folder: Folder) -> list[Path]:
    parts = [p for name in RUN_FOLDERS for p in folder.path.glob(f"{name}/[0-9][0-9][0-9]*-*/")]
    for part in parts:
        Folder(part).refuse_others_files()
    return parts


def _latest_run(folder: Folder) -> _Run | None:
    """The faults in the trace of one that was killed become findings."""
    result: Result | None = None
    with suppress(InputError):
        if folder.has_result:
            result = folder.read_result()
        elif folder.has_trace:
            command = Command(read_about(folder.trace).get("command", Command.TEST))
            killed = recover(folder)
            return _Run(command, killed.target, [each.id for each in killed.findings])
    if result:
        return _Run(result.command, result.target, [each.id for each in result.findings])
    if folder.has_result or folder.has_trace:
        return _Run(Command.CHECK, "", [])
    is_comparison = folder.report.exists() and (folder.path / "comparison.json").exists()
    return _Run(Command.COMPARE, "", []) if is_comparison else None


def _set_aside_findings(folder: Folder, target: str, undo: ExitStack) -> None:
    """Those of other targets, whose ids may be the same as this one's."""
    own = shelf_for(folder, Command.TEST, target)
    for file in folder.finding_files("*.json"):
        with suppress(InputError):
            shelf = shelf_for(folder, Command.TEST, Finding.read(file).locate_target(file))
            if shelf != own:
                move_finding(file.stem, folder, shelf)
                undo.callback(_remove_if_empty, shelf)
                undo.callback(move_finding, file.stem, shelf, folder)


def _swap_what_was_learned(folder: Folder, own: Folder, undo: ExitStack) -> None:
    """Another target's table or checkpoint stays unless this one has its own: it may be input."""
    for name in _PRODUCTS[Command.TEST]:
        file = folder.path / name
        is_due = name in LEARNED_FILES or (own.path / name).exists()
        if not is_due or (file == folder.model and folder.has_written_model):
            continue
        for copy in folder.earlier.glob(f"{Command.TEST}-*/{name}"):
            if file.exists() and filecmp.cmp(file, copy, shallow=False):
                file.unlink()
                undo.callback(shutil.copyfile, copy, file)
        if (own.path / name).exists() and not file.exists():
            shutil.copyfile(own.path / name, file)
            undo.callback(file.unlink, missing_ok=True)


def discard(shelf: Folder) -> None:
    _remove_run(shelf)
    shelf.remove(name for names in _PRODUCTS.values() for name in names)
    for file in shelf.finding_files():
        file.unlink()
    _remove_if_empty(shelf)


def _remove_if_empty(shelf: Folder) -> None:
    for path in (shelf.findings, shelf.path, shelf.path.parent):
        with suppress(OSError):
            path.rmdir()
