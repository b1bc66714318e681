"""The findings that earlier runs on the same target left in the output folder.

One is removed only when something shows that its bug is gone.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace

from playprobe.core.errors import Exit, InputError
from playprobe.core.incident import Fault, Kind, finding_id
from playprobe.core.secrets import hide_in_urls
from playprobe.core.world import World
from playprobe.findings.absences import is_decisive
from playprobe.findings.checks import ABSENCES, DIFFERENCES, checker_for
from playprobe.findings.finding import Finding
from playprobe.findings.retest import retest
from playprobe.findings.triage import Claim
from playprobe.run.earlier import bring_back_findings, move_finding, shelf_for
from playprobe.run.folder import Folder
from playprobe.run.result import Command, Result
from playprobe.session.exploration import Exploration, Progress, Watcher
from playprobe.session.measures import Ended
from playprobe.session.setup import Setup, without_secrets

_ADVICE = "If the bug is fixed, delete that file."


class Saved:
    def __init__(self, setup: Setup, folder: Folder) -> None:
        self.renamed: dict[str, str] = {}
        """The new ids of those that an earlier release stored under others."""
        self._setup, self._folder = setup, folder
        self._still_there: list[Finding] = []
        self._answers: dict[str, tuple[Exit, str]] = {}
        """By id, for those that were replayed and did not fail."""
        self._unreadable: dict[str, str] = {}
        bring_back_findings(self._shelf(dict(setup.chosen_options)), folder)
        self._findings = [*self._read()]

    def replay(self, world: World, seconds: float, watcher: Watcher) -> None:
        """Not absences, which take as long as exploring, nor what a model or a baseline found."""
        due = [finding for finding in self._findings if self._can_be_replayed(finding)]
        for index, finding in enumerate(due):
            watcher(Progress("Trying saved findings", index, len(due), len(self._still_there)))
            outcome = retest(finding, world, replace(self._setup, seed=finding.seed), seconds)
            if outcome.exit is Exit.FAILED:
                self._still_there.append(self._updated(finding, outcome.met_as))
            else:
                self._answers[finding.id] = outcome.exit, outcome.message

    def absences(self) -> Iterator[Claim]:
        for finding in self._findings:
            if (check := finding.check).kind in ABSENCES:
                fault = Fault(check.kind, check.key, finding.message, (*finding.entities,))
                yield Claim(fault, finding.calls, check=check, seed=finding.seed)

    def add_to(self, result: Result) -> None:
        """Those that are still there, unless the run has a replay of its own that fails."""
        folder, found = self._folder, {summary.id: summary for summary in result.findings}
        for finding in self._still_there:
            own = found.get(finding.id)
            if not (own and Finding.read(folder.path / own.replay).reproduced):
                found[finding.id] = finding.write(folder.findings)
        result.findings = sorted(found.values(), key=lambda summary: summary.severity)

    def settle(
        self, run: Exploration, result: Result, accepted: Collection[str], *, compared: bool
    ) -> None:
        """Remove those that are gone, and tell of those that this run could not decide."""
        found = {summary.id for summary in result.findings}
        for finding in self._findings:
            name = finding.id
            if name in found:
                continue
            status, message = self._answers.get(name, (None, ""))
            if status is Exit.NO_ANSWER:
                counts = finding.severity in ("error", result.fail_on) and name not in accepted
                (result.doubts if counts else result.notes).append(
                    f"{self._folder.findings / name}.json is a known bug that stays, since "
                    f"{message.removeprefix('No answer: ').rstrip('.')}. {_ADVICE}"
                )
            elif name in self.renamed:
                self._folder.remove_finding(name)
            elif status is Exit.PASSED or _is_gone(finding, run, result, compared=compared):
                result.notes += [f"{name} of the last run was replayed. {message}"] * bool(message)
                self._retire(finding)
        result.doubts += [doubt for name, doubt in self._unreadable.items() if name not in found]
        for name in found:
            self._remove_old_pictures(name)

    def _read(self) -> Iterator[Finding]:
        for file in self._folder.finding_files("*.json"):
            try:
                if (finding := Finding.read(file)).id == file.stem:
                    yield finding
            except InputError as error:
                self._unreadable[file.stem] = (
                    f"{file} is a known bug that cannot be read. {_ADVICE} {error}"
                )

    def _can_be_replayed(self, finding: Finding) -> bool:
        if (check := finding.check).kind is Kind.RULE:
            rules = self._setup.rules.rules if self._setup.rules else ()
            return any(f"{check.key}\n".startswith(f"{rule.table.name}\n") for rule in rules)
        return check.kind not in (*ABSENCES, *DIFFERENCES)

    def _updated(self, stored: Finding, fault: Fault | None) -> Finding:
        finding, setup = stored.model_copy(deep=True), self._setup
        finding.options, finding.found_at = dict(setup.chosen_options), 0.0
        finding.rules = setup.rules.text if finding.rules and setup.rules else None
        finding.target = hide_in_urls(finding.target)
        if fault and fault.key != finding.check.key:
            finding.id = self.renamed[stored.id] = finding_id(fault)
            finding.check.key, finding.message = fault.key, fault.message
            finding.detail, finding.screenshots = fault.detail, []
        return finding

    def _retire(self, finding: Finding) -> None:
        """Under other options, such as another scene, it may still be there."""
        if (options := without_secrets(finding.options)) == self._setup.chosen_options:
            self._folder.remove_finding(finding.id)
        else:
            move_finding(finding.id, self._folder, self._shelf(options))

    def _shelf(self, options: dict[str, object]) -> Folder:
        return shelf_for(self._folder, Command.TEST, self._setup.target, sorted(options.items()))

    def _remove_old_pictures(self, name: str) -> None:
        shots = Finding.read(self._folder.findings / f"{name}.json").screenshots
        for file in self._folder.finding_files(f"{name}-*"):
            if all(shot.file != file.name for shot in shots):
                file.unlink()


def _is_gone(finding: Finding, run: Exploration, result: Result, *, compared: bool) -> bool:
    """For one that was not replayed: whether this run would have found it again."""
    kind, name = finding.check.kind, finding.check.key
    is_thorough = run.ended is Ended.SATURATED and not result.doubts
    if kind is Kind.NO_EFFECT:
        return is_thorough or (name in run.facts.used and run.facts.is_effective(name))
    if kind in ABSENCES:
        is_decided = is_decisive(run) or name not in run.facts.entities
        return checker_for(finding.check).is_refuted(run.facts) or (is_thorough and is_decided)
    return kind in DIFFERENCES and kind is not Kind.MISMATCH and compared and is_thorough
