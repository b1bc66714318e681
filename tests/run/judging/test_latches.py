from contextlib import closing
from types import SimpleNamespace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from playprobe.core.event import Event
from playprobe.formats.recordings import open_recording
from playprobe.oracle import parse_rules
from playprobe.protocol.marks import Live, Mark
from playprobe.run.folder import Folder
from playprobe.run.judging.latches import Latches
from playprobe.run.judging.live import Watch
from playprobe.run.judging.recording import judge_recording
from tests.oracle.helpers import in_order, jittered, message, ns, rngs

RULES = parse_rules("""[signals]
speed = "/speed:data"
mode = "/mode:data"
stop = { from = "/stop:data", initial = false }
tool = { frame = "tool", relative_to = "base" }
[[rules]]
name = "R"
require = "stop or speed < mode or tool.z > 0"
""")


OTHERS = {"/mode", "/tf_static"}


def held(*events):
    latches = Latches(RULES.topics)
    for seconds, topic, data in events:
        latches.hear(Event(int(seconds * 1e9), topic, data))
    return dict(latches.held(RULES))


def test_a_topic_that_streams_is_not_held_unless_an_initial_value_would_stand_in():
    streams = [(n / 10, topic, {"data": n}) for n in range(30) for topic in RULES.topics - OTHERS]
    changes = [(3 + 2 * n, "/mode", n) for n in range(30)]
    assert held(*streams, *changes) == {"/stop": {"data": 29}, "/mode": 29}


def test_fixed_frames_add_up_and_outlast_a_gap_that_makes_the_rest_unknown():
    links = [{"child_frame_id": name} for name in ("base", "camera")]
    frames = [(0, "/tf_static", {"transforms": [link]}) for link in links]
    after = held(*frames, (1, "/stop", True), (2, Mark.GAP, {}))
    assert after == {"/tf_static": {"transforms": links}, "/stop": None}


SERIES = parse_rules("""[signals]
speed = "/speed:data"
stop = { from = "/safety:stop", initial = false }
heat = "/safety:heat"
bump = { event = "/bump" }
force = "/bump:force"
[[rules]]
name = "Obeys the stop"
require = "stop -> speed < 0.1"
[[rules]]
name = "Bumps into nothing"
require = "not bump and count(force) == 0"
[[rules]]
name = "Cool"
require = "heat < 1 or force < 0"
""")


@settings(max_examples=20)
@given(rngs, st.sampled_from([0.5, 10]), st.booleans())
def test_a_test_starts_from_earlier_states_but_no_earlier_event(tmp_path_factory, rng, hertz, late):
    """The test starts at 5 s. `/safety` fell silent before, and `late` is a publisher's doubt."""
    fast, said = jittered(rng, 20, 0, 7), jittered(rng, hertz, 0, 4.9)
    stops, bumps = rng.random(len(said)) < 0.5, rng.uniform(0, 7, 2)
    events = in_order(
        [message(time, "/speed", data=0.5) for time in fast],
        [message(t, "/safety", stop=bool(s), heat=2) for t, s in zip(said, stops, strict=True)],
        [message(time, "/bump", force=1) for time in bumps],
    )
    latches, folder = Latches(SERIES.topics), Folder(tmp_path_factory.mktemp("test"))
    for event in (each for each in events if each.time_ns < ns(5)):
        latches.hear(event)
    with closing(Watch(SERIES, SimpleNamespace(url="ros"), folder)) as watch:
        watch.feed(Event(ns(5), Mark.START, None))
        for latched in latches.held(SERIES):
            watch.feed(Event(ns(5), Live.RETAINED, latched))
        if late:
            watch.feed(Event(ns(5), Mark.DOUBT, {"text": "Lost?", "topic": "/speed"}))
        for event in (each for each in events if each.time_ns >= ns(5)):
            watch.feed(event)
        result = watch.finish()
    failed = [rule.verdict == "failed" for rule in result.rules]
    assert failed == [stops[-1], np.any(bumps >= 5), hertz < 1]
    assert ("Lost?" in result.doubts) == late
    assert judge_recording(SERIES, open_recording(folder.trace), False).rules == result.rules
