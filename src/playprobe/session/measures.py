"""How a run ended, what it cost and what it covered."""

from enum import StrEnum

from pydantic import BaseModel


class Ended(StrEnum):
    SATURATED = "saturated"
    GOAL = "goal"
    BUDGET = "budget"
    INTERRUPTED = "interrupted"
    CRASHED = "crashed"


class Cost(BaseModel):
    steps: int = 0
    interactions: int = 0
    world_seconds: float = 0.0
    wall_seconds: float = 0.0

    def taking(self, seconds: float) -> "Cost":
        return self.model_copy(update={"wall_seconds": round(seconds, 3)})


class Coverage(BaseModel):
    covered: int
    total: int | None
    unreachable: list[str] = []
    undecided: list[str] = []
