"""Findings as people read them."""

from dataclasses import dataclass
from pathlib import Path

from playprobe.core.paths import command_line
from playprobe.findings.finding import Finding
from playprobe.findings.programs import flags_for
from playprobe.report.wording import Tone, count
from playprobe.run.folder import Folder
from playprobe.run.result import Result
from playprobe.skills.plan import describe


@dataclass(frozen=True)
class Bug:
    number: int
    finding: Finding
    file: Path
    fails: bool
    """Whether it fails the run."""
    accepted: bool

    @property
    def label(self) -> str:
        return "accepted " * self.accepted + self.finding.severity

    @property
    def tone(self) -> Tone:
        return "plain" if self.accepted else "bad" if self.finding.severity == "error" else "unsure"

    @property
    def command(self) -> str:
        path = str(self.file)
        path = f"./{path}" if path.startswith("-") else path
        return command_line(["playprobe", "replay", path, *flags_for(self.finding.options)])

    def last_steps(self, most: int) -> list[tuple[int, str]]:
        """With their numbers. A plan that was never shrunk can have thousands."""
        numbered = list(enumerate(self.finding.calls, 1))
        return [(number, describe(call)) for number, call in numbered[-most:]]

    @property
    def is_solid(self) -> bool:
        finding = self.finding
        return finding.minimal and 0 < finding.replays == finding.reproduced

    @property
    def reproduction(self) -> str:
        reproduced, replays = self.finding.reproduced, self.finding.replays
        if self.finding.only_from_snapshot:
            fresh = f"0 of {count(replays, 'replay')}" if replays else "no time for a replay"
            return f"Seen again from a snapshot of the start, but not from a fresh start: {fresh}."
        if not replays:
            return "Seen while exploring, but not replayed: the run or its time was cut short."
        share = f"{reproduced} of {count(replays, 'replay')}"
        if not reproduced:
            return f"Seen while exploring, but never again: {share}."
        how = "Reproduced in" if reproduced == replays else "Reproduces only sometimes:"
        unshrunk = " Shrinking did not finish, so some steps may be needless."
        return f"{how} {share}." + unshrunk * (not self.finding.minimal)


def read_bugs(result: Result, folder: Folder) -> list[Bug]:
    files = [folder.path / summary.replay for summary in result.findings]
    return [
        Bug(number, Finding.read(file), file, result.fails(summary), summary.accepted)
        for number, (summary, file) in enumerate(zip(result.findings, files, strict=True), 1)
    ]
