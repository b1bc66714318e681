"""The output folder."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import orjson
from filelock import FileLock, Timeout

from playprobe.core.errors import NO_ROOM, InputError
from playprobe.core.files import MEGABYTE, read_stored, replace_file
from playprobe.core.incident import Kind
from playprobe.models.efsm import Model
from playprobe.models.files import as_lines
from playprobe.models.suite import Suite
from playprobe.run.result import Result

DEFAULT_OUT = Path("playprobe-out")
RUN_FILES = "result.json", "report.html", "junit.xml", "trace.mcap", "steps.json"
"""They tell of one run, and must not pass for another's."""
RUN_FOLDERS = "checked", "ulises"
"""Each has a numbered output folder for each recording or test of one run."""
LEARNED_FILES = "model.json", "baseline.json", "archive.json", "coverage.lcov"
"""What `test` has learned of one target. They stay until it learns more."""
FINDING_ID = re.compile(rf"({'|'.join(Kind)})-[0-9a-f]{{8}}")
_FINDING_FILE = re.compile(rf"{FINDING_ID.pattern}(-\d+\.jpg|\.json)")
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
    "baseline.json": _VERSIONED,
    "archive.json": _VERSIONED,
    "coverage.lcov": rb"TN:playprobe\b",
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

    @property
    def baseline(self) -> Path:
        return self.path / "baseline.json"

    @property
    def lcov(self) -> Path:
        return self.path / "coverage.lcov"

    @property
    def earlier(self) -> Path:
        return self.path / "earlier"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Make the folder, and keep other runs out. A run that is killed leaves it unlocked."""
        file = self.path / ".playprobe.lock"
        lock = FileLock(file, timeout=0)
        with self._usable():
            self._make()
            try:
                lock.acquire()
            except Timeout as error:
                raise InputError(
                    f"Another run is writing to {self.path}. Wait for it, or choose another --out."
                ) from error
        try:
            yield
        finally:
            # While it is held, so that nobody locks a file that is gone. Windows refuses.
            with suppress(OSError):
                file.unlink()
            lock.release()

    def prepare(self) -> None:
        """Empty a folder that belongs to one test. Those that runs may share are claimed."""
        with self._usable():
            self._make()
        self.remove(RUN_FILES)
        for file in self.finding_files():
            file.unlink()

    def refuse_to_overwrite(self, reading: Path | None) -> None:
        files = (self.path / name for name in RUN_FILES)
        if reading and any(file.exists() and file.samefile(reading) for file in files):
            raise InputError(f"{reading} would be overwritten. Choose another --out.")

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            (self.path / name).unlink(missing_ok=True)

    def _make(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        # Better now than after the run.
        for path in (self.path, self.findings, self.earlier):
            if path.exists():
                TemporaryFile(dir=path).close()
        self.refuse_others_files()

    @contextmanager
    def _usable(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno in NO_ROOM:
                raise
            raise InputError(f"{self.path}: {error.strerror}. Choose another --out.") from error
        except ValueError as error:
            raise InputError(f"{str(self.path)!r}: {error}. Choose another --out.") from error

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

    def remove_finding(self, name: str) -> None:
        for file in self.finding_files(f"{name}*"):
            file.unlink()

    def read_result(self) -> Result:
        advice = "Delete it, to go by the trace."
        return read_stored(self.result, Result, limit=1000 * MEGABYTE, advice=advice)

    def save_model(self, model: Model | None) -> None:
        if model:
            replace_file(self.model, as_lines(model).encode())
        else:
            self.model.unlink(missing_ok=True)

    def save_suite(self, suite: Suite, file: Path | None = None) -> None:
        data = {"format": suite.format, **suite.model_dump(mode="json", exclude_defaults=True)}
        data["model"]["format"] = suite.model.format
        replace_file(file or self.suite, json.dumps(data).encode())

    def save(self, result: Result) -> None:
        replace_file(self.result, orjson.dumps(result.as_json(), option=orjson.OPT_INDENT_2))


def _has_content(file: Path) -> bool:
    return file.is_file() and file.stat().st_size > 0


def _begins_so(file: Path, pattern: bytes) -> bool:
    """An empty file does, since a full disk leaves one."""
    with file.open("rb") as stream:
        beginning = stream.read(200)
    return not beginning or bool(re.match(pattern, beginning, re.DOTALL))
