"""The search for the shortest plan that meets a goal from a fresh start."""

import time
from collections.abc import Callable
from itertools import chain

from playprobe.agents.replayer import Replayer
from playprobe.core.action import Detail
from playprobe.core.world import World
from playprobe.findings.holds import simplify_inputs
from playprobe.findings.shrink import shrink
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.skills.plan import Call

Goal = Callable[[Session, Replayer, list[Call]], bool]


class GoalPlans:
    """Its methods raise `TimeoutError` once the seconds are over."""

    def __init__(self, world: World, setup: Setup, is_met: Goal, seconds: float) -> None:
        self.best: list[Call] | None = None
        self.deadline = time.monotonic() + seconds
        self.least_detail = Detail.NONE
        self._world, self._setup, self._is_met = world, setup, is_met

    def attempt(self, plan: list[Call]) -> list[Call] | None:
        """As much of it as meets the goal."""
        session = Session(self._world, self._setup)
        session.least_detail = max(session.least_detail, self.least_detail)
        replayer = Replayer(session.traits, plan, self._setup.seed, pursues=False)
        # Once more at the end, since the last step may end the game before the agent looks again.
        for _ in chain(session.drive(replayer), [None]):
            if time.monotonic() > self.deadline:
                raise TimeoutError
            if self._is_met(session, replayer, plan):
                self.best = plan[: replayer.done + 1]
                return self.best
        return None

    def works(self, plan: list[Call]) -> bool:
        return self.attempt(plan) is not None

    def cut(self) -> None:
        simplify_inputs(shrink(self.best or [], self.works), self.works)
