"""What the pytest fixtures `play` and `retest` do."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from playprobe.agents.solvers.problem import Outcome
from playprobe.api.player import ScriptedPlayer
from playprobe.api.request import RunRequest
from playprobe.api.targets import DEFAULT_SECONDS, PathLike
from playprobe.avatar.start import Start
from playprobe.core.errors import Exit, InputError, suggest
from playprobe.core.incident import Fault, Kind, finding_id
from playprobe.core.options import Options, explain
from playprobe.core.text import fit_to_show, printable
from playprobe.findings.finding import Check, Finding, Severity, file_in, severity
from playprobe.findings.retest import retest
from playprobe.oracle import Rules, load_rules, parse_rules
from playprobe.report import write_reports
from playprobe.run.folder import Folder
from playprobe.run.play import Job
from playprobe.run.result import Result
from playprobe.run.scripts.script_run import ScriptRun
from playprobe.session.setup import Setup
from playprobe.skills.goals.attempt import Goal, as_goal
from playprobe.skills.plan import Call, from_turns

__tracebackhide__ = True

AGENT = "script"
_SHRINK_SECONDS = 30.0


class _Settings(Options):
    rules: str | Path | None = None
    seed: int = Field(default=0, ge=0, lt=2**32)
    options: dict[str, Any] = Field(default_factory=dict)
    agents: int | list[str] | None = None
    fail_on: Severity = "error"
    steps: int = Field(default=100_000, ge=1)
    seconds: float = Field(default=DEFAULT_SECONDS, gt=0)


@dataclass(repr=False)
class ScriptedTest:
    """All the worlds that one test plays."""

    name: str
    out: Path
    homes: Sequence[Path]
    """Where a relative path is looked for, before the current folder."""
    defaults: Mapping[str, Any]
    _unreported: dict[Folder, ScriptRun] = field(default_factory=dict)
    _worlds: int = 0

    @contextmanager
    def play(self, target: PathLike, **settings: Any) -> Iterator[Any]:
        chosen = self._settle(settings)
        job, folder = self._job(target, chosen), self._next_folder()
        agents = 1 if chosen.agents is None else chosen.agents
        script = self._unreported[folder] = ScriptRun(job, folder, agents)
        try:
            with script.open() as team:
                players = tuple(ScriptedPlayer(team, name) for name in team.actors)
                yield players[0] if chosen.agents is None else players
        except Exception as error:
            self._report(folder, str(error) or type(error).__name__)
            raise
        for message in script.warnings:
            warnings.warn(message, stacklevel=3)

    def retest(
        self,
        target: PathLike,
        *,
        bug: str,
        plan: Sequence[Goal | dict[str, Goal]],
        check: Mapping[str, Any],
        reproduced: tuple[int, int] = (1, 1),
        start: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        chosen = self._settle(settings)
        setup, folder = self._job(target, chosen).setup, self._next_folder()
        with closing(setup.open(raw=True)) as world:
            finding = _finding(setup, world.traits.agents[0], bug, plan, check, reproduced, start)
            outcome = retest(finding, world, setup, chosen.seconds)
        # Other rules have tests of their own, but any other error fails every test that meets it.
        errors = [
            f for f in outcome.others if severity(f.kind) == "error" and f.kind is not Kind.RULE
        ]
        if outcome.exit is Exit.PASSED and not errors:
            _remove(folder)
            return
        reason = "\n".join([outcome.message, *(f"But now: {fault.message}" for fault in errors)])
        result = Result(target=setup.target, agent=AGENT, seed=setup.seed, fail_on="warning")
        if outcome.exit is Exit.FAILED:
            result.findings.append(finding.write(folder.findings))
        self._write(result, folder, reason)
        raise AssertionError(printable(f"{reason}\n\nReport: {folder.report}"))

    def close(self, failure: str | None) -> None:
        """A test may also fail outside its `with` blocks. One that passed leaves nothing."""
        for folder in list(self._unreported):
            if failure is None:
                _remove(folder)
            else:
                self._report(folder, failure)

    def _report(self, folder: Folder, reason: str) -> None:
        if result := self._unreported.pop(folder).result:
            self._write(result, folder, reason)
        else:
            _remove(folder)

    def _write(self, result: Result, folder: Folder, reason: str) -> None:
        result.goal, result.outcome = fit_to_show(self.name), Outcome.FAILS
        result.reason = fit_to_show(reason)
        write_reports(result, folder)

    def _next_folder(self) -> Folder:
        self._worlds += 1
        folder = Folder(self.out if self._worlds == 1 else Path(f"{self.out}-{self._worlds}"))
        folder.prepare()
        return folder

    def _settle(self, settings: Mapping[str, Any]) -> _Settings:
        values, known = {**self.defaults, **settings}, _Settings.model_fields
        for name in values.keys() - known:
            raise InputError(f"'{name}' is no setting of a test.{suggest(name, known)}")
        try:
            return _Settings.model_validate(values)
        except ValidationError as error:
            raise InputError(explain(error)) from error

    def _job(self, target: PathLike, settings: _Settings) -> Job:
        name = os.fspath(target)
        name = name.replace(file_in(name), self._locate(file_in(name)), 1)
        given = settings.model_dump(exclude={"rules", "agents", "options"})
        request = RunRequest(name, AGENT, settings.options, shrink_seconds=_SHRINK_SECONDS, **given)
        return request.directed_job(self._rules(settings.rules))

    def _rules(self, rules: str | Path | None) -> Rules | None:
        if isinstance(rules, str) and "\n" in rules:
            return parse_rules(rules)
        return None if rules is None else load_rules(self._locate(os.fspath(rules)))

    def _locate(self, path: str) -> str:
        places = (os.path.normpath(home / path) for home in self.homes)
        return next(filter(os.path.exists, places), path)


def _finding(
    setup: Setup,
    agent: str,
    bug: str,
    plan: Sequence[Goal | dict[str, Goal]],
    check: Mapping[str, Any],
    reproduced: tuple[int, int],
    start: Mapping[str, Any] | None,
) -> Finding:
    turns = (turn if isinstance(turn, dict) else {agent: turn} for turn in plan)
    calls = from_turns({name: _call_of(goal) for name, goal in turn.items()} for turn in turns)
    try:
        failing = Check.model_validate(check)
        return Finding(
            id=finding_id(Fault(failing.kind, failing.key, bug)),
            severity=severity(failing.kind),
            message=bug,
            target=setup.target,
            options=dict(setup.chosen_options),
            seed=setup.seed,
            rules=setup.rules.text if setup.rules else None,
            start=Start.model_validate(start) if start else None,
            plan={agent: []},
            check=failing,
            reproduced=reproduced[0],
            replays=reproduced[1],
        ).with_calls(calls, agent)
    except ValidationError as error:
        raise InputError(explain(error)) from error


def _call_of(goal: Goal) -> Call:
    if (call := as_goal(goal)._call) is None:
        raise InputError(f"{goal} cannot be part of a replay's plan. Use the play fixture.")
    return call


def _remove(folder: Folder) -> None:
    folder.prepare()
    for path in (folder.findings, folder.path):
        with suppress(OSError):  # It holds files of the user's, or never existed.
            path.rmdir()
