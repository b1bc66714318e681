"""`playprobe.check`."""

import os
from pathlib import Path
from typing import Any

from playprobe.api.targets import PathLike
from playprobe.formats.recordings import open_recording
from playprobe.oracle import load_rules
from playprobe.report import write_reports
from playprobe.run.folder import DEFAULT_OUT, Folder
from playprobe.run.judging.recording import judge_recording
from playprobe.run.result import Result


def check(
    rules: PathLike,
    recording: PathLike,
    *,
    out: PathLike = DEFAULT_OUT,
    fail_fast: bool = False,
    **hints: Any,
) -> Result:
    """Judge a recording as `playprobe check` does. `hints` are its flags, such as `time_unit`."""
    folder, path = Folder(Path(out)), Path(recording)
    folder.prepare(reading=path if os.path.exists(path) else None)  # noqa: PTH110 - it never raises
    result = judge_recording(load_rules(Path(rules)), open_recording(path, **hints), fail_fast)
    write_reports(result, folder)
    return result
