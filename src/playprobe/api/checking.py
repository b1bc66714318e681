"""`playprobe.check`."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from playprobe.api.targets import PathLike
from playprobe.campaigns.pools import open_pool
from playprobe.core.errors import InputError
from playprobe.core.paths import path_from
from playprobe.formats.recordings import Parts, find_recordings, open_recording, read_hints
from playprobe.oracle import Rules, load_rules
from playprobe.report import write_reports
from playprobe.run.earlier import claim
from playprobe.run.folder import DEFAULT_OUT, Folder
from playprobe.run.judging.recording import judge_recording
from playprobe.run.judging.series import Series, numbered
from playprobe.run.result import Command, Result

EACH_FOLDER = "checked"

Outcome = Result | InputError


def check(
    rules: PathLike,
    recording: PathLike | Iterable[PathLike],
    *,
    out: PathLike = DEFAULT_OUT,
    fail_fast: bool = False,
    workers: int = 1,
    **hints: Any,
) -> Result:
    """Judge recordings by a rule file, as `playprobe check` does.

    Args:
        rules: A rule file, or the name of a pack.
        recording: A file or a folder, or several. The result of several recordings has each rule
            once for each of them, named `RECORDING: RULE`.
        out: The folder for the result and the reports.
        fail_fast: Stop each recording at its first violation.
        workers: How many recordings to judge at once, each in a process of its own.
        hints: The flags that say how to read a recording, such as `time_unit="ms"`.

    Example:
        assert playprobe.check("rules.toml", "runs/", workers=4).exit == 0
    """
    paths = as_paths(recording)
    if workers < 1:
        raise InputError(f"workers is {workers}. Give 1 or more.")
    reading = _at_risk(paths, Folder(Path(out)))
    missing = next((str(path) for path in paths if not os.path.exists(path)), None)  # noqa: PTH110
    with claim(out, Command.CHECK, missing, reading=reading) as folder:
        read_hints(**hints)
        judge = partial(_judged, load_rules(Path(rules)), fail_fast, hints)
        first, *others = found = find_recordings(paths)
        result = _together(judge, found, folder, workers) if others else judge(first)
        write_reports(result, folder)
    return result


def as_paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    if not (paths := [*map(Path, [given] if isinstance(given, str | os.PathLike) else given)]):
        raise InputError("No recording was given.")
    return paths


def _at_risk(paths: Sequence[Path], folder: Folder) -> Path | None:
    """The input, if any, that preparing the output folder might remove."""
    real = {Path(os.path.realpath(path)): path for path in paths if os.path.exists(path)}  # noqa: PTH110 - it never raises
    if folder.has_trace and any(map(folder.trace.resolve().is_relative_to, real)):
        return folder.trace
    return next((path for at, path in real.items() if at.parent == folder.path.resolve()), None)


def _judged(rules: Rules, fail_fast: bool, hints: dict[str, Any], parts: Parts) -> Result:
    return judge_recording(rules, open_recording(*parts, **hints), fail_fast)


def _reported(judge: Callable[[Parts], Result], parts: Parts, folder: Folder) -> Outcome:
    try:
        result = judge(parts)
    except InputError as error:
        return error
    folder.prepare()
    write_reports(result, folder)
    return result.model_copy(update={"timeline": None})


def _together(
    judge: Callable[[Parts], Result], found: Sequence[Parts], folder: Folder, workers: int
) -> Result:
    """A recording that cannot be read costs the others nothing, and leaves the whole in doubt."""
    paths = [Path(os.path.abspath(parts[0])) for parts in found]  # noqa: PTH100 - links keep their names
    root = os.path.commonpath([path.parent for path in paths if path.drive == paths[0].drive])
    names = [path_from(Path(root), path) for path in paths]
    tasks = [
        partial(_reported, judge, parts, Folder(folder.path / EACH_FOLDER / numbered(number, name)))
        for number, (name, parts) in enumerate(zip(names, found, strict=True), 1)
    ]
    series, errors = Series(), []
    for name, outcome in zip(names, _outcomes(tasks, workers), strict=True):
        if isinstance(outcome, InputError):
            errors.append(outcome)
            outcome = Result(target=name, doubts=[f"Not judged. {outcome}"])
        series.add(name, outcome)
    if len(errors) == len(found):
        raise errors[0]
    result = series.result(f"{len(found)} recordings in {Path(root).name or root}")
    result.notes.append(f"Each one's own report, with its timeline, is in {EACH_FOLDER}/.")
    return result


def _outcomes(tasks: Sequence[Callable[[], Outcome]], workers: int) -> Iterator[Outcome]:
    if workers == 1:
        yield from (task() for task in tasks)
        return
    with open_pool(min(workers, len(tasks)), None) as pool:
        yield from (future.result() for future in [pool.submit(task) for task in tasks])
