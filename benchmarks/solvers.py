"""The steps that each solver needs to open a door, at view distance 4.

The ten pairs of level and door are those of SA2's published experiment. `auto` runs on 10 seeds and
is told nothing. `sa2` runs with each of its three policies, with and without being told where the
door is, and each level counts its best run; the random policy gets 10 seeds and counts its mean.
Then `auto` alone gets the doors that the published agents found hardest.
"""

import statistics
import sys
from functools import cache
from pathlib import Path

from playprobe.agents.solvers.agent import Solver
from playprobe.agents.solvers.problem import Outcome, SolverOptions
from playprobe.core.world import World
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.skills.conditions import Condition
from playprobe.worlds.lab import KIND, LabOptions

LEVELS = Path(__file__).parents[2] / "shared" / "levels"
PAIRS = {
    "BM2021_diff1_R3_1_1_H": "door3",
    "BM2021_diff1_R4_1_1": "door6",
    "BM2021_diff1_R4_1_1_M": "door5",
    "BM2021_diff2_R5_2_2_M": "door4",
    "BM2021_diff2_R7_2_2": "door6",
    "BM2021_diff3_R4_2_2": "door6",
    "BM2021_diff3_R4_2_2_M": "door3",
    "BM2021_diff3_R7_3_3": "door6",
    "sanctuary_1": "doorEntrance",
    "durk_1": "doorKey4",
}
HARD = {
    "buttons_doors_1": ["door3"],
    "FBK_largerandom_R9_cleaned": [f"door{n}" for n in (17, 12, 5, 39, 2, 33, 16, 30, 15, 9)],
}
SEEDS = range(10)
MOST_STEPS = 100_000
OPTIONS = LabOptions(view_distance=4)


@cache
def world_of(level: str) -> World:
    return KIND.open(str(max(LEVELS.glob(f"*/{level}.csv"), key=_is_original)), OPTIONS)


def _is_original(path: Path) -> bool:
    return path.parent.name in ("gymsolver", "iv4xrdemo")


def steps(level: str, door: str, solver: str, seed: int = 0, **options: object) -> float:
    """Infinite if the door is not opened."""
    world = world_of(level)
    session = Session(world, Setup(level, KIND, OPTIONS, seed))
    goal = Condition(f"{door}.open")
    agent = Solver(world.traits, goal, solver, seed, SolverOptions(**options))
    for _ in session.drive(agent):
        if session.steps > MOST_STEPS:
            break
    met = agent.solution and agent.solution.outcome is Outcome.MET
    return session.steps if met and session.entities[door].properties["open"] else float("inf")


def best_of_sa2(level: str, door: str) -> float:
    where = next(entity.box.centre for entity in world_of(level).truth() if entity.id == door)
    seeds = {"nearest_to_agent": [0], "nearest_to_target": [0], "random": SEEDS}
    return min(
        statistics.mean(steps(level, door, "sa2", seed, policy=policy, near=near) for seed in each)
        for policy, each in seeds.items()
        for near in (None, where)
    )


if __name__ == "__main__":
    if not LEVELS.is_dir():
        sys.exit(f"This needs the published levels in {LEVELS}.")
    ratios = []
    for level, door in PAIRS.items():
        auto = [steps(level, door, "auto", seed) for seed in SEEDS]
        sa2, solved = best_of_sa2(level, door), sum(each <= MOST_STEPS for each in auto)
        ratios.append(statistics.mean(auto) / sa2)
        print(
            f"{level:22} {door:13} auto {statistics.mean(auto):6.0f} ({solved} of {len(SEEDS)}),"
            f" sa2 {sa2:6.0f}, ratio {ratios[-1]:.2f}; sa1 {steps(level, door, 'sa1'):.0f},"
            f" random {steps(level, door, 'random'):.0f}",
            flush=True,
        )
    print(f"Geometric mean of the ratios: {statistics.geometric_mean(ratios):.2f} (target 0.6)")
    for level, doors in HARD.items():
        print(level, {door: steps(level, door, "auto") for door in doors})
