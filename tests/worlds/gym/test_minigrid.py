import random
from contextlib import closing
from itertools import islice

import gymnasium
import pytest
from minigrid.core.constants import IDX_TO_OBJECT
from minigrid.envs import DoorKeyEnv

import playprobe
from playprobe.agents.auto import Auto
from playprobe.api.probes import conform
from playprobe.core.action import Input
from playprobe.findings.finding import Finding
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.skills.plan import describe
from playprobe.worlds.gym import KIND


def episodes_to_win(name, seed):
    setup = Setup(f"gym:MiniGrid-{name}", KIND, KIND.options(), seed)
    with closing(setup.open()) as world:
        session, episodes = Session(world, setup), 0
        for _ in islice(session.drive(Auto(world.traits, seed, Auto.options())), 400):
            episodes += not session.actions
            if session.now.properties["reward"] > 0:
                return episodes
    return None


@pytest.mark.parametrize("seed", [100, 101])
@pytest.mark.parametrize(
    ("name", "episodes"),
    [
        ("DoorKey-8x8-v0", 1),
        ("KeyCorridorS3R3-v0", 1),
        ("LockedRoom-v0", 1),
        ("ObstructedMaze-1Dlhb-v0", 1),
        ("LavaCrossingS9N3-v0", 1),
        ("Dynamic-Obstacles-6x6-v0", 1),
        ("BlockedUnlockPickup-v0", 2),
    ],
)
def test_auto_wins(name, episodes, seed):
    assert episodes_to_win(name, seed) == episodes


def test_the_agent_sees_what_the_environments_own_observation_shows():
    name, chance = "MiniGrid-KeyCorridorS3R3-v0", random.Random(0)
    with closing(KIND.open(f"gym:{name}", KIND.options())) as world, gymnasium.make(name) as env:
        world.reset(3)
        env.reset(seed=3)
        counts = set()
        for _ in range(250):
            action = chance.choice([0, 1, 2, 2, 3, 4, 5, 5])
            world.step({"agent": Input((action,))})
            image, now = env.step(action)[0]["image"], world.observe("agent")
            shown = [IDX_TO_OBJECT[index] for index in image[:, :, 0].flat]
            # The picture leaves out a door that the player stands in.
            seen = [
                e.kind
                for e in now.entities
                if e.id == now.holding or not e.box.contains(now.position)
            ]
            assert sorted(seen) == sorted(k for k in shown if k not in ("unseen", "empty", "wall"))
            assert len(now.places) == sum(kind not in ("unseen", "wall") for kind in shown)
            counts.add(len(seen))
        assert len(counts) > 3 and max(counts) < len(world.truth())


class Squeaky(DoorKeyEnv):
    def step(self, action):
        outcome = super().step(action)
        if any(thing and thing.type == "door" and thing.is_open for thing in self.grid.grid):
            raise FileNotFoundError("squeak.wav")
        return outcome


def test_a_bug_behind_a_lock_shrinks_to_key_and_door(tmp_path):
    (finding,) = playprobe.play(f"gym:{__file__}:Squeaky", out=tmp_path, steps=60).findings
    stored = Finding.read(tmp_path / finding.replay)
    assert [describe(call) for call in stored.calls] == ["use(yellow_key)", "use(yellow_door)"]
    assert playprobe.replay(tmp_path / finding.replay).exit == 1
    fixed = playprobe.replay(tmp_path / finding.replay, target="gym:MiniGrid-DoorKey-8x8-v0")
    assert fixed.exit == 0


def test_a_plan_that_moves_things_about_replays(tmp_path):
    target = "gym:MiniGrid-ObstructedMaze-1Dlhb-v0"
    result = playprobe.solve(target, "agent.reward > 0", out=tmp_path)
    assert (result.outcome, result.notes) == ("met", [])
    assert "put_down" in {call.skill for call in result.plan}


def test_it_conforms():
    audit = conform("gym:MiniGrid-BlockedUnlockPickup-v0", steps=200)
    assert audit.exit == 0, list(audit.summary())
