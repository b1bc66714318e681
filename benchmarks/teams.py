"""The world time that two `auto` agents need on RandomLarge-2Agents, over that of one.

Both play 10 seeds until nothing is left to do. The first ratio is of the whole runs. The second is
of the times at which each first had the entity states that the lone agent ends with.
"""

import math
import statistics
import tempfile
from pathlib import Path

import playprobe

(LEVEL,) = (Path(__file__).parents[2] / "shared" / "levels").glob("*/RandomLarge-2Agents.csv")


def show(what: str, ratios: list[float]) -> None:
    spread = f"from {min(ratios):.2f} to {max(ratios):.2f}"
    print(f"{what}: {statistics.median(ratios):.2f} (target 0.7), {spread}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as out:
        runs = playprobe.compare([LEVEL], ["auto", "auto,agents=2"], out=out, workers=1).runs
    alone, together = ([r for r in runs if (r.agent == "auto") == is_one] for is_one in (1, 0))
    pairs = [*zip(alone, together, strict=True)]
    show("to the end", [two.cost.world_seconds / one.cost.world_seconds for one, two in pairs])
    curves = [(one.curves["entity_states"], two.curves["entity_states"]) for one, two in pairs]
    ratios = [
        (two.steps_to(one.final) or math.inf) / one.steps_to(one.final) for one, two in curves
    ]
    show("to the lone agent's coverage", ratios)
    for name, own in ("one", alone), ("two", together):
        finals = {m: [run.curves[m].final for run in own] for m in ("entity_states", "links")}
        print(f"{name}: {finals}, steps {[run.cost.steps for run in own]}")
