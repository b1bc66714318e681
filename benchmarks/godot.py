"""What the walker finds in the Godot 3 example, and how fast it plays.

The game and its fixed twin are played once each, with seed 0. The twin has no known
bug, so any finding there counts as false. A step is three physics frames.

The rate is given twice: of the world's steps alone, as the agent took them in the twin, and of
the whole exploration, which adds the agent, the trace and a new engine for each episode.
"""

import re
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import playprobe
from playprobe.agents.agent import Request
from playprobe.agents.auto import Auto
from playprobe.api.targets import set_up
from playprobe.core.action import Action

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.worlds.godot.studio import EXAMPLES, PLANTED


def play(name: str, planted: tuple[str, ...], out: Path) -> None:
    started = time.monotonic()
    result = playprobe.play(EXAMPLES / name, out=out, agent="walker")
    messages = [finding.message for finding in result.findings]
    found = sum(any(re.match(bug, message) for message in messages) for bug in planted)
    uses = [finding.interactions for finding in result.findings]
    print(
        f"{name}: {found} of {len(planted)} planted bugs (target: all), "
        f"{len(messages) - found} others (target: 0), exit {result.exit:d}, uses {uses}; "
        f"{result.cost.steps:,} steps at {result.cost.steps / result.cost.wall_seconds:,.0f} a "
        f"second with everything; {time.monotonic() - started:.0f} s in all"
    )


def stepping() -> None:
    with closing(set_up(str(EXAMPLES / "keep-fixed"), {}).open()) as world:
        agent, steps, seconds = Auto(world.traits, 0, Auto.options()), 0, 0.0
        world.reset(0)
        while (decision := agent.act(world.observe("player"))) is not Request.STOP:
            if isinstance(decision, Action):
                started = time.perf_counter()
                world.step({"player": decision})
                steps, seconds = steps + 1, seconds + time.perf_counter() - started
            else:
                world.reset(0)
    print(f"the world alone: {steps / seconds:,.0f} steps a second (target: 1,000)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        play("keep", PLANTED, Path(folder, "keep"))
        play("keep-fixed", (), Path(folder, "fixed"))
    stepping()
