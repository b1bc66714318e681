"""One run of a comparison: it explores, and neither shrinks nor leaves a trace."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from time import monotonic
from typing import Literal

from pydantic import BaseModel

from playprobe.core.errors import TargetError
from playprobe.core.geometry import Box
from playprobe.core.world import Blueprint, HasCodeCoverage, HasTruth
from playprobe.run.play import Job
from playprobe.session.coverage import measure_code, measure_play
from playprobe.session.exploration import Exploration
from playprobe.session.measures import Cost, Ended
from playprobe.session.session import Session

_GROWTH_BETWEEN_COUNTS = 1.02


class Curve(BaseModel):
    rises: list[tuple[int, int]] = []
    """Pairs of steps and the count that they reached."""
    total: int | None = None

    @property
    def final(self) -> int:
        return self.rises[-1][1] if self.rises else 0

    def steps_to(self, count: float) -> int | None:
        return next((steps for steps, reached in self.rises if reached >= count), None)


class Scores(BaseModel):
    ended: Ended
    cost: Cost
    curves: dict[str, Curve]
    findings: list[str]
    """The ids of the faults that it met."""


class Sample(Scores):
    format: Literal[1] = 1
    visits: list[tuple[int, int, int]]
    """The x and z of each square metre that was entered, and the steps spent there."""
    walls: list[Box]


def take_sample(make_job: Callable[[], Job]) -> Sample:
    job = make_job()
    with closing(job.setup.open(raw=True)) as world:
        run = job.start(world)
        meter, started = _Meter(run), monotonic()
        run.run(job.budget, lambda progress: None, until=meter.note)
        if run.ended in (Ended.INTERRUPTED, Ended.CRASHED):
            raise TargetError(" ".join(run.doubts))
        cost = run.session.cost.taking(monotonic() - started)
        meter.read_blueprint()
        meter.count()
    return Sample(
        ended=run.ended,
        cost=cost,
        curves=meter.curves,
        findings=sorted(run.candidates),
        visits=[(*cell, steps) for cell, steps in meter.visits.items()],
        walls=list(meter.blueprint.walls),
    )


class _Meter:
    def __init__(self, run: Exploration) -> None:
        self.curves: dict[str, Curve] = {}
        self.visits: Counter[tuple[int, int]] = Counter()
        self.blueprint = Blueprint()
        self._run = run
        self._due = 0.0

    def note(self, session: Session) -> bool:
        for view in session.views.values():
            self.visits[round(view.position[0]), round(view.position[2])] += 1
        if not session.steps:
            self.read_blueprint()
        if session.steps >= self._due:
            self._due = session.steps * _GROWTH_BETWEEN_COUNTS + 1
            self.count()
        return False

    def read_blueprint(self) -> None:
        session = self._run.session
        if not session.broken and isinstance(session.world, HasTruth):
            self.blueprint = session.world.blueprint()

    def count(self) -> None:
        run, world = self._run, self._run.session.world
        coverage = measure_play(run.facts, self.blueprint, run.agent.links(), decisive=False)
        if not run.session.broken and isinstance(world, HasCodeCoverage):
            coverage |= measure_code(world.code_coverage())
        counts = {name: (each.covered, each.total) for name, each in coverage.items()}
        for name, (count, total) in (counts | {"findings": (len(run.candidates), None)}).items():
            curve = self.curves.setdefault(name, Curve())
            curve.total = total
            if count != curve.final:
                curve.rises.append((run.session.steps, count))
