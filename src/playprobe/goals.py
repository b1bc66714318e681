"""Goals and tactics for scripted tests. docs/pytest.md describes them."""

from playprobe.agents.achieving import achieve, pursue
from playprobe.skills.goals.assertions import expect
from playprobe.skills.goals.basics import do, go_to, look_at, step_off, use, wait
from playprobe.skills.goals.structures import deploy, if_, interruptible, repeat, while_
from playprobe.skills.goals.tactics import action, any_of, first_of, give_up, goal, sequence

__all__ = [
    "achieve",
    "action",
    "any_of",
    "deploy",
    "do",
    "expect",
    "first_of",
    "give_up",
    "go_to",
    "goal",
    "if_",
    "interruptible",
    "look_at",
    "pursue",
    "repeat",
    "sequence",
    "step_off",
    "use",
    "wait",
    "while_",
]
