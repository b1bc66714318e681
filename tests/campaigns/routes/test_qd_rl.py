import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import playprobe
from playprobe.campaigns.routes.qd_rl.archive import Actor, Archive, pareto_front
from tests.sites import site

FIELD = """
size = [12, 12]
seconds = 20
intruder = { start = [2, 2] }
target = { at = [10, 9], radius = 1 }
"""
QUICK = {"layers": "16,16", "episode_steps": 20, "updates": 1, "routes": 1}

pytestmark = pytest.mark.xdist_group("torch")


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=8))
def test_the_front_is_what_nothing_dominates(scores):
    def is_beaten(own):
        return any(each != own and each[0] >= own[0] and each[1] >= own[1] for each in scores)

    expected = [index for index, own in enumerate(scores) if not is_beaten(own)]
    assert sorted(pareto_front(dict(enumerate(scores)))) == expected


def test_an_actor_enters_if_it_is_new_or_better_than_its_twin():
    archive = Archive(capacity=10)
    for serial, (spot, reward) in enumerate([(0, 1), (1, 1), (0, 0), (1, 2)]):
        archive.offer(Actor(serial, np.zeros(1), np.full((4, 2), spot, "f"), 4, reward, False))
    assert [actor.serial for actor in archive.actors] == [0, 3]
    assert archive.novelties() == pytest.approx([1, 1])


def test_it_learns_a_route_and_a_checkpoint_brings_it_back(tmp_path):
    target = site(tmp_path, FIELD)
    first = playprobe.play(target, out=tmp_path / "a", agent="qd-rl", options=QUICK, steps=50_000)
    assert playprobe.replay(tmp_path / "a" / first.findings[0].replay).exit == playprobe.Exit.FAILED
    options = QUICK | {"resume": tmp_path / "a" / "checkpoint.npz"}
    resumed = playprobe.play(target, out=tmp_path / "b", agent="qd-rl", options=options, steps=40)
    assert [route.plan for route in resumed.routes] == [route.plan for route in first.routes]
    trained = options["resume"].read_bytes()
    playprobe.play(target, out=tmp_path / "a", agent="qd-rl", options=QUICK, steps=5500)
    assert [file.read_bytes() for file in tmp_path.glob("a/earlier/*/*.npz")] == [trained]
    with pytest.raises(playprobe.InputError, match="options that it was made with"):
        playprobe.play(target, out=tmp_path, agent="qd-rl", options=options | {"layers": "8"})


def test_a_continuous_environment(tmp_path):
    options = QUICK | {"episode_steps": 50}
    result = playprobe.solve(
        "gym:Pendulum-v1",
        "agent.obs_2 > 100",
        agent="qd-rl",
        out=tmp_path,
        options=options,
        steps=6200,
    )
    assert result.outcome == "budget" and result.diversity.qd_score


def test_a_checkpoint_that_holds_code_is_refused(tmp_path):
    np.savez(tmp_path / "bad.npz", format=1, setting=np.array([print], dtype=object))
    options = {"resume": tmp_path / "bad.npz"}
    with pytest.raises(playprobe.InputError, match="not a checkpoint"):
        playprobe.play(site(tmp_path, FIELD), out=tmp_path, agent="qd-rl", options=options)


def test_it_needs_continuous_actions(tmp_path):
    with pytest.raises(playprobe.InputError, match="Use --agent diverse"):
        playprobe.solve("gym:CartPole-v1", "agent.terminated", agent="qd-rl", out=tmp_path)
