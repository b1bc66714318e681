from playprobe.core.event import Event
from playprobe.oracle import parse_rules
from playprobe.protocol.marks import Mark
from playprobe.run.judging.latches import Latches

RULES = parse_rules("""[signals]
speed = "/speed:data"
mode = "/mode:data"
stop = { from = "/stop:data", initial = false }
tool = { frame = "tool", relative_to = "base" }
[[rules]]
name = "R"
require = "stop or speed < mode or tool.z > 0"
""")


def held(*events):
    latches = Latches(RULES.topics)
    for seconds, topic, data in events:
        latches.hear(Event(int(seconds * 1e9), topic, data))
    return dict(latches.held(RULES))


def test_a_topic_that_streams_is_not_held_unless_an_initial_value_would_stand_in():
    streams = [(n / 10, topic, n) for n in range(30) for topic in ("/speed", "/stop", "/tf")]
    changes = [(3 + 2 * n, "/mode", n) for n in range(30)]
    assert held(*streams, *changes) == {"/stop": 29, "/mode": 29}


def test_fixed_frames_add_up_and_outlast_a_gap_that_makes_the_rest_unknown():
    links = [{"child_frame_id": name} for name in ("base", "camera")]
    frames = [(0, "/tf_static", {"transforms": [link]}) for link in links]
    after = held(*frames, (1, "/stop", True), (2, Mark.GAP, {}))
    assert after == {"/tf_static": {"transforms": links}, "/stop": None}
