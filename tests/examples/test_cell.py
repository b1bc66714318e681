"""The case study: the rules tell a sound cell from a faulty one."""

from itertools import islice

import pytest
from cell import Cell
from faults import Fault
from publishing import messages
from run import RULES, run_test

from playprobe.core.event import Event
from playprobe.oracle import judge, load_rules
from tests.examples.cell_runs import BROKEN_RULES, is_right, run_tests

pytest_plugins = ["tests.mosquitto", "tests.cli.commands.watching"]


def judged(ticks):
    events = (Event(0, topic, payload) for topic, payload in messages(ticks))
    return judge(load_rules(RULES), events).model_dump()


def with_verdict(verdict, judgement):
    return {rule["name"] for rule in judgement["rules"] if rule["verdict"] == verdict}


def test_each_fault_fails_its_rule_over_mosquitto(mosquitto, tmp_path):
    """benchmarks/cell.py runs 20 seeds."""
    status, results = run_tests(tmp_path, BROKEN_RULES, 2, "--mqtt", mosquitto.address)
    assert (status, len(results)) == (1, 12)
    wrong = {key: each["rules"] for key, each in results.items() if not is_right(key[0], each)}
    assert not wrong


def test_the_command_brings_its_own_broker(tmp_path):
    status, results = run_tests(tmp_path, ["none"], 1)
    assert status == 0
    assert len(with_verdict("passed", results["none", 0])) == 6


def test_a_failed_rule_fails_the_users_own_test(mosquitto, watching):
    watching(RULES, "--mqtt", mosquitto.address, "--ulises")
    url = f"mqtt://{mosquitto.address}"
    with pytest.raises(AssertionError, match="Pistons hold the refrigerator"):
        run_test(url, Fault.STUCK_PISTONS, 0)
    run_test(url, Fault.NONE, 0)


def test_the_routine_does_not_show_that_the_guard_is_missing():
    assert is_right("none", judged(Cell(0, Fault.NO_GUARD).cycle()))


def test_shutting_the_door_on_the_arm_fails_the_sixth_rule():
    def ticks(cell):
        for plant in cell.cycle():
            pulled = abs(plant.position("gasket") - plant.position("slot")).max() > 0.3
            if pulled and cell.worker.pulls_door_open and plant.joint("finger_1") > 0.02:
                cell.worker.swing_door()
            yield plant

    judgement = judged(islice(ticks(Cell(0, Fault.NONE)), 350))
    assert with_verdict("failed", judgement) == {"Door is open during extraction"}


@pytest.mark.parametrize(("fault", "comes_out"), [("none", True), ("missed_gasket", False)])
def test_the_gasket_leaves_its_slot_only_if_it_is_pulled(fault, comes_out):
    *_, plant = Cell(0, Fault(fault)).cycle()
    assert (plant.position("gasket")[2] < 0.5) == comes_out
    assert plant.laser > 0.5, "the refrigerator has left"


def test_one_seed_gives_one_run_and_seeds_put_the_worker_on_either_side():
    def run(seed):
        return list(messages(islice(Cell(seed, Fault.NONE).cycle(), 200)))

    runs = [run(seed) for seed in range(4)]
    assert runs[0] == run(0)
    assert {last["hip"][0] < last["gripper"][0] for *_, (_, last) in runs} == {True, False}
