"""The output folder."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import orjson

from playprobe.core.errors import NO_ROOM, InputError
from playprobe.core.incident import Kind
from playprobe.models.efsm import Model
from playprobe.models.files import as_lines
from playprobe.models.suite import Suite
from playprobe.run.result import Result

DEFAULT_OUT = Path("playprobe-out")
_FINDING_FILE = re.compile(rf"({'|'.join(Kind)})-[0-9a-f]{{8}}(-\d+\.jpg|\.json)")
_VERSIONED = rb'\{\s*"format": ?\d'
_LEARNED = re.compile(_VERSIONED + rb'.*"evidence": ?\{|\Z', re.DOTALL)
_BEGINNINGS = {
    "report.html": rb'<!doctype html>.*<meta name="generator" content="Playprobe">',
    "junit.xml": rb'<\?xml.*<testsuites name="playprobe"',
    "trace.mcap": rb"\x89MCAP.*playprobe",
    "checkpoint.npz": rb"PK.*format\.npy",
    **{
        f"{name}.json": _VERSIONED
        for name in ("result", "suite", "witness", "comparison", "states", "steps", "q-table")
    },
}


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def result(self) -> Path:
        return self.path / "result.json"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @property
    def junit(self) -> Path:
        return self.path / "junit.xml"

    @property
    def trace(self) -> Path:
        return self.path / "trace.mcap"

    @property
    def model(self) -> Path:
        return self.path / "model.json"

    @property
    def suite(self) -> Path:
        return self.path / "suite.json"

    @property
    def witness(self) -> Path:
        return self.path / "witness.json"

    @property
    def steps(self) -> Path:
        return self.path / "steps.json"

    @property
    def findings(self) -> Path:
        return self.path / "findings"

    def prepare(self, *, reading: Path | None = None, keeps_findings: bool = False) -> None:
        """Remove an earlier run's files, so that none passes for this run's; never `reading`.

        The model and the suite are input to later runs, so they stay until others replace them.
        """
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            # Better now than after the run.
            TemporaryFile(dir=self.findings if self.findings.exists() else self.path).close()
            self.refuse_others_files()
            stale = [] if keeps_findings else self.finding_files()
            ours = [self.result, self.report, self.junit, self.trace, self.steps, *stale]
            if reading and any(file.exists() and file.samefile(reading) for file in ours):
                raise InputError(f"{reading} would be overwritten. Choose another --out.")
            for file in ours:
                file.unlink(missing_ok=True)
        except OSError as error:
            if error.errno in NO_ROOM:
                raise
            raise InputError(f"{self.path}: {error.strerror}. Choose another --out.") from error

    def refuse_others_files(self) -> None:
        for name, beginning in _BEGINNINGS.items():
            if (file := self.path / name).exists() and not _begins_so(file, beginning):
                raise InputError(f"{file} is not Playprobe's. Choose another --out.")

    @property
    def has_result(self) -> bool:
        return _has_content(self.result)

    @property
    def has_trace(self) -> bool:
        return _has_content(self.trace)

    @property
    def has_written_model(self) -> bool:
        """Whether model.json is one that somebody wrote, and no run has learned."""
        return self.model.exists() and not _LEARNED.match(self.model.read_bytes())

    def finding_files(self, pattern: str = "*") -> list[Path]:
        return sorted(f for f in self.findings.glob(pattern) if _FINDING_FILE.fullmatch(f.name))

    def remove_findings(self, *, except_for: Sequence[str]) -> None:
        for file in self.finding_files():
            if not file.name.startswith(tuple(except_for)):
                file.unlink()

    def save_model(self, model: Model | None) -> None:
        if model:
            self.model.write_text(as_lines(model), encoding="utf-8")
        else:
            self.model.unlink(missing_ok=True)

    def save_suite(self, suite: Suite, file: Path | None = None) -> None:
        data = {"format": suite.format, **suite.model_dump(mode="json", exclude_defaults=True)}
        data["model"]["format"] = suite.model.format
        (file or self.suite).write_text(json.dumps(data), encoding="utf-8")

    def save(self, result: Result) -> None:
        self.result.write_bytes(orjson.dumps(result.as_json(), option=orjson.OPT_INDENT_2))


def _has_content(file: Path) -> bool:
    return file.is_file() and file.stat().st_size > 0


def _begins_so(file: Path, pattern: bytes) -> bool:
    """An empty file does, since a full disk leaves one."""
    with file.open("rb") as stream:
        beginning = stream.read(200)
    return not beginning or bool(re.match(pattern, beginning, re.DOTALL))
