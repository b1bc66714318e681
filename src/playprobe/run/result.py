"""The content of `result.json`. A key that does not apply to a command is left out."""

from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel

from playprobe.core.errors import Exit
from playprobe.run.result_parts import Judging, Play, Question, Statuses, Suite
from playprobe.session.measures import Cost, Coverage, Ended

_WORST_FIRST = Exit.FAILED, Exit.NO_ANSWER, Exit.PASSED


class Command(StrEnum):
    """What made a result. `watch` counts as `check`."""

    TEST = "test"
    SOLVE = "solve"
    RUN = "run"
    MUTATE = "mutate"
    GENERATE = "generate"
    VERIFY = "verify"
    CHECK = "check"
    COMPARE = "compare"


class _Summary(BaseModel):
    format: Literal[1] = 1
    target: str
    seed: int | None = None
    ended: Ended | None = None
    cost: Cost | None = None
    coverage: dict[str, Coverage] | None = None
    progress: list[tuple[float, int]] | None = None


# The keys of the last base come first.
class Result(Judging, Suite, Question, Play, _Summary):
    doubts: list[str] = []
    """Why a run that found nothing wrong is still no answer."""
    notes: list[str] = []

    def statuses(self) -> Statuses:
        for part in (Play, Question, Suite, Judging):
            yield from part.statuses(self)
        if self.doubts:
            yield Exit.NO_ANSWER

    @property
    def exit(self) -> Exit:
        """The worst of its parts. With nothing judged there is no answer."""
        return min(self.statuses(), key=_WORST_FIRST.index, default=Exit.NO_ANSWER)

    @property
    def command(self) -> Command:
        marks = {
            Command.VERIFY: self.formula,
            Command.MUTATE: self.mutants,
            Command.RUN: self.runs,
            Command.GENERATE: self.algorithm,
            Command.SOLVE: self.goal,
            Command.TEST: self.agent,
        }
        return next((name for name, mark in marks.items() if mark is not None), Command.CHECK)

    def as_json(self) -> dict[str, Any]:
        return {
            key: value for key, value in self.model_dump(mode="json").items() if value is not None
        }
