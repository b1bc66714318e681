"""The speed and memory of the whole loop, and how long the demo takes.

`playprobe test` runs on RandomLarge as its own process, with its trace. Steps a second are those of
exploring, as result.json gives them; memory is the peak of the whole process, report included. The
real game gives 8 steps a second. Each figure is the median of five runs.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LEVEL = Path(__file__).parents[2] / "shared" / "levels" / "rlbt" / "RandomLarge.csv"
RUNS = 5


def run(*arguments: object) -> tuple[float, dict[str, float]]:
    """The seconds that a command takes, and the cost in its result."""
    with tempfile.TemporaryDirectory() as out:
        started = time.perf_counter()
        command = [sys.executable, "-m", "playprobe", *map(str, arguments), "--out", out]
        subprocess.run(command, capture_output=True, check=True)
        seconds = time.perf_counter() - started
        return seconds, json.loads(Path(out, "result.json").read_text())["cost"]


if __name__ == "__main__":
    print(f"demo: {statistics.median(run('demo')[0] for _ in range(RUNS)):.1f} s (target under 15)")
    if not LEVEL.exists():
        sys.exit(f"The rest needs {LEVEL}.")
    costs = [run("test", LEVEL)[1] for _ in range(RUNS)]
    speed = statistics.median(cost["steps"] / cost["wall_seconds"] for cost in costs)
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000
    print(f"RandomLarge: {speed:,.0f} steps/s (target 5,000), {speed / 8:,.0f} times the game's")
    print(f"RandomLarge: {megabytes:.0f} MB (target under 500)")
