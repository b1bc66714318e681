"""Plants faults in copies of programs, at places that a seed draws. Playprobe has no say in it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from playprobe.findings.finding import Finding

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"

KINDS = {
    "throws": {"exception"},
    "throws on a repeat": {"exception"},
    "throws after another use": {"exception"},
    "dead handler": {"no_effect", "lost_link", "changed"},
    "sealed object": {"never_usable", "unreachable"},
    "removed link": {"lost_link", "changed", "never_opens"},
    "missing floor": {"fell_out"},
    "signal spike": {"rule"},
}
"""For each class of fault, the kinds of finding that tell of it."""


class Planted(NamedTuple):
    family: str
    """A key of `KINDS`."""
    entity: str
    """For a missing floor its cell, and for a spike its signal."""
    label: str = ""
    """An entity that is a part of it, such as the text on a button."""

    def is_told_by(self, finding: Finding) -> bool:
        names = finding.entities or [finding.check.key]
        return finding.check.kind in KINDS[self.family] and not {
            self.entity,
            self.label,
        }.isdisjoint(names)


class Program(Protocol):
    name: str
    target: Path
    options: dict[str, Any]

    def really_has(self, finding: Finding) -> bool:
        """Whether a finding on the unchanged program is true."""


class Copy(NamedTuple):
    program: Program
    faults: Sequence[Planted]
    write: Callable[[Path], Path]
    """Puts it into a folder, and gives the target."""
