"""The findings that the last run on the same target left in the output folder."""

import os
from dataclasses import dataclass, field, replace

from playprobe.core.errors import Exit, InputError
from playprobe.core.incident import Fault, Kind, finding_id
from playprobe.core.secrets import hide_in_urls
from playprobe.core.world import World
from playprobe.findings.finding import Finding, file_in
from playprobe.findings.replay import ABSENCES, DIFFERENCES
from playprobe.findings.retest import retest
from playprobe.findings.triage import Claim
from playprobe.run.folder import Folder
from playprobe.session.exploration import Progress, Watcher
from playprobe.session.setup import Setup


@dataclass
class Saved:
    still_there: list[Finding] = field(default_factory=list)
    absences: list[Claim] = field(default_factory=list)
    """Not tried yet. That takes as long as exploring, which may settle them anyway."""
    notes: dict[str, str] = field(default_factory=dict)
    """By id, on the others."""
    renamed: dict[str, str] = field(default_factory=dict)
    """The new ids of those that an earlier release stored under others."""


def try_saved(
    world: World, setup: Setup, folder: Folder, seconds: float, watcher: Watcher
) -> Saved:
    saved, findings = Saved(), _findings(setup, folder)
    for index, finding in enumerate(findings):
        watcher(Progress("Trying saved findings", index, len(findings), len(saved.still_there)))
        if finding.check.kind in ABSENCES:
            fault = Fault(
                finding.check.kind, finding.check.key, finding.message, (*finding.entities,)
            )
            saved.absences.append(
                Claim(fault, finding.calls, check=finding.check, seed=finding.seed)
            )
            continue
        outcome = retest(finding, world, replace(setup, seed=finding.seed), seconds)
        if outcome.exit is Exit.FAILED:
            finding.options, finding.found_at = dict(setup.chosen_options), 0.0
            finding.rules = setup.rules.text if finding.rules and setup.rules else None
            finding.target = hide_in_urls(finding.target)
            if (heir := outcome.met_as) and heir.key != finding.check.key:
                saved.renamed[finding.id] = finding.id = finding_id(heir)
                finding.check.key, finding.message = heir.key, heir.message
                finding.detail, finding.screenshots = heir.detail, []
            saved.still_there.append(finding)
        else:
            saved.notes[finding.id] = (
                f"{finding.id} of the last run was replayed. {outcome.message}"
            )
    return saved


def _findings(setup: Setup, folder: Folder) -> list[Finding]:
    """Not the differences from a baseline, which may since have been replaced."""
    findings = []
    for file in folder.finding_files("*.json"):
        try:
            finding = Finding.read(file)
        except InputError:
            continue
        kind, target = finding.check.kind, finding.locate_target(file)
        applies = kind not in DIFFERENCES and (kind is not Kind.RULE or setup.rules)
        if applies and finding.id == file.stem and _identity(target) == _identity(setup.target):
            findings.append(finding)
    return findings


def _identity(target: str) -> str:
    target = hide_in_urls(target)
    path = file_in(target)
    return target.replace(path, os.path.realpath(path), 1) if os.path.exists(path) else target  # noqa: PTH110
