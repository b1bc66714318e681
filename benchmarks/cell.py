"""The ULISES case study in full: each fault on 20 seeds, and an agent's search for an unsafe spot.

Tests: examples/cell/run.py publishes each run to a real Mosquitto, and `playprobe watch` judges it.
A sound run is right if every rule applied and passed, and a faulty one if exactly the rules that
the fault breaks have failed. The speed is simulated time over wall time, reports included.

Search: `auto` plays the worker under safety.toml, once for each seed, with and without the guard.
A find counts if its replay fails on the unguarded cell and passes on the sound one.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import playprobe
from tests.examples.cell_runs import BROKEN_RULES, SAFETY, WORLD, is_right, run_tests
from tests.mosquitto import Mosquitto


def tests(folder: Path, seeds: int) -> None:
    with Mosquitto(folder) as broker:
        started = time.monotonic()
        _, results = run_tests(folder, BROKEN_RULES, seeds, "--mqtt", broker.address)
        seconds = time.monotonic() - started
    for fault in BROKEN_RULES:
        right = sum(is_right(fault, results[fault, seed]) for seed in range(seeds))
        print(f"{fault:14} right on {right} of {seeds} seeds (target: all)")
    timelines = (result["timeline"] for result in results.values())
    simulated = sum(each["end_ns"] - each["start_ns"] for each in timelines) / 1e9
    print(f"{simulated:.0f} s simulated in {seconds:.0f} s: {simulated / seconds:.1f} x real time")


def search(folder: Path, seeds: int) -> None:
    found, steps, clean, margins = 0, [], 0, []
    for seed in range(seeds):
        arguments = {"out": folder, "rules": SAFETY, "seed": seed}
        result = playprobe.play(WORLD, options={"fault": "no_guard"}, **arguments)
        files = [folder / finding.replay for finding in result.findings if finding.kind == "rule"]
        found += bool(files) and all(
            (playprobe.replay(file).exit, playprobe.replay(file, options={"fault": "none"}).exit)
            == (1, 0)
            for file in files
        )
        steps.append(result.cost.steps)
        result = playprobe.play(WORLD, **arguments)
        clean += result.exit == 0 and not result.findings
        margins.append(result.rules[0].margin)
    median = statistics.median(steps)
    print(f"no_guard: found on {found} of {seeds} seeds (target: all); median {median:.0f} steps")
    print(f"sound: clean on {clean} of {seeds} seeds (target: all); margin {min(margins):.2f} m")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--only", choices=["tests", "search"])
    args = parser.parse_args()
    for part in (tests, search):
        if args.only in (None, part.__name__):
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch), args.seeds)
