"""What a run leaves for a later `--baseline`. A short run replaces no complete one's."""

import os
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, PositiveInt

from playprobe.core.errors import InputError
from playprobe.core.files import MEGABYTE, read_stored, replace_file
from playprobe.models.efsm import Model
from playprobe.models.files import read_model
from playprobe.run.folder import Folder
from playprobe.run.pass_conditions import Share, code_share
from playprobe.run.result import Command, Result

_KEPT = "is of a complete run and this one is not, so it was left as it is."


class StoredCode(BaseModel):
    """The content of `baseline.json`."""

    format: Literal[1] = 1
    complete: bool
    measure: str
    covered: int
    total: PositiveInt


def code_of(folder: Folder) -> Share | None:
    """How much code ran. A folder without `baseline.json` may have that in its result."""
    if os.path.isfile(folder.baseline):  # noqa: PTH113 - it never raises
        stored = _read_code(folder)
        return Share(stored.measure, stored.covered, stored.total)
    with suppress(InputError):
        if (result := folder.read_result()).command is Command.TEST:
            return code_share(result.coverage)
    return None


def store_model(model: Model | None, folder: Folder, result: Result) -> None:
    if folder.has_written_model:
        result.notes.append(f"{folder.model} is no learned model, so it was left as it is.")
    elif not _is_complete(model) and _is_complete(_stored_model(folder)):
        result.notes.append(f"{folder.model} {_KEPT}")
    else:
        folder.save_model(model)


def store_code(share: Share | None, folder: Folder, *, complete: bool) -> None:
    with suppress(InputError):
        if not complete and _read_code(folder).complete:
            return
    if share:
        stored = StoredCode(complete=complete, **share._asdict())
        replace_file(folder.baseline, stored.model_dump_json().encode())
    elif complete:
        folder.baseline.unlink(missing_ok=True)


def _read_code(folder: Folder) -> StoredCode:
    advice = "Record the baseline again."
    return read_stored(folder.baseline, StoredCode, limit=MEGABYTE, advice=advice)


def _stored_model(folder: Folder) -> Model | None:
    with suppress(InputError):
        return read_model(folder.model, "")
    return None


def _is_complete(model: Model | None) -> bool:
    return bool(model and model.evidence and model.evidence.complete)
