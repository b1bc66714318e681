"""How many different routes `diverse` and `qd-rl` find past the guards of the example sites.

`diverse` gets 2 minutes on the plant for 10 routes, on 10 seeds, and `qd-rl` 20 minutes in the maze
for 3, on 3 seeds. Each runs on one core, and stops when it has them. A route counts if its finding
replays to the target unseen. Name a search as an argument to run only that one.
"""

import sys
import tempfile
from pathlib import Path

import playprobe

SITES = Path(__file__).parents[1] / "examples" / "sites"
TRIALS = [
    ("diverse", "plant", 10, 120, range(10)),
    ("diverse", "maze", 3, 1200, range(3)),
    ("qd-rl", "maze", 3, 1200, range(3)),
]


def trial(search: str, site: str, routes: int, seconds: int, seed: int) -> str:
    with tempfile.TemporaryDirectory() as out:
        target, options = SITES / f"{site}.site.toml", {"routes": routes}
        result = playprobe.play(
            target, out=out, agent=search, seed=seed, seconds=seconds, options=options
        )
        exits = [playprobe.replay(Path(out, each.replay)).exit for each in result.findings]
    cost = f"{result.cost.steps:,} steps and {result.cost.wall_seconds:.1f} s"
    return f"{exits.count(playprobe.Exit.FAILED)} of {routes} routes in {cost}"


if __name__ == "__main__":
    for search, site, routes, seconds, seeds in TRIALS:
        for seed in seeds if search in (sys.argv[1:] or [search]) else ():
            told = trial(search, site, routes, seconds, seed)
            print(f"{search}, {site}, seed {seed}: {told}", flush=True)
