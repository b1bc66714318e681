"""Run the cell under `playprobe watch`, as one ULISES test for each fault and seed."""

import argparse
import re
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import product
from pathlib import Path

from cell import Cell
from faults import Fault
from publishing import publish

from playprobe import Exit, TargetError, WatchedTest

RULES = Path(__file__).with_name("rules.toml")


def run_test(url: str, fault: Fault, seed: int) -> None:
    """Raises `AssertionError` unless every rule applied and held."""
    with WatchedTest("disassembly", mqtt=url, test_id=f"{fault}-{seed}"):
        publish(Cell(seed, fault).cycle(), url)


def run_tests(tests: Sequence[tuple[Fault, int]], flags: Sequence[str]) -> int:
    """Start a watch with these flags for the tests, and return its exit status."""
    command = [sys.executable, "-m", "playprobe", "watch", str(RULES), f"--tests={len(tests)}"]
    watch = subprocess.Popen([*command, *flags], stdout=subprocess.PIPE, text=True)
    with watch, ThreadPoolExecutor() as background:
        assert watch.stdout
        try:
            if ready := re.search(r"mqtt://\S+\d", watch.stdout.readline()):
                background.submit(sys.stdout.writelines, watch.stdout)
                for fault, seed in tests:
                    with suppress(AssertionError):  # The watch prints and records each failure.
                        run_test(ready[0], fault, seed)
            return watch.wait()
        finally:
            watch.terminate()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fault", nargs="+", choices=[*map(str, Fault)], default=["none"])
    parser.add_argument("--seeds", type=int, default=1, metavar="N", help="seeds 0 to N - 1")
    parser.add_argument("--mqtt", metavar="HOST:PORT", help="default: an embedded broker")
    parser.add_argument("--out", default="playprobe-out", metavar="DIR")
    args = parser.parse_args()
    if args.seeds < 1:
        parser.error("--seeds must be 1 or more")
    tests = list(product(map(Fault, args.fault), range(args.seeds)))
    broker = ["--mqtt", args.mqtt] if args.mqtt else ["--embedded-broker", "--mqtt", "127.0.0.1:0"]
    try:
        return run_tests(tests, [*broker, "--out", args.out])
    except (TargetError, OSError, RuntimeError, KeyboardInterrupt) as error:
        print(f"Stopped: {str(error) or 'interrupted'}", file=sys.stderr)
        return Exit.NO_ANSWER


if __name__ == "__main__":
    sys.exit(main())
