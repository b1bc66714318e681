"""Goals and tactics for scripted tests. docs/pytest.md describes them."""

from playprobe.agents.achieving import achieve, pursue, walk_to
from playprobe.skills.goals.assertions import expect
from playprobe.skills.goals.basics import do, go_to, hold, look_at, step_off, use, wait
from playprobe.skills.goals.gestures import (
    carry,
    drag,
    press_key,
    put_down,
    steer_to,
    take,
    teleport_to,
)
from playprobe.skills.goals.structures import deploy, if_, interruptible, repeat, while_
from playprobe.skills.goals.tactics import action, any_of, first_of, give_up, goal, sequence

__all__ = [
    "achieve",
    "action",
    "any_of",
    "carry",
    "deploy",
    "do",
    "drag",
    "expect",
    "first_of",
    "give_up",
    "go_to",
    "goal",
    "hold",
    "if_",
    "interruptible",
    "look_at",
    "press_key",
    "pursue",
    "put_down",
    "repeat",
    "sequence",
    "steer_to",
    "step_off",
    "take",
    "teleport_to",
    "use",
    "wait",
    "walk_to",
    "while_",
]
