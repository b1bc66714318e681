"""Plays the tests of a suite one after the other, and holds the world against the model."""

from bisect import bisect_right
from collections.abc import Generator, Mapping, Sequence
from itertools import accumulate, count
from typing import NamedTuple

from playprobe.agents.agent import Request, Script
from playprobe.agents.directed import Directed
from playprobe.agents.replayer import Replayer
from playprobe.core.action import Action
from playprobe.core.entity import Value
from playprobe.core.event import Topic
from playprobe.core.incident import finding_id
from playprobe.core.observation import Observation
from playprobe.findings.expectations import Expectations
from playprobe.findings.finding import severity
from playprobe.findings.triage import Mismatch
from playprobe.models.checking.systems import in_words
from playprobe.models.efsm import Fact
from playprobe.models.machine import Step
from playprobe.run.result_parts import Trial
from playprobe.run.suites.cutting import Cutter
from playprobe.run.suites.forecast import Facts, Subject, expected
from playprobe.run.suites.script import Leg, Scripting
from playprobe.run.suites.ways import shortcut
from playprobe.session.session import Session
from playprobe.skills.plan import Call, LookAt, describe, rounded
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill


class _Glancing(Player):
    """What a learned state shows may have been seen only through a door that is shut now."""

    def perform(self, call: Call, skill: Skill | None = None) -> Skill:
        done = yield from super().perform(call, skill)
        return done or (isinstance(call, LookAt) and self.memory.now.alive)


class _Route(NamedTuple):
    """A test, or a way back into it and its rest."""

    steps: Sequence[Step]
    way_back: int = 0
    """How many of the steps are that."""
    done: int = 0
    """How many of the test's steps they stand for."""

    def in_test(self, number: int) -> int:
        return max(number - self.way_back, 0) + self.done

    def place(self, number: int) -> str:
        if not number:
            return "the start"
        if number <= self.way_back:
            return f"{self.steps[number - 1].id}, on the way back to step {self.done + 1}"
        return f"step {self.in_test(number)}, {self.steps[number - 1].id}"


