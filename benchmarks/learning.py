"""cMarlTest's and RLbT's comparisons, and `auto` against the best of their agents.

Each agent plays each of five two-agent levels on 10 seeds, at view distance 10, with the paper's
parameters for a level of that size. The levels stand in for the paper's, which are not published.
Coverage is that of entity states; p is of Wilcoxon's rank-sum test, and A is Vargha and Delaney's.

The paper's 50 episodes take one to two million steps on the medium and large levels, which is days
for all runs together. So each run is cut off at about a hundredth of that, most in their first
episode. `--scale 10` gives ten times the steps; `--levels` and `--seeds` run fewer.

On each seed the best learner is the one with the highest final coverage, and of equals the
quickest. The ratio is the steps that `auto` took to reach that coverage, over the learner's.
`team` is `auto` with both agents, as `cmarl` has.
"""

import argparse
import math
import statistics
import sys
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from playprobe.api.request import RunRequest
from playprobe.campaigns.comparing import Entry, compare
from playprobe.campaigns.comparing.comparison import Comparison, Run, by_target
from playprobe.campaigns.pools import open_pool
from playprobe.core.world import World
from playprobe.run.play import Job
from playprobe.worlds.lab import KIND, LabOptions

FOLDER = Path(__file__).parents[2] / "shared" / "levels"
LEVELS = {
    "samira_4room2Agents": "small",
    "level_medium_2agents": "medium",
    "RandomLarge-2Agents": "medium",
    "level_large_2agents": "large",
    "extreme_1424237637_2agents": "large",
}
PARAMETERS = {
    "small": {"actions": 80, "cycles": 70},
    "medium": {"actions": 150, "cycles": 100},
    "large": {"actions": 200, "cycles": 120},
}
STEPS = {"small": 3_000, "medium": 12_000, "large": 12_000}
LEARNERS = {
    "cmarl": ("cmarl", "curiosity"),
    "curiosity": ("curiosity", "curiosity"),
    "sparse": ("curiosity", "sparse"),
    "random": ("curiosity", "none"),
}
PAIRS = ("cmarl", "curiosity"), ("curiosity", "sparse"), ("curiosity", "random")
MEASURES = "entity_states", "links"
OURS = {"auto": 1, "team": 2}


@cache
def world_of(target: str, options: LabOptions) -> World:
    """One for all runs, since it remembers its views, which halves the cost of a step."""
    return KIND.open(target, options)


def job_of(level: str, agent: str, seed: int, scale: float) -> Job:
    size, (path,) = LEVELS[level], FOLDER.glob(f"*/{level}.csv")
    name, reward = LEARNERS.get(agent, ("auto", None))
    options = {"reward": reward, **PARAMETERS[size]} if reward else {}
    steps = round(STEPS[size] * scale)
    request = RunRequest(str(path), name, options, seed=seed, steps=steps, seconds=math.inf)
    job = replace(request, agents=OURS.get(agent, 1)).job()
    return replace(job, setup=replace(job.setup, kind=replace(KIND, open=world_of)))


def run_all(level: str, scale: float, seeds: int, workers: int) -> Comparison:
    with TemporaryDirectory() as folder:
        entries = [
            Entry(level, a, s, partial(job_of, level, a, s, scale), Path(folder, f"{a}{s}.json"))
            for a, s in product([*LEARNERS, *OURS], range(seeds))
        ]
        comparison, _ = compare(entries, partial(open_pool, workers, None), lambda progress: None)
    if comparison.doubts:
        sys.exit(" ".join(comparison.doubts))
    return comparison


def ratio(auto: Run, learners: list[Run]) -> float:
    curves = [run.curves["entity_states"] for run in learners]
    best = max(curve.final for curve in curves)
    theirs = min(curve.steps_to(best) for curve in curves if curve.final == best)
    ours = auto.curves["entity_states"].steps_to(best)
    return math.inf if ours is None else ours / theirs


def show(level: str, comparison: Comparison) -> None:
    runs = by_target(comparison.runs)[level]
    contrasts = {(each.measure, each.agents): each for each in comparison.contrasts}
    print(f"{level} ({LEVELS[level]}), {runs['random'][0].cost.steps:,} steps")
    for measure in MEASURES:
        medians = (
            f"{agent} {statistics.median(run.value(measure) for run in own):g}"
            for agent, own in runs.items()
        )
        print(f"  {measure} of {runs['auto'][0].curves[measure].total}: {', '.join(medians)}")
        for pair in PAIRS:
            each = contrasts[measure, pair]
            print(f"    {' against '.join(pair)}: p {each.p:.2g}, A {each.a12:.2f}")
    for ours in OURS if LEVELS[level] != "small" else ():
        ratios = [ratio(run, [runs[each][run.seed] for each in LEARNERS]) for run in runs[ours]]
        listed = ", ".join(f"{each:.2f}" for each in sorted(ratios))
        print(f"  {ours}'s steps over the best learner's: {statistics.median(ratios):.2f}", end="")
        print(f" (target 0.1), from {listed}")
    sys.stdout.flush()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--levels", nargs="+", choices=LEVELS, default=list(LEVELS))
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    if not FOLDER.is_dir():
        sys.exit(f"This needs the published levels in {FOLDER}.")
    for level in arguments.levels:
        show(level, run_all(level, arguments.scale, arguments.seeds, arguments.workers))
