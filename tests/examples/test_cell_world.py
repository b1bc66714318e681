"""An agent plays the cell's worker."""

import json
import math
from random import Random

import pytest
from faults import Fault
from world import CellWorld

from playprobe.core.action import Move, Press, Turn
from tests.examples.cell_runs import SAFETY, WORLD


def test_the_agent_finds_the_unsafe_approach_and_the_guard_fixes_it(playprobe, tmp_path):
    assert playprobe("test", WORLD, "--rules", SAFETY, "--set", "fault=no_guard").returncode == 1
    (file,) = (tmp_path / "playprobe-out" / "findings").glob("*.json")
    finding = json.loads(file.read_text())
    assert finding["check"]["kind"] == "rule"
    assert [call["skill"] for call in finding["plan"]["worker"]][:2] == ["use", "go_to"]
    assert playprobe("replay", file).returncode == 1
    assert playprobe("replay", file, "--set", "fault=none").returncode == 0


def test_the_sound_cell_is_clean(playprobe):
    done = playprobe("test", WORLD, "--rules", SAFETY, "--fail-on", "warning")
    assert done.returncode == 0, done.stdout


def least_gap_in_a_lunge(fault, seed):
    """Open the door, stand by until the arm is at work, and walk straight at the gripper."""
    random, world, gaps = Random(seed), CellWorld(fault), []

    def act(action):
        world.step({"worker": action})
        at = {entity.id: entity.box.centre for entity in world.truth()}
        gaps.extend(math.dist(at[p], at["gripper"]) for p in ("hip", "left_hand", "right_hand"))
        return at["gripper"]

    world.reset(seed)
    while not world.observe("worker").ready:
        act(Move((0, 0, 1)))
    act(Press("door"))
    for action in [Move((random.uniform(0.3, 1.3), 0, 1.4))] * 50 + [Turn((0.8, 0, 0))] * 30:
        gripper = act(action)
    lunge_at = random.randrange(20, 70)
    for step in range(lunge_at + 60):
        gripper = act(Move(gripper) if step >= lunge_at else Turn(gripper))
    return min(gaps)


@pytest.mark.parametrize("seed", range(4))
def test_the_guard_outruns_a_lunge(seed):
    assert least_gap_in_a_lunge(Fault.NONE, seed) > 0.25
    assert least_gap_in_a_lunge(Fault.NO_GUARD, seed) < 0.25


def test_the_door_is_out_of_reach_from_afar():
    world = CellWorld()
    world.reset(0)
    world.step({"worker": Press("door")})
    assert world.observe("worker").used == ()
