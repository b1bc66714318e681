import json
import math
from random import Random

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import playprobe
from playprobe.cli.main import cli
from playprobe.core.event import Event, Topic
from playprobe.formats.recordings import open_recording
from playprobe.formats.trace import TraceWriter
from playprobe.mining import learn_rules
from playprobe.mining.limits import upper_limit
from playprobe.oracle import parse_rules
from playprobe.run.judging.recording import judge_recording


def press(path, seed, fault=""):
    """A press is clamped, and strikes a second later, while a hand stays clear."""
    rng, lines = Random(seed), []
    clamps = rng.uniform(1, 2)
    strikes = clamps + 1 + {"late": 2, "never": 99, "early": -1.5}.get(fault, 0)
    for tick in range(160):
        t = tick / 20
        ram = 1 - 0.8 * min(max(0, 1.5 - abs(t - strikes - 0.75) * 2), 1)
        reach = (1.4 if fault == "near" else 0.5) * math.sin(t / 8 * math.pi)
        state = {
            "clamped": t > clamps,
            "mode": "manual" if fault == "manual" and t > 7 else "auto",
            "heat": 40 + t + rng.random() + 30 * (fault == "hot") * t / 8,
        }
        places = {"ram": [0, ram, 0], "hand": [1.5 - reach, 0.2, 0], "seq": tick}
        lines += [{"t": t, "topic": "places", **places}]
        lines += [{"t": t, "topic": "state", **state}] * (fault != "slow" or tick % 2 == 0)
    path.write_text("\n".join(map(json.dumps, lines)))
    return open_recording(path)


def failed(text, recording):
    result = judge_recording(parse_rules(text), recording, fail_fast=False)
    return [rule.name for rule in result.rules if rule.verdict == "failed"], result.exit


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("press")
    return learn_rules([press(folder / f"{seed}.jsonl", seed) for seed in range(10)]).text


def test_other_good_runs_pass(learned, tmp_path):
    for seed in range(10, 14):
        assert failed(learned, press(tmp_path / "run.jsonl", seed)) == ([], 0)
    assert learned.count("[[rules]]\n# ") == len(parse_rules(learned).rules)
    assert "seq" not in learned


@pytest.mark.parametrize(
    ("fault", "rule"),
    [
        ("late", "RamYLow starts in time after Clamped starts"),
        ("never", "RamYLow starts in time after Clamped starts"),
        ("early", "RamYLow comes only after Clamped"),
        ("near", "distance(ram, hand) is kept"),
        ("hot", "heat stays in its range"),
        ("manual", "mode keeps to its value"),
        ("slow", "state keeps its rate"),
    ],
)
def test_each_kind_of_rule_catches_its_fault(learned, tmp_path, fault, rule):
    assert rule in failed(learned, press(tmp_path / "run.jsonl", 20, fault))[0]


def test_what_a_held_out_run_contradicts_is_not_proposed(learned, tmp_path):
    runs = [press(tmp_path / f"{n}.jsonl", n, "hot" if n == 2 else "") for n in range(10)]
    assert "heat stays" in learned
    assert "heat stays" not in learn_rules(runs).text


def test_few_runs_give_no_rule_on_the_way_that_they_all_happened_to_go(tmp_path):
    text = learn_rules([press(tmp_path / f"{seed}.jsonl", seed) for seed in range(4)]).text
    assert failed(text, press(tmp_path / "run.jsonl", 20, "early")) == ([], 0)
    assert failed(text, press(tmp_path / "run.jsonl", 20, "slow"))[0] == ["state keeps its rate"]


@given(st.lists(st.floats(-1e9, 1e9), min_size=3, max_size=9), st.floats(1e-3, 10))
def test_a_limit_is_beyond_every_run_by_its_margin(highs, margin):
    if limit := upper_limit(np.array(highs), margin):
        assert limit.value >= max(highs) + margin - 1e-6
    else:
        assert max(highs) > max(highs[: len(highs) - len(highs) // 3]) + margin - 1e-6


@pytest.mark.parametrize("runs", [3, 4, 10])
def test_a_limit_from_few_runs_raises_no_more_false_alarms(runs):
    *seen, further = np.random.default_rng(runs).normal(size=(runs + 1, 1000))
    limits = [upper_limit(highs, 0.01) for highs in np.transpose(seen)]
    crossed = [high > limit.value for high, limit in zip(further, limits, strict=True) if limit]
    assert len(crossed) > 600
    assert sum(crossed) <= 2


def played(path, seed, wired=True):
    """A player who flips a switch at random times, in two episodes."""
    rng = Random(seed)
    with TraceWriter(path) as trace:
        for step in range(80):
            if step % 40 == 0:
                trace.write(Event(step * 10**8, Topic.RESET.value, {"seed": seed}))
            on = step % 40 > 0 and rng.random() < 0.5
            things = {"Hall/Switch 1": {"on": on}, "door": {"open": on and wired}}
            for name, properties in things.items():
                entity = {"id": name, "kind": "thing", "position": [0, 0, 0]}
                trace.write(
                    Event(step * 10**8, Topic.ENTITY.value, entity | {"properties": properties})
                )
            agent = {"id": "ann", "position": [step % 40 / 10, 0, 0], "properties": {}, "used": []}
            trace.write(Event(step * 10**8, Topic.AGENT.value, agent))
    return open_recording(path)


def test_traces_of_played_games(tmp_path):
    text = learn_rules([played(tmp_path / f"{seed}.mcap", seed) for seed in range(10, 20)]).text
    assert failed(text, played(tmp_path / "good.mcap", 7)) == ([], 0)
    unwired = played(tmp_path / "bad.mcap", 7, wired=False)
    assert failed(text, unwired)[0] == ["Hall/Switch 1.on goes with door.open"]


def test_the_command_on_tables_with_odd_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def learn(*words):
        return CliRunner().invoke(cli, ["learn", *words], catch_exceptions=False)

    for run in range(10):
        rows = [f"{n / 10},{math.sin(n / 5 + run)},{n % 5 or ''},it's,{n % 3}" for n in range(60)]
        header = 'time,"Speed ""\\ (m/s)",until,remark,`'
        (tmp_path / f"{run}.csv").write_text("\n".join([header, *rows]))
    assert "at least 3 runs" in learn("0.csv", "1.csv").stderr
    few = learn("0.csv", "1.csv", "2.csv")
    assert few.exit_code == 3 and "record 7 more" in few.stderr
    assert "3 rule(s) from 10 runs (ranges: 2, speeds: 1)" in learn(".").output
    assert playprobe.check("learned.toml", "0.csv").exit == 0
    assert "exists already" in learn(".").stderr
    assert "1 rule(s)" in learn(".", "--most", "1", "--out", "one.toml").output
