"""How `auto` does in Gymnasium's environments, with default options and no training.

`goals`: on each MiniGrid task and seed, `auto` plays as in `playprobe test`, told of no goal, until
the environment first pays a reward. `random` gets the same limit on the two tasks with a target.
`margins`: both agents play until a rule fails that only a long, exact run of inputs breaks.
`alarms`: whole runs on sound environments, where any finding is false.

Name the parts as arguments to run only those.
"""

import json
import statistics
import sys
import tempfile
from contextlib import closing
from itertools import islice

import playprobe
from playprobe.agents.auto import Auto
from playprobe.agents.random import Random
from playprobe.oracle import parse_rules
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.worlds.gym import KIND

TARGETS = "DoorKey-8x8-v0", "KeyCorridorS3R3-v0"
OTHER_TASKS = (
    "BlockedUnlockPickup-v0",
    "DoorKey-16x16-v0",
    "Dynamic-Obstacles-8x8-v0",
    "KeyCorridorS6R3-v0",
    "LavaCrossingS11N5-v0",
    "LockedRoom-v0",
    "MultiRoom-N6-v0",
    "ObstructedMaze-Full-v1",
)
SEEDS = range(20)
GRID_STEPS = 1000
RULES = {"MountainCar-v0": "agent.obs_0 < 0.5"}
RULE_SEEDS = range(5)
RULE_STEPS = 20_000
SOUND = (
    "gym:MiniGrid-DoorKey-8x8-v0",
    "gym:MiniGrid-KeyCorridorS3R3-v0",
    "gym:Pendulum-v1",
    "gym:Taxi-v4",
    "pettingzoo:classic/tictactoe-v3",
)


def play_until(is_reached, target, strategy, seed, steps, rules=None):
    """The steps and the episodes that it took, or None."""
    setup = Setup(target, KIND, KIND.options(), seed, rules)
    with closing(setup.open()) as world:
        session, agent = Session(world, setup), strategy(world.traits, seed, strategy.options())
        episodes = 0
        for _ in islice(session.drive(agent), steps):
            episodes += not session.actions
            if is_reached(session):
                return session.steps, episodes
            if session.rule_monitor:
                agent.hear(session.now, session.rule_monitor.margins())
    return None


def summary(runs):
    won = [run for run in runs if run]
    return {
        "reached": f"{len(won)} of {len(runs)}",
        "in_the_first_episode": sum(episodes == 1 for _, episodes in won),
        "median_steps": statistics.median(steps for steps, _ in won) if won else None,
        "most_steps": max((steps for steps, _ in won), default=None),
    }


def is_rewarded(session):
    return session.now.properties["reward"] > 0


def goals():
    for task in (*TARGETS, *OTHER_TASKS):
        for strategy in (Auto, Random) if task in TARGETS else (Auto,):
            target = f"gym:MiniGrid-{task}"
            runs = [play_until(is_rewarded, target, strategy, seed, GRID_STEPS) for seed in SEEDS]
            yield {"task": task, "agent": strategy.__name__.lower(), **summary(runs)}


def margins():
    for name, require in RULES.items():
        rules = parse_rules(f'[[rules]]\nname = "it"\nrequire = "{require}"', name)
        for strategy in (Auto, Random):
            runs = [
                play_until(lambda s: s.faults, f"gym:{name}", strategy, seed, RULE_STEPS, rules)
                for seed in RULE_SEEDS
            ]
            yield {"task": name, "agent": strategy.__name__.lower(), **summary(runs)}


def alarms():
    for target in SOUND:
        with tempfile.TemporaryDirectory() as out:
            result = playprobe.play(target, out=out)
        yield {
            "target": target,
            "ended": result.ended,
            "steps": result.cost.steps,
            "findings": [finding.message for finding in result.findings],
        }


if __name__ == "__main__":
    parts = {"goals": goals, "margins": margins, "alarms": alarms}
    for part in sys.argv[1:] or parts:
        for row in parts[part]():
            print(json.dumps(row), flush=True)
