import os
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

import playprobe
from playprobe.api.request import RunRequest
from playprobe.campaigns.workers.board import AtBoard, Board
from playprobe.core.event import Topic
from playprobe.core.incident import Kind
from playprobe.formats.trace import read_trace
from playprobe.session.exploration import Budget, Exploration
from playprobe.session.session import Session
from tests.levels import drawn

MORTAL = f"python:{Path(__file__).with_name('tasks.py')}:Mortal"
TOY = f"python:{Path(__file__).parents[1] / 'toy.py'}:Corridor"
ROOMS = """
    ###########
    #@1.A.2.B.#
    #.3.#. .#.#
    ###########
"""
RULES = '[[rules]]\nname = "Alive"\nrequire = "agent.health > 0 or not dA.open"\n'


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("level.csv").write_text(drawn(ROOMS, "b1,dA", "b2,dB"))


def call(board, method, *arguments):
    return getattr(board, method)(*arguments)


def at_work(request, board, worker):
    job = request.job(worker)
    with closing(job.setup.open()) as world:
        run = Exploration(Session(world, job.setup), job.make_agent(world.traits))
        run.agent.join(AtBoard(partial(call, board), worker))
        run.run(Budget(), lambda progress: None)
    return run


def test_a_claim_is_one_workers_until_it_dies():
    board = Board()
    first, second = (AtBoard(partial(call, board), n) for n in (1, 2))
    board.check_in(1)
    assert [each.claim("work") for each in (first, second, first)] == [True, False, True]
    assert [first.exchange(["news"]), second.exchange([]), second.exchange([])] == [
        [],
        ["news"],
        [],
    ]
    board.check_in(1)
    assert (second.claim("work"), first.exchange([]), board.deaths()) == (True, ["news"], 1)


def test_auto_leaves_out_the_pairs_and_ledges_that_another_has_claimed():
    request, board = RunRequest("level.csv"), Board()
    first, second = at_work(request, board, 0), at_work(request, board, 1)
    assert second.session.interactions < at_work(request, Board(), 1).session.interactions
    assert [
        [candidate.fault.kind for candidate in run.candidates.values()] for run in (first, second)
    ] == [
        [Kind.FELL_OUT],
        [],
    ]


def test_two_workers_find_what_one_does_in_one_result():
    Path("rules.toml").write_text(RULES)
    alone, together = (
        playprobe.play("level.csv", rules="rules.toml", workers=n, out=f"out{n}") for n in (1, 2)
    )
    assert {each.id for each in together.findings} == {each.id for each in alone.findings}
    assert {Kind.FELL_OUT, Kind.NO_EFFECT} <= {each.kind for each in together.findings}
    assert (together.coverage, together.ended) == (alone.coverage, "saturated")
    assert [rule.verdict for rule in together.rules] == [rule.verdict for rule in alone.rules]
    events = [*read_trace(Path("out2/trace.mcap"), [Topic.AGENT, Topic.RESET])]
    resets = sum(event.topic == Topic.RESET for event in events)
    assert len(events) - 2 * resets == together.cost.steps > alone.cost.steps
    assert [event.time_ns for event in events] == sorted(event.time_ns for event in events)
    for finding in together.findings:
        assert playprobe.replay(Path("out2", finding.replay)).exit == playprobe.Exit.FAILED


def test_workers_divide_the_steps():
    result = playprobe.play(TOY, agent="random", workers=2, steps=101)
    assert (result.cost.steps, result.ended) == (101, "budget")


def survives_a_death(folder, **pool):
    (folder / "command").write_text(str(os.getpid()))
    result = playprobe.play(MORTAL, options={"folder": str(folder)}, workers=2, **pool)
    assert [each.message for each in result.findings] == ["Last words"]
    assert result.ended == "saturated"
    assert ["own code may have crashed" in doubt for doubt in result.doubts] == [True]
    assert any("A worker died" in note for note in result.notes)


def test_a_killed_worker_loses_no_finding(tmp_path):
    survives_a_death(tmp_path)


def test_the_same_on_a_dask_cluster(tmp_path, cluster):
    survives_a_death(tmp_path, cluster=cluster)
    comparison = playprobe.compare(["level.csv"], ["auto"], seeds=2, cluster=cluster)
    assert (comparison.exit, len(comparison.runs)) == (0, 2)
