"""How much two workers get done beside one, on a machine that does nothing else.

Throughput is the steps of a whole `play` over its wall time, with starting the worker, merging the
traces and writing the report. Each pair of runs has the same budget, and the ratio is the median
over the seeds. Then `scriptless` and `auto` each play until nothing is left to do.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import playprobe

LEVELS = Path(__file__).parents[2] / "shared" / "levels"
LARGE = LEVELS / "rlbt" / "RandomLarge.csv"
ENDLESS = {"episodes": 1000}
RUNS = {
    "scriptless on RandomLarge": (LARGE, "scriptless", ENDLESS, 100_000),
    "scriptless to the end, on R4_2_2": (
        LEVELS / "gymsolver" / "BM2021_diff3_R4_2_2.csv",
        "scriptless",
        ENDLESS,
        None,
    ),
    "auto to the end, on RandomLarge": (LARGE, "auto", {}, None),
}


def timed(target, agent, options, steps, **rest) -> tuple[int, float]:
    with tempfile.TemporaryDirectory() as out:
        started = time.monotonic()
        result = playprobe.play(target, agent=agent, options=options, steps=steps, out=out, **rest)
        return result.cost.steps, time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=10)
    seeds = parser.parse_args().seeds
    for index, (name, run) in enumerate(RUNS.items()):
        pairs = [
            [timed(*run, seed=seed, workers=workers) for workers in (1, 2)]
            for seed in range(min(seeds, 2) if index else seeds)
        ]
        gains = [(two / taken) / (one / took) for (one, took), (two, taken) in pairs]
        times = [taken / took for (_, took), (_, taken) in pairs]
        print(
            f"{name}: {statistics.median(gains):.2f} times the throughput (target 1.6),",
            f"from {min(gains):.2f} to {max(gains):.2f};",
            f"{statistics.median(times):.2f} of the time",
            flush=True,
        )


if __name__ == "__main__":
    main()
