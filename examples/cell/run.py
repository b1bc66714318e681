"""Run the cell under `playprobe watch`, as one ULISES test for each fault and seed."""

import argparse
import re
import subprocess
import sys
from contextlib import suppress
from itertools import product
from pathlib import Path
from threading import Thread

from cell import Cell
from faults import Fault
from publishing import publish

from playprobe import WatchedTest

RULES = Path(__file__).with_name("rules.toml")


def run_test(url: str, fault: Fault, seed: int) -> None:
    """Raises `AssertionError` unless every rule applied and held."""
    with WatchedTest("disassembly", mqtt=url, test_id=f"{fault}-{seed}"):
        publish(Cell(seed, fault).cycle(), url)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fault", nargs="+", type=Fault, choices=Fault, default=[Fault.NONE])
    parser.add_argument("--seeds", type=int, default=1, metavar="N", help="seeds 0 to N - 1")
    parser.add_argument("--mqtt", metavar="HOST:PORT", help="default: an embedded broker")
    parser.add_argument("--out", default="playprobe-out", metavar="DIR")
    args = parser.parse_args()
    tests = list(product(args.fault, range(args.seeds)))
    broker = ["--mqtt", args.mqtt] if args.mqtt else ["--embedded-broker", "--mqtt", "127.0.0.1:0"]
    command = [sys.executable, "-m", "playprobe", "watch", str(RULES), *broker]
    command += ["--tests", str(len(tests)), "--out", args.out]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
        assert watch.stdout
        try:
            if ready := re.search(r"mqtt://\S+\d", watch.stdout.readline()):
                echo = Thread(target=sys.stdout.writelines, args=[watch.stdout])
                echo.start()
                for fault, seed in tests:
                    with suppress(AssertionError):  # The watch prints and records each failure.
                        run_test(ready[0], fault, seed)
                echo.join()
            return watch.wait()
        finally:
            watch.terminate()


if __name__ == "__main__":
    sys.exit(main())
