import json

import pytest

from playprobe import InputError
from playprobe.models.files import as_lines, read_model
from playprobe.models.machine import Machine

VARIABLES = {
    "coins": {"type": "number", "initial": 2},
    "spare": {"type": "number", "initial": 7},
    "my gate.open": {"type": "boolean", "initial": False},
    "mode": {"type": "text", "initial": "idle"},
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(model=None, **transition):
        stored = {
            "format": 1,
            "start": "hall",
            "states": [{"id": "hall"}],
            "variables": VARIABLES,
            "transitions": [{"id": "pay", "source": "hall", "target": "hall", **transition}],
        }
        (tmp_path / "model.json").write_text(json.dumps(stored | (model or {})))
        return read_model(tmp_path / "model.json", "")

    return write_and_read


@pytest.mark.parametrize(
    ("guard", "enabled"),
    [
        ("coins * 2 - 1 == 3 and not `my gate.open`", True),
        ("0 < coins < 2 or mode != 'idle'", False),
        ("`my gate`.open -> -coins > 0", True),
        ("`my gate.open` <-> spare >= coins", False),
    ],
)
def test_a_guard_is_worked_out_from_the_variables(guard, enabled, read):
    machine = Machine(read(guard=guard))
    assert machine.steps["hall"][0].is_enabled(machine.initial) is enabled


def test_effects_all_read_the_values_from_before(read):
    machine = Machine(read(effects={"coins": "spare", "spare": "coins + 1", "mode": "'paid'"}))
    assert machine.steps["hall"][0].after(machine.initial) == (7, 3, False, "paid")


def test_a_written_model_reads_back_the_same(read, tmp_path):
    model = read(guard="coins > 0", calls=[{"skill": "use", "entity": 'a "b"\n'}])
    (tmp_path / "copy.json").write_text(as_lines(model))
    assert read_model(tmp_path / "copy.json", "") == model


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"guard": "__import__('os')"}, "transition 'pay': .* cannot stand in a model"),
        ({"guard": "always coins > 0"}, "cannot stand in a model"),
        ({"guard": "iff(true, true, true)"}, "transition 'pay'"),
        ({"guard": "coin > 0"}, "Did you mean 'coins'"),
        ({"guard": "coins"}, "'coins' is of type number, not boolean"),
        ({"guard": "mode == 1"}, "'1' is of type number, not text"),
        ({"guard": "coins >"}, "transition 'pay': The expression ends too early"),
        ({"effects": {"cash": "1"}}, "transition 'pay': 'cash' is no variable"),
        ({"target": "hal"}, "'hal' is no state. Did you mean 'hall'"),
        ({"model": {"start": "porch"}}, "start: 'porch' is no state"),
        ({"model": {"states": [{"id": "hall"}] * 2}}, "state 'hall': there are 2"),
        ({"model": {"variables": {"a": {"type": "text", "initial": 1}}}}, "variable 'a'"),
        ({"model": {"format": 2}}, "newer than this Playprobe"),
    ],
)
def test_a_bad_model_names_its_file_and_element(changes, message, read):
    with pytest.raises(InputError, match=f"model.json: .*{message}"):
        read(**changes)
