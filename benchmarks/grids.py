"""The seeded bugs that an action grid finds, beside as many random pairs and a team of `auto`.

Each plays 20 maps of 20 blocks, with up to 15 bugs and the pack `blocks` as judge. The map's number
is also the agent's seed. A bug counts as found if a finding names its block, since no block has
two. Any other finding is false. `auto` gets 2,500 steps, and nothing is shrunk.
p is of Wilcoxon's signed-rank test on the two-player bugs of each map.
"""

import tempfile
from collections import Counter

from scipy.stats import wilcoxon

import playprobe
from playprobe.worlds.blocks import BlocksOptions
from playprobe.worlds.blocks.generator import generate

MAPS = range(20)
PLAYERS = {
    "grid": {"agent": "grid"},
    "random pairs": {"agent": "grid", "options": {"sequences": "random"}},
    "the paper's grid": {"agent": "grid", "options": {"sequences": "paper"}},
    "auto": {"agents": 2, "steps": 2500},
}


def kinds_by_block(seed: int) -> dict[str, str]:
    bugs = generate(seed, BlocksOptions()).bugs
    return {"block_{}_{}".format(*bug.stroke.cell): bug.kind for bug in bugs}


def found(seed: int, player: dict) -> Counter[str]:
    with tempfile.TemporaryDirectory() as out:
        result = playprobe.play(f"blocks:{seed}", out=out, seed=seed, shrink_seconds=1e-3, **player)
    kinds, blocks = kinds_by_block(seed), {each.entities[0] for each in result.findings}
    return Counter(kinds.get(block, "false") for block in blocks) + Counter(steps=result.cost.steps)


if __name__ == "__main__":
    print("planted:", dict(Counter(k for seed in MAPS for k in kinds_by_block(seed).values())))
    of_two = {}
    for name, player in PLAYERS.items():
        counts = [found(seed, player) for seed in MAPS]
        of_two[name] = [each["concurrent"] + each["connected"] for each in counts]
        print(f"{name}: {dict(sum(counts, Counter()))}", flush=True)
    print(f"grid against random pairs: p {wilcoxon(*[*of_two.values()][:2]).pvalue:.2g}")
