"""What is done with a thing once it is in the hand."""

import math

from playprobe.core.action import Bring, Release, Wait
from playprobe.core.geometry import Point
from playprobe.skills.memory import Memory
from playprobe.skills.walking import Skill

# What hangs on a spring takes a moment to catch up with the hand.
_STEPS_TO_CATCH_UP = 2


def bring(memory: Memory, name: str, goal: Point) -> Skill:
    """The hand goes all the way, whether or not the thing follows."""
    stride = memory.traits.speed * memory.traits.step_seconds
    way = math.dist(memory.entities[name].box.centre, goal)
    for _ in range(math.ceil(way / stride) + _STEPS_TO_CATCH_UP):
        yield Bring(goal)
    return True


def let_go(memory: Memory) -> Skill:
    yield Release()
    while not memory.settled:
        yield Wait()
    return True
