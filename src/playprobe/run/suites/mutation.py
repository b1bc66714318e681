"""Scores a suite by the changes to a level's links that it notices.

Tests are judged by what the player sees, as on the real game, which tells no ground truth.
"""

import random
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from playprobe.core.errors import TargetError
from playprobe.formats.level import Level
from playprobe.run.result_parts import Trial
from playprobe.run.suites.conductor import Conductor
from playprobe.run.suites.forecast import Forecast
from playprobe.run.suites.playing import Tests, scripting_for
from playprobe.session.exploration import Progress, Watcher
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.worlds.lab import LabOptions
from playprobe.worlds.lab.mutants import Link, Rewired, TooManyStatesError, Wiring


class Mutant(NamedTuple):
    link: Link
    added: bool

    @property
    def name(self) -> str:
        return f"{' -> '.join(self.link)} {'added' if self.added else 'removed'}"


class Scoring:
    def __init__(self, forecast: Forecast, tests: Tests, level: Level, setup: Setup) -> None:
        assert isinstance(setup.options, LabOptions)
        self._world = Rewired(level, setup.options)
        self._wiring = Wiring(level, setup.options)
        self.possible = len(self._wiring.possible)
        """How many mutants there are."""
        self._scripting = scripting_for(forecast, self._world)
        self._tests, self._setup = tests, setup
        self._pressed: dict[str, set[str]] = {}
        """By test."""
        self._deadline = 0.0

    def mutants(self, added: int) -> list[Mutant]:
        """Every link removed, and so many added, drawn by the seed."""
        absent = sorted(self._wiring.possible - self._wiring.links)
        if added < len(absent):
            absent = sorted(random.Random(self._setup.seed).sample(absent, added))
        removals = [Mutant(link, added=False) for link in sorted(self._wiring.links)]
        return removals + [Mutant(link, added=True) for link in absent]

    def score(self, mutants: Sequence[Mutant], seconds: float, watcher: Watcher) -> Iterator[Trial]:
        self._deadline = time.monotonic() + seconds
        for name in self._tests:
            if (trial := self._play(name, None)).verdict != "passed":
                raise TargetError(
                    f"A suite must pass before it can be scored, but {name} does not on "
                    f"{self._setup.target}. {trial.message}"
                )
        for index, mutant in enumerate(mutants):
            watcher(Progress("Trying mutants", index, len(mutants), 0))
            yield self._try(mutant)

    def _try(self, mutant: Mutant) -> Trial:
        """Until its button is pressed a mutant is the level itself, so other tests would pass."""
        name, (button, door) = mutant.name, mutant.link
        for test in [test for test, pressed in self._pressed.items() if button in pressed]:
            if (trial := self._play(test, mutant.link)).verdict == "undecided" and self._is_late():
                return Trial(name=name, verdict="undecided", message=trial.message)
            if trial.verdict != "passed":
                return Trial(name=name, verdict="killed", message=f"By {test}. {trial.message}")
        try:
            presses = self._wiring.presses_that_show(mutant.link, self._deadline)
        except TooManyStatesError:
            message = "No test noticed it, and the search for a play that would was cut short."
            return Trial(name=name, verdict="undecided", message=message)
        if presses is None:
            message = f"No play lets {door} be seen after an odd number of presses of {button}."
            return Trial(name=name, verdict="equivalent", message=message)
        message = f"A test would notice it by pressing {', '.join(presses)} and looking at {door}."
        return Trial(name=name, verdict="survived", message=message)

    def _play(self, name: str, change: Link | None) -> Trial:
        self._world.change(change)
        session, pressed = Session(self._world, self._setup), set[str]()
        conductor = Conductor(session, self._scripting, {name: self._tests[name]}, self._setup.seed)
        for _ in session.drive(conductor):
            if self._is_late():
                return Trial(name=name, verdict="undecided", message="The --time ran out.")
            conductor.watch(session)
            pressed.update(session.now.used)
        self._pressed.setdefault(name, pressed)
        return conductor.trials[0]

    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline
