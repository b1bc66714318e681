"""How many of a published level's links the default agent confirms, from observations alone.

Each level is played once with seed 0 and five minutes, and its findings are not shrunk. `decidable`
is the most that any player could confirm: tests/decidable.py searches the ground truth for every
state that a player can get into, up to 100,000 of them. `likely` are links that the agent names
apart, as unconfirmed.
Name levels as arguments to play only those.
"""

import sys
import tempfile
from pathlib import Path

import playprobe
from playprobe.formats.level import read_level

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from tests.decidable import search_all_states  # noqa: E402

LEVELS = ROOT.parent / "shared" / "levels"
TARGETS = {
    "gymsolver/BM2021*.csv": 1.0,
    "iv4xrdemo/buttons_doors_1.csv": 1.0,
    "rlbt/samira_4room.csv": 1.0,
    "iv4xrdemo/samira_8room.csv": 1.0,
    "rlbt/RandomLarge.csv": 1.0,
    "gymsolver/durk_1.csv": 0.9,
    "gymsolver/sanctuary_1.csv": 0.9,
    "rlbt/extreme_1424237637.csv": 0.9,
}


def measure(path: Path, target: float) -> None:
    with tempfile.TemporaryDirectory() as out:
        result = playprobe.play(path, out=out, seconds=300, shrink_seconds=0.01)
    level = read_level(path)
    truth = search_all_states(level, limit=100_000)
    wired, links, used = (
        set(level.links),
        result.coverage["links"],
        result.coverage["interactables"],
    )
    share = links.covered / links.total
    print(
        f"{path.stem:24} {links.covered:3} of {links.total:3} = {share:4.0%} (target {target:.0%}),"
        f" {len(set(result.links) - wired)} false;"
        f" decidable {len(truth.links)}{'' if truth.complete else ' or more'};"
        f" likely {len(wired.intersection(result.likely_links))} of {len(result.likely_links)};"
        f" {used.covered} of {used.total} buttons; {result.cost.steps:,} steps,"
        f" {result.cost.wall_seconds:.1f} s, {result.ended}",
        flush=True,
    )


if __name__ == "__main__":
    if not LEVELS.is_dir():
        sys.exit(f"This needs the published levels in {LEVELS}.")
    for pattern, target in TARGETS.items():
        for path in sorted(LEVELS.glob(pattern)):
            if not sys.argv[1:] or path.stem in sys.argv[1:]:
                measure(path, target)
