"""How fast and how short each algorithm's suite for transition coverage is.

    python benchmarks/generation.py [--seconds 300] [--seeds 1] [--algorithms mosa nsga2 ...]

Times are CPU seconds of generating, from a loaded model to a measured suite. `plan` is charged its
whole run, with proofs and shortening. Each other algorithm gets `--seconds` of wall time, by
default EvoMBT's 300, and is charged only the time at which it first had its final coverage. Its row
is the median over the seeds. Every test is replayed on the model before it counts.

Then `plan` runs on other seeds of the largest presets, and on GraphWalker's SuperLarge.json.
"""

import argparse
import statistics
from pathlib import Path
from time import process_time
from typing import NamedTuple

from playprobe.api.models import open_model
from playprobe.models.generation import generate
from playprobe.models.generation.job import Budget

SHARED = Path(__file__).parents[2] / "shared"
MODELS = {
    "large": "evombt:large",
    "RL_mbt_random_large": SHARED / "levels" / "rlbt" / "RL_mbt_random_large.csv",
    "extreme": "evombt:extreme",
}
OTHER_SEEDS = {"large": 20, "extreme": 20, "impossible": 3}


class Run(NamedTuple):
    covered: float
    infeasible: float
    undecided: float
    tests: float
    steps: float
    seconds: float

    def __str__(self) -> str:
        return (
            f"{self.covered:g} covered, {self.infeasible:g} infeasible, {self.undecided:g} "
            f"undecided; {self.tests:g} tests of {self.steps:g} steps; {self.seconds:.3f} s"
        )


def run(source: str | Path, algorithm: str = "plan", seconds: float = 60, seed: int = 0) -> Run:
    machine = open_model(source)
    times = [process_time()]
    made = generate(
        machine,
        algorithm=algorithm,
        seed=seed,
        budget=Budget(seconds),
        on_progress=lambda *_: times.append(process_time()),
    )
    end = process_time() if algorithm == "plan" else times[-1]
    for test in made.tests:
        machine.follow(step.id for step in test)
    covered, infeasible, undecided = map(len, made.measures["transitions"])
    steps = sum(map(len, made.tests))
    return Run(covered, infeasible, undecided, len(made.tests), steps, end - times[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--algorithms", nargs="*", default=["mosa"])
    asked = parser.parse_args()
    for name, source in MODELS.items():
        print(f"{name}\n  {'plan':<13}{(ours := run(source))}", flush=True)
        for algorithm in asked.algorithms:
            runs = [run(source, algorithm, asked.seconds, seed) for seed in range(asked.seeds)]
            theirs = Run(*map(statistics.median, zip(*runs, strict=True)))
            ratios = (
                f"{theirs.seconds / ours.seconds:,.0f} times plan's time, "
                f"{theirs.steps / ours.steps:.1f} times its steps"
            )
            print(f"  {algorithm:<13}{theirs}; {ratios}", flush=True)
    for preset, seeds in OTHER_SEEDS.items():
        runs = [run(f"evombt:{preset}:{seed}") for seed in range(1, seeds + 1)]
        seconds = [each.seconds for each in runs]
        print(
            f"{preset}, {len(runs)} other seeds: {sum(not each.undecided for each in runs)} fully "
            f"decided, {sum(each.undecided for each in runs):g} transitions undecided in all; "
            f"median {statistics.median(seconds):.2f} s, at most {max(seconds):.2f} s",
            flush=True,
        )
    print(f"SuperLarge.json: {run(SHARED / 'graphwalker' / 'SuperLarge.json')}")


if __name__ == "__main__":
    main()
