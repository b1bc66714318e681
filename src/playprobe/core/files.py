"""Reading the files that users write, and replacing ours."""

from pathlib import Path
from typing import TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from playprobe.core.errors import InputError
from playprobe.core.options import explain

Stored = TypeVar("Stored", bound=BaseModel)

MEGABYTE = 1_000_000


def read_text(path: Path, *, limit: int) -> str:
    """Read UTF-8 text of at most `limit` bytes, without its BOM and with `\\n` line ends."""
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path}: larger than the limit of {limit / MEGABYTE:g} MB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        message = f"{path}: byte {error.start} is not UTF-8 text. Save the file as UTF-8."
        raise InputError(message) from error
    except ValueError as error:
        raise InputError(f"{str(path)!r}: {error}. Check the path.") from error


def replace_file(path: Path, content: bytes) -> None:
    """All at once, so that neither a kill nor a full disk spoils what it held."""
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_stored(path: Path, kind: type[Stored], *, limit: int, advice: str) -> Stored:
    """Read one of Playprobe's JSON files. The default of `format` is the newest version."""
    try:
        data = orjson.loads(read_text(path, limit=limit))
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}. {advice}") from error
    version = data.get("format") if isinstance(data, dict) else None
    if isinstance(version, int) and version > kind.model_fields["format"].default:
        raise InputError(f"{path}: format {version} is newer than this Playprobe. Upgrade it.")
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error)} {advice}") from error
