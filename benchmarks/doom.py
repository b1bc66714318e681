"""How many sectors `auto` and `random` visit in the same world time.

Each plays maps 11 to 15 of Freedoom 2 once, with seed 0. The agent was developed on the first ten,
and one fault was mended on map 15. Any finding is a false alarm until shown otherwise.
Name maps as arguments, such as freedoom1/e1m1, to play those instead. `--monsters` turns them on.
"""

import math
import sys
import tempfile

import playprobe
from playprobe.run.result import Result

MAPS = [f"freedoom2/map{number:02}" for number in range(11, 16)]
STEPS = 4000
STEP_SECONDS = 4 / 35
TARGET = 3


def play(name: str, agent: str, steps: int, monsters: bool) -> Result:
    with tempfile.TemporaryDirectory() as out:
        budget = {"steps": steps, "seconds": math.inf}
        options = {"monsters": monsters}
        return playprobe.play(f"doom:{name}", out=out, agent=agent, **budget, options=options)


def main(names: list[str], monsters: bool) -> None:
    totals = {"auto": 0, "random": 0}
    for name in names:
        sectors, steps = {}, STEPS
        for agent in totals:
            result = play(name, agent, steps, monsters)
            # A hold is one step however long it lasts, and `random` holds nothing.
            steps = max(STEPS, round(result.cost.world_seconds / STEP_SECONDS))
            coverage = result.coverage
            sectors[agent] = coverage["sectors"].covered
            totals[agent] += sectors[agent]
            measures = (key for key in ("sectors", "items", "exit") if key in coverage)
            print(
                f"{name} {agent:6} {result.cost.steps:5} steps;",
                *(f"{key} {coverage[key].covered} of {coverage[key].total};" for key in measures),
                f"{len(result.findings)} findings",
                flush=True,
            )
        print(f"{name} {sectors['auto'] / sectors['random']:.1f} times")
    print(f"In all {totals['auto'] / totals['random']:.1f} times (target {TARGET}): {totals}")


if __name__ == "__main__":
    named = [each for each in sys.argv[1:] if each != "--monsters"]
    main(named or MAPS, "--monsters" in sys.argv)
