"""The agents of a scripted test. The world steps only while the test waits for one of them."""

import time
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple, NoReturn

from playprobe.core.action import Action, Wait
from playprobe.core.errors import InputError
from playprobe.core.text import printable
from playprobe.core.world import HasTruth
from playprobe.findings.finding import severity
from playprobe.run.folder import Folder
from playprobe.run.play import Job
from playprobe.session.exploration import Exploration
from playprobe.session.team_plan import TeamPlan
from playprobe.skills.goals.actor import Actor
from playprobe.skills.goals.attempt import Attempt, Effort, Goal
from playprobe.skills.player import Player

__tracebackhide__ = True

_GOALS_TO_SHOW = 10


class _Work(NamedTuple):
    attempt: Attempt
    effort: Effort
    decision: Action | Enum
    """For the next step."""


class Team:
    def __init__(self, run: Exploration, first: Player, job: Job, folder: Folder) -> None:
        session = self._session = run.session
        players = [first, *(Player(session.traits) for _ in session.team[1:])]
        self.actors = {
            name: Actor(name, player, job.setup.seed)
            for name, player in zip(session.team, players, strict=True)
        }
        self.fault = ""
        """Once there is one, the test fails, even if it catches the error."""
        self.is_over = False
        self._run, self._job, self._folder = run, job, folder
        self._has_truth = isinstance(session.world, HasTruth)
        self._attempts: list[Attempt] = []
        self._work: dict[str, _Work] = {}
        self._deadline = time.monotonic() + job.budget.seconds
        if tuple(session.team) != session.traits.agents[:1]:
            actors = self.actors
            run.team_plan = TeamPlan(
                session, lambda: {n: each.player.plan for n, each in actors.items()}
            )

    def begin(self) -> None:
        self._session.reset()
        self._perceive()

    def start(self, name: str, goal: Goal) -> None:
        self.finish(name)
        attempt = Attempt(goal, self.actors[name])
        self._attempts.append(attempt)
        self._proceed([(attempt, attempt.run())])

    def finish(self, name: str) -> None:
        if self.is_over:
            raise InputError("The world is closed. Play inside the `with` block.")
        self._heed_fault()
        while name in self._work:
            self._heed_budget()
            self._step()
            work, self._work = self._work.values(), {}
            self._proceed([(attempt, effort) for attempt, effort, _ in work])

    def wind_down(self) -> None:
        """Finish every goal, then wait for what the last actions may yet bring about."""
        for name in self.actors:
            self.finish(name)
        traits = self._session.traits
        for _ in range(1 + round(traits.latency / traits.step_seconds)):
            self._step()
        self._let_deadlines_pass()

    def fail(self, reason: str) -> NoReturn:
        files = f"Trace: {self._folder.trace}\nReport: {self._folder.report}"
        parts = reason, "\n".join(self._tree()), files
        raise AssertionError(printable("\n\n".join(filter(None, parts))))

    def _proceed(self, efforts: list[tuple[Attempt, Effort]]) -> None:
        """Let each decide on its next step, or come to its end."""
        for attempt, effort in efforts:
            if (decision := next(effort, None)) is not None:
                self._work[attempt.actor.name] = _Work(attempt, effort, decision)
        if reasons := [attempt.reason for attempt, _ in efforts if attempt.status == "failed"]:
            self.fail("\n".join(reasons))

    def _step(self) -> None:
        session = self._session
        decisions = {name: work.decision for name, work in self._work.items()}
        actions = {name: each for name, each in decisions.items() if not isinstance(each, Enum)}
        if len(actions) < len(decisions):
            self._let_deadlines_pass()
            session.reset()
            self.actors[session.agent].restart()
        else:
            session.take(actions if self._run.team_plan else actions.get(session.agent, Wait()))
        for name in decisions:
            self.actors[name].steps += 1
        self._perceive()

    def _let_deadlines_pass(self) -> None:
        for _ in self._session.let_deadlines_pass():
            self._perceive()

    def _perceive(self) -> None:
        session = self._session
        self._run.take_note()
        for name, actor in self.actors.items():
            used = (view.used for mate, view in session.views.items() if mate != name)
            actor.perceive(session.views[name], sum(used, ()))
            actor.may_reset = len(self.actors) == 1 and not session.interactions
            actor.truth = session.entities if self._has_truth else None
        if faults := [
            f for f in session.faults if severity(f.kind) in ("error", self._job.fail_on)
        ]:
            messages = (f"{fault.message}\n{fault.detail}".strip() for fault in faults)
            self.fault = f"At {session.now.seconds:.1f} s: " + "\n".join(messages)
        self._heed_fault()

    def _heed_fault(self) -> None:
        if self.fault:
            self.fail(self.fault)

    def _heed_budget(self) -> None:
        steps, seconds = self._job.budget
        if self._session.steps >= steps:
            self.fail(f"The test spent its {steps:,} steps. Allow more with play(steps=...).")
        if time.monotonic() > self._deadline:
            self.fail(f"The test ran for {seconds:g} s. Allow more with play(seconds=...).")

    def _tree(self) -> Iterator[str]:
        for name, actor in self.actors.items():
            if attempts := [attempt for attempt in self._attempts if attempt.actor is actor]:
                yield f"Goals of {name}:"
            if len(attempts) > _GOALS_TO_SHOW:
                yield f"  ... {len(attempts) - _GOALS_TO_SHOW} earlier"
            for attempt in attempts[-_GOALS_TO_SHOW:]:
                yield from (f"  {line}" for line in attempt.tree())
