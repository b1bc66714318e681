"""The output folder."""

import re
from dataclasses import dataclass
from pathlib import Path

import orjson

from playprobe.core.errors import InputError
from playprobe.run.result import Result

DEFAULT_OUT = Path("playprobe-out")
_FINDING_FILE = re.compile(r"[a-z_]+-[0-9a-f]{8}(-\d+\.jpg|\.json)")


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
    def findings(self) -> Path:
        return self.path / "findings"

    def prepare(self, *, reading: Path | None = None) -> None:
        """Remove an earlier run's files, so that none passes for this run's; never `reading`."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            stale = [file for file in self.findings.glob("*") if _FINDING_FILE.fullmatch(file.name)]
            ours = [self.result, self.report, self.junit, self.trace, *stale]
            if reading and any(file.exists() and file.samefile(reading) for file in ours):
                raise InputError(f"{reading} would be overwritten. Choose another --out.")
            for file in ours:
                file.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}. Choose another --out.") from error

    def save(self, result: Result) -> None:
        self.result.write_bytes(orjson.dumps(result.as_json(), option=orjson.OPT_INDENT_2))
