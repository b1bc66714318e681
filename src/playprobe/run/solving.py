"""A run towards a goal: the search, and a short plan that meets the goal from a fresh start."""

from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from playprobe.agents.replayer import Replayer
from playprobe.agents.solvers.agent import Solver
from playprobe.agents.solvers.problem import Outcome
from playprobe.core.errors import InputError
from playprobe.core.world import HasTruth, World
from playprobe.findings.goal_plans import GoalPlans
from playprobe.run.folder import Folder
from playprobe.run.play import Job, play_in
from playprobe.run.result import Result
from playprobe.session.exploration import Progress, Watcher
from playprobe.session.measures import Ended
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.skills.conditions import Condition
from playprobe.skills.memory import Memory
from playprobe.skills.plan import Call, LookAt, Use, rounded


def solve(job: Job, folder: Folder, watcher: Watcher) -> Result:
    assert job.goal
    setup, goal = job.setup, job.goal
    with closing(setup.open()) as world:
        refuse_misspelt(goal, world, setup)
        agent = job.make_agent(world.traits)
        assert isinstance(agent, Solver)
        until = partial(_holds_unseen, goal, agent.player.memory)
        job = replace(job, make_agent=lambda _: agent, until=until)
        result = play_in(world, job, folder, watcher)
        result.goal, memory = goal.text, agent.player.memory
        if result.ended is Ended.GOAL or agent.solution == (Outcome.MET, ""):
            watcher(Progress("Shortening the plan", 0, 1, len(result.findings)))
            result.outcome, result.ended = Outcome.MET, Ended.GOAL
            _add_plan(result, job, goal, world, agent)
            return result
    spent = f"The budget was spent. {goal.last_seen(memory)}"
    result.outcome, result.reason = agent.solution or (Outcome.BUDGET, spent)
    return result


def _holds_unseen(goal: Condition, memory: Memory, session: Session) -> bool:
    """Ground truth judges a goal about what no player can see, such as an object's `userData`."""
    truth = [session.entities[name] for name in goal.entities if name in session.entities]
    hidden = (
        (entity.id, name)
        for entity in truth
        if entity.id in memory.seen
        for name in entity.properties.keys() - memory.seen[entity.id].properties.keys()
    )
    return not set(goal.properties).isdisjoint(hidden) and bool(goal.would_hold(truth, session.now))


def refuse_misspelt(goal: Condition, world: World, setup: Setup) -> None:
    """Only a world that knows its wiring knows at the start which entities there will be."""
    if isinstance(world, HasTruth):
        Session(world, setup).reset()
        if set(goal.entities) & set(world.traits.agents):
            return
        if world.blueprint().links is not None and (problem := goal.misspelling(world.truth())):
            raise InputError(f"'{goal.text}': {problem}")


def _add_plan(result: Result, job: Job, goal: Condition, world: World, agent: Solver) -> None:
    memory = agent.player.memory
    looks = [
        LookAt(entity=name, near=rounded(memory.seen[name].box.centre))
        for name in goal.entities
        if name in memory.seen
    ]

    def is_met(session: Session, replayer: Replayer, plan: list[Call]) -> bool:
        seen, is_at_the_end = replayer.player.memory, replayer.done >= len(plan) - 1
        is_due = bool(session.actions) and is_at_the_end
        return is_due and (goal.holds(seen) or _holds_unseen(goal, seen, session))

    plans = GoalPlans(world, job.setup, is_met, job.shrink_seconds)
    played = list(agent.plan)
    pressed = [call for call in played if isinstance(call, Use)]
    with suppress(TimeoutError, KeyboardInterrupt):
        if plans.works([*pressed, *looks]) or plans.works([*played, *looks]):
            plans.cut()
    result.plan = played if plans.best is None else plans.best
    if plans.best is None:
        result.notes.append("The plan is what the agent did. No replay has confirmed it.")
