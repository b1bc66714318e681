"""`playprobe learn` on the robot cell: false alarms on other good runs, and faults caught.

Rules are learned from ten good runs. Targets: they pass 20 other good runs, and catch at least four
of the five faults. A fault is tried on several seeds, and is caught if a rule fails on every one.
Each run's messages are stored as a watch would store them. `--first-seed` takes other runs.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "examples" / "cell")]

from cell import Cell  # noqa: E402
from faults import Fault  # noqa: E402
from publishing import messages  # noqa: E402

from playprobe.core.event import Event  # noqa: E402
from playprobe.formats.recordings import open_recording  # noqa: E402
from playprobe.formats.trace import TraceWriter  # noqa: E402
from playprobe.mining import learn_rules  # noqa: E402
from playprobe.oracle import parse_rules  # noqa: E402
from playprobe.run.judging.recording import judge_recording  # noqa: E402
from tests.examples.cell_runs import BROKEN_RULES  # noqa: E402


def recorded(folder: Path, fault: str, seed: int):
    if not (path := folder / f"{fault}-{seed}.mcap").exists():
        with TraceWriter(path) as trace:
            for number, message in enumerate(messages(Cell(seed, Fault(fault)).cycle())):
                trace.write(Event(number * 10**6, *message))
    return open_recording(path)


def measure(folder: Path, first: int, runs: int, fault_seeds: int) -> None:
    learned = learn_rules([recorded(folder, "none", first + seed) for seed in range(runs)])
    (folder / "learned.toml").write_text(learned.text)
    rules = parse_rules(learned.text)
    print(f"{len(rules.rules)} rules in {len(learned.text.splitlines())} lines")
    for fault in BROKEN_RULES:
        seeds = range(first + runs, first + runs + (20 if fault == "none" else fault_seeds))
        results = [judge_recording(rules, recorded(folder, fault, seed), False) for seed in seeds]
        right = sum(result.exit == (fault != "none") for result in results)
        failed = Counter(r.name for each in results for r in each.rules if r.verdict == "failed")
        print(f"{fault:14} {'pass' if fault == 'none' else 'fail'} {right} of {len(seeds)}")
        for name, count in failed.most_common(2):
            print(f"{'':14}   {count} x {name}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first-seed", type=int, default=500)
    parser.add_argument("--runs", type=int, default=10, help="how many to learn from")
    parser.add_argument("--fault-seeds", type=int, default=4)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the runs and the rules")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(args.keep or Path(scratch), args.first_seed, args.runs, args.fault_seeds)
