from contextlib import closing
from pathlib import Path

import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

import playprobe
from tests.levels import drawn

TOY = f"python:{Path(__file__).parents[1] / 'toy.py'}:Corridor"
ROOMS = """
    #######
    #@1.A.#
    #b..#.#
    #######
"""
USE_THE_NEAREST = 9

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore:.*not having a spec")


@pytest.fixture
def level(tmp_path):
    (tmp_path / "level.csv").write_text(drawn(ROOMS, "b1,dA", b="f:a^q"))
    return tmp_path / "level.csv"


@pytest.mark.parametrize("continuous", [False, True])
def test_worlds_pass_gymnasiums_checker(level, continuous):
    for target in (level, TOY, "gym:MountainCarContinuous-v0"):
        with playprobe.as_gymnasium(target, continuous=continuous) as env:
            check_env(env)


@pytest.mark.parametrize("continuous", [False, True])
def test_a_world_with_two_agents_passes_pettingzoos_tests(level, continuous):
    def make():
        return playprobe.as_pettingzoo(level, continuous=continuous, max_steps=30)

    with closing(make()) as env:
        assert sorted(env.possible_agents) == ["p", "q"]
        parallel_api_test(env, num_cycles=40)
    parallel_seed_test(make, num_cycles=20)


def test_meeting_the_goal_is_rewarded_and_ends_the_episode(level):
    with playprobe.as_gymnasium(level, goal="dA.open", max_steps=50) as env:
        env.reset(seed=0)
        steps = [env.step(0)[1:4]]
        while not any(steps[-1]):
            steps.append(env.step(USE_THE_NEAREST)[1:4])
        assert (set(steps[:-1]), steps[-1]) == ({(0, False, False)}, (1, True, False))


def test_without_a_goal_a_first_use_is_rewarded_and_rules_report(tmp_path):
    (tmp_path / "rules.toml").write_text('[[rules]]\nname = "Once"\nrequire = "red.uses < 2"\n')
    with playprobe.as_gymnasium(TOY, rules=tmp_path / "rules.toml", max_steps=3) as env:
        for _ in range(2):
            env.reset()
            _, rewards, _, truncations, infos = zip(
                *(env.step(USE_THE_NEAREST) for _ in range(3)), strict=True
            )
            assert (rewards, truncations) == ((1, 0, 0), (False, False, True))
            assert [fault for info in infos for fault in info["faults"]] == [
                "rule: 'Once' fails for red."
            ]


def test_mistakes_are_explained(level):
    with pytest.raises(playprobe.InputError, match="Did you mean 'dA'"):
        playprobe.as_gymnasium(level, goal="da.open")
    with (
        playprobe.as_gymnasium(level) as env,
        pytest.raises(playprobe.InputError, match="Discrete"),
    ):
        env.step(99)
