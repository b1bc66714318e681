"""The observation level."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playprobe.core.errors import InputError
from playprobe.core.event import Event
from playprobe.oracle import field_paths, field_values, judge, load_rules, parse_rules
from playprobe.oracle.monitor import END, GAP
from playprobe.oracle.observing.fields import read_field
from tests.oracle.helpers import judged, message, ns, outcome, rows, rules_for, stretches


def series(definition, events, others="", part=""):
    """The samples of a signal, as the timeline plots them."""
    rules = rules_for(f"s{part} < inf", f"[signals]\ns = {definition}\n{others}")
    return [value for _, value in judged(rules, events).timeline.signals.get(f"s{part}", [])]


def test_a_text_that_only_looks_like_the_rules_gets_a_note():
    rules = rules_for("mode == 'auto' -> x < 1")
    judgement = judged(rules, rows(mode=["auto", "AUTO", "manual", "auto "], x=[0, 5, 5, 5]))
    (note,) = judgement.notes
    assert "so 'AUTO' is not 'auto', 'auto ' is not 'auto'." in note
    assert judged(rules, rows(mode=["auto", "manual"], x=[0, 5])).notes == []


def test_a_message_with_the_keys_of_an_entity_need_not_be_one():
    valve = {"id": "v1", "position": 0.5, "properties": {}}
    assert field_values(valve) == {"id": "v1", "position": 0.5}


def test_joints_are_found_by_name_and_keep_their_value_when_absent():
    events = [
        message(0, "/joints", name=["down", "up"], position=[0.0, 1.0]),
        message(1, "/joints", name=["roller"], position=[9.0]),
        message(2, "/joints", name=["up", "down"], position=np.array([2.0, 0.0])),
    ]
    assert series('"/joints:position[up]"', events) == [1, 2]


def test_every_listed_path_reads_its_listed_value():
    data = {
        "name": ["a.b", "c"],
        "position": [1.0, 2.0],
        "pose": {"x": 3.0, "deep": [{"name": "left", "on": True}]},
        "ranges": np.arange(500.0),
    }
    values = field_values(data)
    assert {"position[a.b]", "pose.deep[left].on", "ranges[0]"} <= values.keys()
    assert len(values) < 30
    assert {path: read_field(data, path) for path in field_paths(data)} == values


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("2 * x + y / 4 - -1", 8),
        ("x ^ 2 % 5", 4),
        ("norm(vector(x, y))", 5),
        ("distance(hand, vector(1, 2, 5))", 2),
        ("dot(hand - vector(0, 0, 3), hand * 2)", 10),
        ("degrees(angle(vector(x, 0), vector(x, x)))", 45),
        ("min(hand) + max(x, y, 1)", 5),
        ("hand.z + `odd name (m)`", 4),
        ("x > 2 and mode == 'auto'", 1),
        ("x / (y - 4)", None),
        ("sqrt(-x)", None),
        ("mode * 2", None),
    ],
)
def test_derived_signals(expression, value):
    row = {"x": 3, "y": 4, "hand.x": 1, "hand.y": 2, "hand.z": 3, "odd name (m)": 1, "mode": "auto"}
    found = series(f'{{ value = "{expression}" }}', [Event(0, "", row)])
    assert found == ([] if value is None else [pytest.approx(value)])


def test_a_violation_shows_what_was_compared_first():
    events = rows(a=[[0, 0]], b=[[3, 4]], k=[2])
    (violation,) = outcome("distance(a, b) > k * 3 and norm(a) < 1", events).violations
    assert list(violation.values)[:5] == ["distance(a, b)", "k * 3", "k", "norm(a)", "a.x"]


def test_units_and_initial_values():
    assert series('{ from = "mm", scale = 0.001, offset = 1 }', rows(mm=[500])) == [1.5]
    head = '[signals]\nx = "/x:data"\nstop = { from = "/stop:data", initial = false }'
    events = [message(0, "/x", data=0), message(9, "/x", data=0)]
    assert outcome("not stop and x < 1", events, head).verdict == "passed"


def test_constants():
    assert outcome("x < limit", rows(x=[1]), "[signals]\nlimit = 1.5").margin == 0.5
    assert outcome("`inf` < 2", rows(inf=[1])).verdict == "passed"
    assert stretches(outcome("1 > 2", rows(x=[0, 0]))) == [(0, 1)]


def test_a_long_list_is_judged_and_not_shown():
    (violation,) = outcome("max(x) < 9", rows(x=[[*range(9)], [*range(10)], [0] * 9])).violations
    assert violation.values == {"max(x)": 9}


def test_a_debounced_vector_is_no_pass():
    head = '[signals]\ns = { from = "p", debounce = "2s" }'
    assert outcome("s.x < 1", rows(p=[[x, 0] for x in range(9)]), head).verdict == "inconclusive"


def test_derivatives():
    assert series('{ value = "derivative(x)" }', rows(0.5, x=[0, 1, 3, 3])) == [2, 4, 0]
    assert series('{ value = "derivative(x, 1s)" }', rows(0.5, x=[0, 1, 3, 3])) == [3, 2]
    assert series('{ value = "derivative(x)" }', rows(x=[0, 1, None, 5, 7])) == [1, None, 2]
    assert stretches(outcome("not rising(x)", rows(x=[1, 1, 2, 2, 0]))) == [(2, 3)]
    assert stretches(outcome("not falling(x)", rows(x=[1, 0, 2]))) == [(1, 2)]


def test_speed_direction_and_curvature_on_a_circle():
    angles = np.arange(5) / 100
    events = rows(0.01, **{"p.x": 2 * np.cos(angles), "p.y": 2 * np.sin(angles), "p.z": [1] * 5})
    assert series('{ value = "speed(p)" }', events) == pytest.approx([2] * 4, rel=1e-3)
    assert series('{ value = "direction(p)" }', events, part=".y") == pytest.approx(
        [1] * 4, rel=1e-3
    )
    assert series('{ value = "curvature(p)" }', events) == pytest.approx([0.5] * 3, rel=1e-3)


@pytest.mark.parametrize(("calm", "loud"), [(False, True), ("off", "on"), (0.0, 2.0)])
def test_debounce_drops_short_pulses_and_delays_long_ones(calm, loud):
    events = rows(x=[loud if flag else calm for flag in [0, 1, 0, 0, 1, 1, 1, 0, 1, 0, 0, 0, 0]])
    head = '[signals]\ns = { from = "x", debounce = "1.5s" }'
    assert stretches(outcome(f"s == {calm!r}", events, head)) == [(5.5, 10.5)]


@given(st.lists(st.integers(0, 4), min_size=1, max_size=25), st.integers(1, 4), st.integers(0, 3))
def test_a_debounced_number_crosses_each_threshold_as_the_debounced_comparison_does(x, span, limit):
    state, expected = x[0] > limit, []
    for now in range(len(x)):
        if len(recent := {value > limit for value in x[max(now - span, 0) : now + 1]}) == 1:
            (state,) = recent
        expected.append(state)
    head = f'[signals]\ns = {{ from = "x", debounce = "{span}ns" }}'
    events = rows(1e-9, x=x, expected=expected)
    assert outcome(f"s > {limit} <-> expected", events, head).verdict == "passed"


def test_a_debounced_number_follows_its_source_between_samples():
    head = '[signals]\ns = { from = "x", debounce = "2.5s" }'
    assert stretches(outcome("s < 1", rows(x=[0, 2, 3, 4, 5, 6]), head)) == [(3.5, 5)]


def link(parent, child, x=0.0, y=0.0, turn=0.0):
    rotation = {"x": 0, "y": 0, "z": math.sin(turn / 2), "w": math.cos(turn / 2)}
    transform = {"translation": {"x": x, "y": y, "z": 0}, "rotation": rotation}
    return {"header": {"frame_id": parent}, "child_frame_id": child, "transform": transform}


TREE = [
    message(0, "/tf_static", transforms=[link("/arm", "gripper", x=1)]),
    message(0, "/tf", transforms=[link("world", "arm", x=2, turn=math.pi / 2)]),
    message(1, "/tf", transforms=[link("world", "hand", x=2, y=4)]),
    message(2, "/tf", transforms=[link("world", "arm", x=2, turn=-math.pi / 2)]),
    message(3, "/tf", transforms=[link("world", "elsewhere")]),
]
HAND = '{ frame = "hand", relative_to = "gripper" }'


def test_frames_of_a_tf_tree():
    assert series(HAND, TREE, part=".x") == pytest.approx([3, -5])
    frames = "\n".join(
        f'{f} = {{ frame = "{f}", relative_to = "world" }}' for f in ("hand", "gripper")
    )
    assert series('{ value = "distance(hand, gripper)" }', TREE, frames) == pytest.approx([3, 5])


def test_a_frame_is_as_stale_as_its_oldest_moving_link():
    result = outcome(
        "known(s) or not once known(s)", TREE, f'stale = "1.5s"\n[signals]\ns = {HAND}'
    )
    assert stretches(result) == [(1.500000001, 2), (2.500000001, 3)]


def test_static_frames_outlast_a_gap():
    events = [*TREE, message(4, GAP), Event(ns(5), *TREE[1][1:]), Event(ns(6), *TREE[2][1:])]
    assert series(HAND, events, part=".x") == [
        pytest.approx(3),
        pytest.approx(-5),
        None,
        None,
        pytest.approx(3),
    ]


def test_a_circle_of_frames_is_unknown():
    events = [message(0, "/tf", transforms=[link("a", "hand"), link("hand", "a")]), message(5, END)]
    assert outcome("s.x < 1", events, f"[signals]\ns = {HAND}").verdict == "inconclusive"


PYTHON = """
[signals]
power = { python = "extra.py:power", of = ["volts", "amps / 1000"] }
[[rules]]
name = "Low power"
require = "power < 10"
"""


def test_python_functions_run_from_a_file_and_never_from_stored_text(tmp_path):
    ran = tmp_path / "ran"
    code = f"open({str(ran)!r}, 'w').close()\ndef power(v, a):\n    return v * a / (v > 0)"
    (tmp_path / "extra.py").write_text(code)
    (tmp_path / "rules.toml").write_text(PYTHON)
    with pytest.raises(InputError, match="line 3: these stored rules name Python code"):
        parse_rules(PYTHON, str(tmp_path / "rules.toml"))
    assert not ran.exists()

    rules = load_rules(tmp_path / "rules.toml")
    (result,) = judge(rules, rows(volts=[5, None, 12], amps=[1000] * 3)).rules
    assert [violation.values for violation in result.violations] == [{"power": 12}]
    with pytest.raises(InputError, match=r"line 3: extra\.py:power raised ZeroDivisionError"):
        judge(rules, rows(volts=[0], amps=[1]))
