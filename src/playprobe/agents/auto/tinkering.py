"""Searches with raw inputs: goes back to a rare state or a low margin, and plays on from there."""

import random
from collections.abc import Callable, Mapping
from itertools import groupby

from playprobe.agents.agent import Script
from playprobe.agents.auto.archive import Archive, Trail
from playprobe.agents.auto.errands import Runner
from playprobe.core.action import Input
from playprobe.skills.inputs import any_input
from playprobe.skills.plan import Do, as_calls
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill

_ROUND_STEPS = 10_000
_PROGRESS = 0.03
"""The search ends after a round that changes the count of states and each margin by less."""
_LEAST_VENTURE = 30
_LONGEST_HOLDS = 1, 4, 16, 64


class Tinkering:
    def __init__(
        self,
        player: Player,
        runner: Runner,
        margins: Callable[[], Mapping[str, float]],
        rng: random.Random,
    ) -> None:
        self._player = player
        self._memory = player.memory
        self._runner = runner
        self._margins = margins
        self._rng = rng
        self._archive = Archive(rng)
        self._lows: dict[str, tuple[float, Trail]] = {}
        self._inputs: list[Input] = []
        """Of this episode."""
        self._news_at = 0
        self._is_done = False

    def play(self) -> Script:
        memory = self._memory
        while memory.now.controls.axes and not self._is_done:
            states, lows, end = len(self._archive), dict(self._lows), memory.steps + _ROUND_STEPS
            while memory.steps < end:
                if not (memory.now.alive or self._runner.may_reset):
                    return
                yield from self._try_something()
            has_pushed = any(
                rule not in lows or lows[rule][0] - low > _PROGRESS * abs(low)
                for rule, (low, _) in self._lows.items()
            )
            self._is_done = not has_pushed and len(self._archive) <= states * (1 + _PROGRESS)

    def _try_something(self) -> Script:
        rng = self._rng
        lows = [trail for rule, (_, trail) in self._lows.items() if rule in self._margins()]
        trail = rng.choice(lows) if lows and rng.random() < 0.5 else self._archive.rare()
        if rng.random() < 0.5 and self._runner.may_reset:
            yield from self._vary(trail)
        else:
            # The last steps may have led past a better turn.
            yield from self._return_to(Trail(trail.inputs, trail.steps - self._some(trail.steps)))
        yield from self._venture()

    def _some(self, most: int) -> int:
        """From none to so many, with all orders of size alike."""
        return int((most + 2) ** self._rng.random()) - 1

    def _vary(self, trail: Trail) -> Script:
        """Go the same way again, with one stretch left out or replaced."""
        rng, inputs = self._rng, trail.inputs[: trail.steps]
        start = rng.randint(0, trail.steps)
        length = 1 + self._some(trail.steps // 4)
        other = any_input(self._memory.now.controls.axes, rng, *inputs[start : start + 1])
        rest = [other] * length * rng.randint(0, 1) + inputs[start + length :]
        yield from self._return_to(Trail(inputs, start))
        for action, run in groupby(rest):
            yield from self._hold(action, len(list(run)))

    def _return_to(self, trail: Trail) -> Script:
        if self._runner.may_reset:
            yield from self._runner.restart()
            self._inputs = trail.inputs[: trail.steps]
            for call in as_calls(self._inputs):
                yield from self._player.perform(call)

    def _venture(self) -> Script:
        """For as long as the way there took, and on while that brings news."""
        memory, rng, inputs = self._memory, self._rng, self._inputs
        longest, patience = rng.choice(_LONGEST_HOLDS), max(_LEAST_VENTURE, len(inputs) // 2)
        self._news_at, end = len(inputs), memory.steps + _ROUND_STEPS
        while memory.now.alive and len(inputs) < self._news_at + patience and memory.steps < end:
            action = any_input(memory.now.controls.axes, rng, inputs[-1] if inputs else None)
            yield from self._hold(action, rng.randint(1, longest))

    def _hold(self, action: Input, steps: int) -> Skill:
        call = Do(action="input", values=action.values, steps=steps)
        return self._memory.now.alive and (
            yield from self._player.perform(call, self._noting(action, steps))
        )

    def _noting(self, action: Input, steps: int) -> Skill:
        """A step that ends the episode is not noted, since nothing can follow it."""
        for _ in range(steps):
            self._inputs.append(action)
            yield action
            self._note()
        return True

    def _note(self) -> None:
        trail = Trail(self._inputs, len(self._inputs))
        is_news = self._archive.add(self._memory.now.properties, trail)
        for rule, margin in self._margins().items():
            if rule not in self._lows or margin < self._lows[rule][0]:
                self._lows[rule], is_news = (margin, trail), True
        if is_news:
            self._news_at = trail.steps
