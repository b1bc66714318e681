"""`playprobe.toml`: the flags of `playprobe test`, kept with a project."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from playprobe.api.request import DEFAULT_SHRINK_SECONDS
from playprobe.api.targets import DEFAULT_SECONDS
from playprobe.core.errors import InputError, suggest
from playprobe.core.files import MEGABYTE, read_text
from playprobe.core.options import Options, Texts, explain, option_key
from playprobe.core.toml import parse_toml
from playprobe.findings.finding import Severity
from playprobe.run.folder import DEFAULT_OUT

FILE = Path("playprobe.toml")
MAX_SEED = 2**32 - 1
MAX_WORKERS = 256


class Settings(Options):
    format: Literal[1] = 1
    target: str | None = None
    agent: str = "auto"
    agents: int = Field(default=1, ge=1)
    workers: int | None = Field(default=None, ge=1, le=MAX_WORKERS)
    cluster: str | None = None
    rules: Path | None = None
    baseline: Path | None = None
    accepted: Texts = ()
    out: Path = DEFAULT_OUT
    seed: int = Field(default=0, ge=0, le=MAX_SEED)
    steps: int | None = Field(default=None, ge=1)
    time: float = Field(default=DEFAULT_SECONDS, gt=0)
    shrink_time: float = Field(default=DEFAULT_SHRINK_SECONDS, gt=0)
    fail_on: Severity = "error"
    min_coverage: float | None = Field(default=None, ge=0, le=100)
    reach: Texts = ()
    set: dict[str, Any] = Field(default_factory=dict)


def settings(**flags: Any) -> Settings:
    """Those of the file in the current folder, if there is one, overruled by the flags given."""
    stored = _read(FILE) if FILE.exists() else Settings()
    given = {name: value for name, value in flags.items() if value is not None}
    return stored.model_copy(update=given | {"set": stored.set | given.get("set", {})})


def _read(path: Path) -> Settings:
    table = parse_toml(read_text(path, limit=MEGABYTE), path)
    table = {option_key(key): value for key, value in table.items()}
    for key, value in table.items():
        if _has_nul(value):
            raise InputError(f"{path}: '{key}' has a NUL in it. Type it again.")
        if key not in Settings.model_fields:
            hint = suggest(key, Settings.model_fields) or " A world's options go under [set]."
            raise InputError(f"{path}: '{key}' is no setting.{hint}")
    try:
        return Settings.model_validate(table)
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error)}") from error


def _has_nul(value: object) -> bool:
    """No path or command can."""
    if isinstance(value, dict | list):
        return any(map(_has_nul, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and "\0" in value
