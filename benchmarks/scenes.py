"""How fast the scene world opens and steps, in CPU time.

The camera walks and turns towards each target in turn for 10 s, and observes after every step.
That is the slowest case, since what it sees is worked out again whenever it has moved.

    python benchmarks/scenes.py [Scene.unity ...]
"""

import sys
import time
from itertools import cycle

from playprobe.core.action import Move
from playprobe.core.entity import Affordance
from playprobe.worlds.scene import GENERATED, UNITY, SceneOptions

LEGS, STEPS_EACH = 20, 100


def measure(target):
    started = time.process_time()
    world = (UNITY if UNITY.accepts(target) else GENERATED).open(target, SceneOptions())
    now, opened = world.observe("camera"), time.process_time()
    goals = cycle(e.box.centre for e in now.listing if Affordance.SELECTABLE in e.affordances)
    for _ in range(LEGS):
        goal = next(goals, now.position)
        for _ in range(STEPS_EACH):
            world.step({"camera": Move(goal, watching=goal)})
            world.observe("camera")
    rate = LEGS * STEPS_EACH / (time.process_time() - opened)
    print(f"{target}: opens in {opened - started:.1f} s, {rate:,.0f} steps/s")


if __name__ == "__main__":
    for target in ["scene:7", "scene:7/moving", *sys.argv[1:]]:
        measure(target)
