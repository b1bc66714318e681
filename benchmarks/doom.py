"""How many sectors `auto` and `random` visit in the same steps, with monsters off.

Each plays maps 11 to 15 of Freedoom 2 once, with seed 0. The agent was developed on the first ten,
and one fault was mended on map 15. Any finding is a false alarm until shown otherwise.
Name maps as arguments, such as freedoom1/e1m1, to play those instead.
"""

import math
import sys
import tempfile

import playprobe
from playprobe.run.result import Result

MAPS = [f"freedoom2/map{number:02}" for number in range(11, 16)]
STEPS = 4000
TARGET = 3


def play(name: str, agent: str) -> Result:
    with tempfile.TemporaryDirectory() as out:
        return playprobe.play(f"doom:{name}", out=out, agent=agent, steps=STEPS, seconds=math.inf)


def main(names: list[str]) -> None:
    totals = {"auto": 0, "random": 0}
    for name in names:
        sectors = {}
        for agent in totals:
            result = play(name, agent)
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
    main(sys.argv[1:] or MAPS)