class Conductor(Directed):
    """Each test has a new player, who knows nothing yet and is told nothing of the checks."""

    def __init__(
        self, session: Session, scripting: Scripting, tests: Mapping[str, Sequence[Step]], seed: int
    ) -> None:
        super().__init__(session.traits)
        self.mismatches: dict[str, Mismatch] = {}
        self.compared: set[Subject] = set()
        self.taken: set[str] = set()
        """The transitions after which the world was as the model says."""
        self.deaths = 0
        """In tests that went on and passed."""
        self._session, self._scripting, self._tests, self._seed = session, scripting, tests, seed
        self._name = next(iter(tests), "")
        self._trials: dict[str, Trial] = {}

    @property
    def trials(self) -> list[Trial]:
        why = "The run ended before this test did."
        return [
            self._trials.get(name) or Trial(name=name, verdict="undecided", message=why)
            for name in self._tests
        ]

    def act(self, observation: Observation) -> Action | Request:
        return next(self._script, Request.STOP)

    def watch(self, session: Session) -> bool:
        """After every step, also of those that let a rule's deadline pass when a test is over."""
        for fault in session.faults:
            if severity(fault.kind) == "error":
                self._conclude(Trial(name=self._name, verdict="failed", message=fault.message))
        return False

    def play(self) -> Script:
        for index, (name, test) in enumerate(self._tests.items()):
            if index:
                yield Request.RESET
            self._name = name
            self._conclude((yield from self._play(test)))

    def _conclude(self, trial: Trial) -> None:
        if not (self._name in self._trials and self._trials[self._name].fails):
            self._trials[self._name] = trial

    def _play(self, test: Sequence[Step]) -> Generator[Action | Request, None, Trial]:
        """Harm that the model knows nothing of adds up, so a player who dies may start again."""
        route, forecast = _Route(test), self._scripting.forecast
        for deaths in count():
            trial, stopped_at = yield from self._follow(route)
            done, session = route.in_test(stopped_at) - 1, self._session
            if trial.verdict == "passed" and deaths:
                self.deaths += deaths
                trial.message = "The player died, and went on from a fresh start."
            if (
                trial.verdict != "undecided"
                or session.now.alive
                or session.broken
                or done <= route.done
            ):
                break
            way = shortcut(forecast, test[:done])
            route = _Route([*way, *test[done:]], len(way), done)
            yield Request.RESET
        return trial

    def _follow(self, route: _Route) -> Generator[Action, None, tuple[Trial, int]]:
        """With the number of the step at which it got stuck, if it did."""
        session, legs = self._session, list(self._scripting.legs(route.steps))
        calls = [call for leg in legs for call in leg.calls]
        ends = list(accumulate(len(leg.calls) for leg in legs))
        replayer = Replayer(session.traits, calls, self._seed, pursues=False)
        if self._scripting.forecast.machine.model.evidence:
            replayer.player = _Glancing(session.traits)
        self.player, expectations, judged = replayer.player, Expectations(session), 0
        while not session.broken:
            # The world is still as the calls left it that end here.
            decision = replayer.act(session.now)
            expectations.update()
            over = bisect_right(ends, replayer.done)
            in_passing = self._scripting.looks and 0 < over < len(legs) and legs[over].is_steady
            if over > judged or in_passing:
                if wrong := self._compare(legs[over - 1].facts, expectations):
                    return self._fail(route, legs[:over], wrong, expectations), 0
                numbers = (leg.number for leg in legs[judged:over] if leg.number)
                self.taken.update(route.steps[number - 1].transition.id for number in numbers)
                judged = over
            if isinstance(decision, Request):
                break
            yield decision
        if judged == len(legs):
            return Trial(name=self._name, verdict="passed"), 0
        why = "".join(f" {describe(call)} failed." for call in calls[replayer.done :][:1])
        why += " The player is dead." * (not session.now.alive)
        message = f"It could not be carried out at {route.place(legs[judged].number)}.{why}"
        return Trial(name=self._name, verdict="undecided", message=message), legs[judged].number

    def _compare(self, facts: Facts, expectations: Expectations) -> list[Fact]:
        verdicts = {subject: expectations.holds(fact) for subject, fact in facts.items()}
        self.compared.update(subject for subject, holds in verdicts.items() if holds is not None)
        return [facts[subject] for subject, holds in verdicts.items() if holds is False]

    def _fail(
        self, route: _Route, legs: list[Leg], wrong: list[Fact], expectations: Expectations
    ) -> Trial:
        session, scripting, number = self._session, self._scripting, legs[-1].number
        plan, messages = [call for leg in legs if not leg.shown for call in leg.calls], []
        for fact in wrong:
            subject, found = (fact.entity, fact.property), expectations.reading(fact)
            instead = f"is {in_words(found)}" if isinstance(found, Value) else "is not"
            messages.append(f"The model expects {expected(fact)}, but it {instead}.")
            look: list[Call] = []
            if scripting.looks and scripting.forecast.needs_a_look(subject):
                near = rounded(session.entities[fact.entity].box.centre)
                look = [scripting.forecast.look_at(fact.entity, near)]
            detail = f"First met in {self._name}, at {route.place(number)}. {messages[-1]}"
            cutter = Cutter(scripting, route.steps[:number], subject, look, detail, session.seconds)
            fault = (candidate := cutter.candidate(plan, fact)).fault
            if self.mismatches.setdefault(name := finding_id(fault), candidate) is candidate:
                data = {"finding": name, "kind": fault.kind, "message": fault.message}
                session.emit(Topic.FAULT, data)
        message = f"It failed at {route.place(number)}. {' '.join(messages)}"
        return Trial(name=self._name, verdict="failed", message=message)
