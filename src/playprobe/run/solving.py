"""A run towards a goal: the search, and a short plan that meets the goal from a fresh start."""

import time
from contextlib import closing, suppress
from dataclasses import dataclass

from playprobe.agents.replayer import Replayer
from playprobe.agents.solvers.agent import Solver
from playprobe.agents.solvers.task import Outcome, SolverOptions
from playprobe.core.errors import InputError
from playprobe.core.world import HasTruth, World
from playprobe.run.exploring import Budget, Progress, Watcher
from playprobe.run.folder import Folder
from playprobe.run.play import Job, play_in
from playprobe.run.result import Ended, Result
from playprobe.run.setup import Setup
from playprobe.run.shrink import shrink
from playprobe.run.stage import Stage
from playprobe.skills.conditions import Condition
from playprobe.skills.plan import Call, LookAt, Use, rounded


@dataclass(frozen=True)
class Quest:
    setup: Setup
    goal: Condition
    solver: str
    options: SolverOptions
    budget: Budget
    shrink_seconds: float


def solve(quest: Quest, folder: Folder, watcher: Watcher) -> Result:
    setup, goal = quest.setup, quest.goal
    with closing(setup.open()) as world:
        _refuse_misspelt(goal, world, setup)
        agent = Solver(world.traits, goal, quest.solver, setup.seed, quest.options)
        job = Job(
            setup,
            quest.solver,
            lambda _: agent,
            quest.budget,
            quest.shrink_seconds,
            "error",
            explores=False,
        )
        result = play_in(world, job, folder, watcher)
        result.goal, memory = goal.text, agent.player.memory
        if agent.solution and agent.solution.outcome is Outcome.MET:
            watcher(Progress("Shortening the plan", 0, 1, len(result.findings)))
            result.outcome, result.ended = Outcome.MET, Ended.GOAL
            _add_plan(result, quest, world, agent)
            return result
    spent = f"The budget was spent. {goal.last_seen(memory)}"
    result.outcome, result.reason = agent.solution or (Outcome.BUDGET, spent)
    return result


def _refuse_misspelt(goal: Condition, world: World, setup: Setup) -> None:
    """Only a world that knows its wiring knows at the start which entities there will be."""
    if isinstance(world, HasTruth):
        Stage(world, setup).reset()
        if set(goal.entities) & set(world.traits.agents):
            return
        if world.blueprint().links is not None and (problem := goal.misspelling(world.truth())):
            raise InputError(f"'{goal.text}': {problem}")


def _add_plan(result: Result, quest: Quest, world: World, agent: Solver) -> None:
    memory, deadline = agent.player.memory, time.monotonic() + quest.shrink_seconds
    looks = [
        LookAt(entity=name, near=rounded(memory.seen[name].box.centre))
        for name in quest.goal.entities
        if name in memory.seen
    ]
    best: list[Call] | None = None

    def works(plan: list[Call]) -> bool:
        nonlocal best
        stage = Stage(world, quest.setup)
        replayer = Replayer(stage.traits, plan, quest.setup.seed, pursues=False)
        met = False
        for _ in stage.drive(replayer):
            if time.monotonic() > deadline:
                raise TimeoutError
            if stage.actions and replayer.done >= len(plan) - 1:
                met = met or bool(quest.goal.holds(replayer.player.memory))
        best = plan if met else best
        return met

    played = list(agent.plan)
    pressed = [call for call in played if isinstance(call, Use)][: len(memory.causality.uses)]
    with suppress(TimeoutError, KeyboardInterrupt):
        if works([*pressed, *looks]) or works([*played, *looks]):
            shrink(best or [], works)
    result.plan = played if best is None else best
    if best is None:
        result.notes.append("The plan is what the agent did. No replay has confirmed it.")
