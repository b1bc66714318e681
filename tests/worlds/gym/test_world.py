from contextlib import closing
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import playprobe
from playprobe.api.probes import conform
from playprobe.core.action import Input
from playprobe.findings.finding import Finding
from playprobe.skills.plan import describe
from playprobe.worlds.gym import KIND

ENVS = Path(__file__).with_name("envs.py")
EXAMPLE = Path(__file__).parents[3] / "examples" / "gym"


def own(name, scheme="gym"):
    return f"{scheme}:{ENVS}:{name}"


def opened(target, **options):
    world = KIND.open(target, KIND.options(**options))
    world.reset(0)
    return closing(world)


def plans(result, out):
    stored = (Finding.read(out / finding.replay) for finding in result.findings)
    return {each.message: [describe(call) for call in each.calls] for each in stored}


def rules(folder, require):
    (folder / "rules.toml").write_text(f'[[rules]]\nname = "it"\nrequire = "{require}"\n')
    return folder / "rules.toml"


@pytest.mark.parametrize(
    ("bug", "kind", "message"),
    [
        ("raise", "exception", "ValueError: too many"),
        ("exit", "exception", "SystemExit: 0"),
        ("nan", "bad_value", "obs_0_1 is not a number."),
        ("high", "bad_value", "obs_0_1 is 10, outside its space of 0 to 9."),
        ("choice", "bad_value", "obs_1 is 2, outside its space of 0 to 1."),
        ("shape", "bad_value", "obs_0 has not the shape of its space."),
        ("reward", "bad_value", "reward is inf, and no finite number."),
    ],
)
def test_a_fault_shrinks_and_replays_until_it_is_fixed(tmp_path, bug, kind, message):
    result = playprobe.play(
        own("Counter"), out=tmp_path, steps=150, options={"bug": bug, "at": "4"}
    )
    assert plans(result, tmp_path) == {message: ["input(1) for 4 steps"]}
    (finding,) = result.findings
    assert (finding.kind, result.exit) == (kind, 1)
    assert playprobe.replay(tmp_path / finding.replay).exit == 1
    assert playprobe.replay(tmp_path / finding.replay, options={"bug": ""}).exit == 0


@pytest.mark.parametrize("dt", [2, np.float32(2)])
def test_a_step_lasts_as_long_as_dt_of_any_type(dt, monkeypatch):
    monkeypatch.setattr(gymnasium.Env, "dt", dt, raising=False)
    with opened(own("Counter")) as world:
        assert world.traits.step_seconds == 2


def test_a_bad_first_observation_needs_no_action(tmp_path):
    result = playprobe.play(own("Counter"), out=tmp_path, steps=20, options={"bug": "start"})
    assert list(plans(result, tmp_path).values()) == [[]]


def test_an_exception_in_reset_is_a_finding(tmp_path):
    result = playprobe.play(own("Counter"), out=tmp_path, steps=20, options={"bug": "reset"})
    assert (result.exit, list(plans(result, tmp_path).values())) == (1, [[]])


def test_a_fix_that_ends_the_episode_at_the_last_step_passes(tmp_path):
    options = {"bug": "raise", "at": 8}
    (finding,) = playprobe.play(own("Counter"), out=tmp_path, steps=400, options=options).findings
    assert playprobe.replay(tmp_path / finding.replay, options={"bug": ""}).exit == 0


@pytest.mark.parametrize(
    ("agent", "steps", "status"), [("auto", 40, 3), ("random", 40, 3), ("auto", 1000, 0)]
)
def test_a_sound_environment_passes_once_no_new_states_turn_up(tmp_path, agent, steps, status):
    result = playprobe.play(own("Counter"), out=tmp_path, agent=agent, steps=steps)
    assert result.exit == status
    assert all("levelled off" in doubt for doubt in result.doubts)


def test_a_step_that_never_returns_is_a_hang(tmp_path):
    options = {"bug": "loop", "at": 1, "hang_timeout": 0.05}
    result = playprobe.play(own("Counter"), out=tmp_path, steps=30, options=options)
    assert [finding.kind for finding in result.findings] == ["hang"]


@pytest.mark.parametrize(
    ("target", "options"), [(own("Masked"), {"bug": "raise"}), (own("Relay", "pettingzoo"), {})]
)
def test_a_common_convention_raises_no_alarm(tmp_path, target, options):
    assert (
        playprobe.play(target, out=tmp_path, steps=100, min_coverage=0, options=options).exit == 0
    )


