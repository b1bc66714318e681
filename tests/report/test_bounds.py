"""Long runs are thinned, and what is drawn stays true."""

import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from playprobe.core.event import Event, Topic
from playprobe.formats.trace import TraceWriter
from playprobe.oracle.verdicts import Stretch, Timeline
from playprobe.report import atlas, graph
from playprobe.report.thinning import History, fair_share, simplified
from playprobe.report.timeline import joined
from tests.report.results import finding, rule, written

small = st.integers(0, 40)


def test_a_thinned_path_keeps_its_corners_and_the_ends_of_episodes():
    east = [(100 * n, n / 10, 0, 0, 1) for n in range(100)]
    south = [(10_000 + 100 * n, 10, 0, n / 10, 1) for n in range(101)]
    again = [(20_001 + 100 * n, n / 10, 0, 0, 2) for n in range(51)]

    kept = simplified(np.array(east + south + again), most=5)

    assert kept[:, [1, 3]].tolist() == [[0, 0], [10, 0], [10, 10], [0, 0], [5, 0]]


@given(st.lists(st.tuples(st.integers(1, 1000), st.integers(0, 3)), min_size=1), small)
def test_a_thinned_history_invents_nothing_and_keeps_its_first_and_last_state(steps, most):
    times = itertools.accumulate(pause for pause, _ in steps)
    samples = [(time, state) for time, (_, state) in zip(times, steps, strict=True)]
    history = History()
    for sample in samples:
        history.add(*sample)
        history.thin(most)

    assert len(history.samples) <= max(most, 2)
    assert set(history.samples) <= set(samples)
    assert (history.samples[0], history.samples[-1][1]) == (samples[0], samples[-1][1])


@given(st.lists(small, min_size=1), st.integers(0, 200))
def test_the_fair_share_is_the_largest_cap_that_fits(sizes, total):
    fitting = [cap for cap in range(max(sizes) + 1) if sum(min(s, cap) for s in sizes) <= total]

    assert fair_share(sizes, total) == max(fitting)


@given(st.lists(st.tuples(small, st.integers(0, 5))), st.integers(1, 5))
def test_joined_bars_lose_no_stretch_and_close_no_gap_without_need(pairs, most):
    spans = [(start, start + length) for start, length in pairs]
    bars = joined([Stretch(start_ns=start, end_ns=end) for start, end in spans], most)

    def instants(each):
        return {time for start, end in each for time in range(start, end)}

    assert len(bars) <= most
    assert all(any(a <= start and end <= b for a, b in bars) for start, end in spans)
    assert len(bars) == most or instants(bars) == instants(spans)


@given(st.lists(st.tuples(st.sampled_from("abcde"), st.sampled_from("abcde"))))
def test_the_graph_draws_each_link_once_and_each_name_on_a_row_of_its_own(pairs):
    groups = graph.groups(graph.all_links(pairs, []))

    assert sorted(link[:2] for group in groups for link in group.links) == sorted(set(pairs))
    assert sum(len(group.causes) for group in groups) == len({cause for cause, _ in pairs})
    for rows in (side for group in groups for side in (group.causes, group.effects)):
        assert all(np.diff(sorted(rows.values())) > 0.99)


def test_the_map_of_a_long_run_is_thinned_and_its_heat_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(atlas, "MOST_TRACK_POINTS", 100)
    monkeypatch.setattr(atlas, "MOST_STATES", 100)
    places = [[x, 0, z] for x in range(5) for z in range(5)]
    with TraceWriter(tmp_path / "trace.mcap") as trace:
        trace.write(Event(0, Topic.RESET, {"seed": 0}))
        for step, index in enumerate(np.random.default_rng(0).integers(24, size=2000)):
            agent = {"id": "player", "position": places[index], "properties": {"step": step}}
            trace.write(Event(step * 10**8, Topic.AGENT, agent))
        trace.write(Event(2000 * 10**8, Topic.MAP, {"places": places, "walls": [], "visited": []}))

    data = atlas.read_atlas(tmp_path / "trace.mcap")

    (agent,), (storey,) = data["agents"], data["storeys"]
    assert data["thinned"]
    assert len(agent["track"]) <= 100
    assert len(agent["properties"]) <= 100
    assert sum(steps for *_, steps in storey["cells"]) == 2000
    assert storey["cells"][-1] == [4, 4, 0, 0]


def test_huge_messages_and_many_violations_make_small_reports(tmp_path):
    huge = "x" * 1_000_000
    written(
        tmp_path,
        [finding(steps=5000, message=huge, detail=huge)],
        rules=[rule("failed", violations=50_000)],
        timeline=Timeline(start_ns=0, end_ns=50_000 * 10**9),
        notes=[huge],
    )

    assert (tmp_path / "report.html").stat().st_size < 1_000_000
    assert (tmp_path / "junit.xml").stat().st_size < 100_000
