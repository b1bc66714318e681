"""The player that a test holds. Each call returns once it is done, or fails the test."""

from playprobe import goals
from playprobe.core.geometry import Point
from playprobe.run.scripts.team import Team
from playprobe.skills.goals.actor import Recollection
from playprobe.skills.goals.attempt import Goal

__tracebackhide__ = True


class ScriptedPlayer:
    def __init__(self, team: Team, name: str) -> None:
        self.id = name
        self.memory: Recollection = team.actors[name].recollection
        self._team = team

    def __repr__(self) -> str:
        return f"<player {self.id}>"

    def achieve(self, goal: Goal | str, *, solver: str = "auto", budget: int | None = None) -> None:
        """Meet a goal, or leave it to a solver to make a condition hold."""
        self.start(goal, solver=solver, budget=budget)
        self.finish()

    def start(self, goal: Goal | str, *, solver: str = "auto", budget: int | None = None) -> None:
        """Set out for a goal, and work on it in the steps that other players take."""
        wanted = goal if isinstance(goal, Goal) else goals.achieve(goal, solver=solver)
        self._team.start(self.id, wanted if budget is None else wanted.budget(budget))

    def finish(self) -> None:
        """Wait until the goal that was started is met."""
        self._team.finish(self.id)

    def expect(self, condition: str, *, within: float | None = None) -> None:
        self.achieve(goals.expect(condition, within=within))

    def use(self, entity: str, *, near: Point | None = None, patience: float = 0.0) -> None:
        self.achieve(goals.use(entity, near=near, patience=patience))

    def look_at(self, entity: str, *, near: Point | None = None) -> None:
        self.achieve(goals.look_at(entity, near=near))

    def go_to(self, position: Point | str) -> None:
        self.achieve(goals.go_to(position))

    def wait(self, seconds: float) -> None:
        self.achieve(goals.wait(seconds))