def test_what_an_environment_tells_becomes_signals():
    with opened(own("Counter")) as world:
        for _ in range(2):
            world.step({"agent": Input((7.0,))})
        assert world.observe("agent").properties == {
            "obs_0_0": 2,
            "obs_0_1": 0,
            "obs_1": 0,
            "info_lives_left": 6,
            "reward": 1,
            "score": 2,
            "terminated": False,
            "truncated": False,
        }


def test_no_deadline_runs_out_after_an_episode(tmp_path):
    in_time = rules(tmp_path, "agent.obs_0_0 > 0 -> eventually[0s, 9s](agent.obs_0_0 == 0)")
    assert not playprobe.play(own("Counter"), out=tmp_path, rules=in_time, steps=200).findings
    late = rules(tmp_path, "agent.obs_0_0 > 0 -> eventually[0s, 3s](agent.obs_0_0 == 0)")
    assert playprobe.play(own("Counter"), out=tmp_path, rules=late, steps=200).findings


def test_auto_follows_a_margin_to_where_chance_does_not_get(tmp_path):
    apart, steps = rules(tmp_path, "agent.obs > 3"), 6000
    found = {
        agent: playprobe.play(
            own("Dial"),
            out=tmp_path / agent,
            agent=agent,
            rules=apart,
            steps=steps,
            shrink_seconds=0,
        ).findings
        for agent in ("auto", "random")
    }
    assert found["auto"] and not found["random"]


def test_solve_reaches_a_goal_about_the_signals(tmp_path):
    lake = {"is_slippery": "false"}
    result = playprobe.solve("gym:FrozenLake-v1", "agent.reward > 0", out=tmp_path, options=lake)
    assert result.outcome == "met"


def test_the_example_has_three_bugs_and_its_twin_none(tmp_path):
    target = f"gym:{EXAMPLE / 'tank.py'}:Tank"
    settings = {"out": tmp_path, "rules": EXAMPLE / "rules.toml"}
    kinds = {finding.kind for finding in playprobe.play(target, **settings).findings}
    assert kinds == {"exception", "bad_value", "rule"}
    twin = playprobe.play(target, **settings, steps=3000, min_coverage=0, options={"fixed": "true"})
    assert twin.exit == 0


def test_a_bug_that_takes_two_agents_is_one_input(tmp_path):
    result = playprobe.play(own("Bridge", "pettingzoo"), out=tmp_path, steps=400)
    assert plans(result, tmp_path) == {"RuntimeError: it broke": ["input(2, 2)"]}


def test_agents_take_turns_and_heed_their_masks():
    with opened(own("Cards", "pettingzoo")) as world:
        for _ in range(4):
            assert not world.observe("agent").over
            incidents = world.step({"agent": Input((4, 4))})
        now = world.observe("agent")
        assert (incidents, now.over) == ([], True)
        assert (now.properties["a_score"], now.properties["b_score"]) == (4 + 2, 1 + 3)


@pytest.mark.parametrize("target", ["gym:Pendulum-v1", "pettingzoo:classic/tictactoe-v3"])
def test_it_conforms(target):
    audit = conform(target, steps=60)
    assert audit.exit == 0, list(audit.summary())


@pytest.mark.parametrize(
    ("target", "options", "status", "words"),
    [
        ("gym:cartpole-v1", {}, 2, "Did you mean 'CartPole-v1'"),
        ("gym:", {}, 2, "Write gym:ID"),
        ("gym:no_such_module:Env", {}, 2, "no module 'no_such_module'"),
        ("gym:no_such_file.py:Env", {}, 2, "no file 'no_such_file.py'"),
        ("pettingzoo:classic/tictactoe", {}, 2, "Did you mean 'classic/tictactoe-v3'"),
        (own("Countr"), {}, 2, "Did you mean 'Counter'"),
        (own("nothing"), {}, 2, "made 7, not a Gymnasium"),
        (own("Counter"), {"bgu": 1}, 2, "bgu"),
        (own("Counter"), {"bug": "old"}, 3, "written for Gym before 0.26"),
    ],
)
def test_a_target_that_cannot_be_played_is_explained(tmp_path, target, options, status, words):
    with pytest.raises(playprobe.PlayprobeError, match=words) as refusal:
        playprobe.play(target, out=tmp_path, options=options)
    assert refusal.value.exit == status
