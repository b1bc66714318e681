import struct

import pytest

from playprobe.core.errors import InputError
from playprobe.formats.recordings import open_recording
from playprobe.oracle import field_paths
from playprobe.protocol.marks import Mark
from tests.oracle.helpers import outcome, rules_for

FORMATS = [
    b"point:float x;uint8_t[4] _padding0;",
    b"state:uint64_t timestamp;point[2] way;bool armed;char[3] mode;",
]


def record(kind, data):
    return struct.pack("<HB", len(data), ord(kind)) + data


def state(channel, time_us, x):
    return record("D", struct.pack("<HQf4xf4x?3s", channel, time_us, x, 2, True, b"on"))


def write_log(path, *records, formats=FORMATS):
    """It starts at 1 ms, and has two instances of the topic `state`."""
    added = [record("A", struct.pack("<BH", n, n) + b"state") for n in (0, 1)]
    parts = [*(record("F", each) for each in formats), *added, *records]
    path.write_bytes(b"ULog\1\x12\x35\1" + struct.pack("<Q", 1000) + b"".join(parts))
    return path


def read(tmp_path, *records, **options):
    return list(open_recording(write_log(tmp_path / "a.ulg", *records, **options)).events())


def test_instances_are_topics_and_fields_are_nested(tmp_path):
    events = read(tmp_path, state(0, 3000, 0.5), state(1, 2000, 1), state(0, 5, 0))
    assert [(event.time_ns // 1000, event.topic) for event in events] == [
        (1000, Mark.BEGIN),
        (1000, "state"),
        (2000, "state/1"),
        (3000, "state"),
        (3000, Mark.END),
    ]
    way = [{"x": 0.5}, {"x": 2}]
    assert events[3].data == {"timestamp": 3000, "way": way, "armed": True, "mode": "on"}


def test_a_time_from_an_earlier_boot_does_not_stretch_the_log(tmp_path):
    events = read(tmp_path, state(1, 10**9, 7), state(0, 2000, 0), state(0, 3000, 0))
    assert [event.time_ns // 1000 for event in events] == [1000, 1000, 2000, 3000, 3000]


def test_a_quaternion_has_w_first(tmp_path):
    formats = [b"state:uint64_t timestamp;float[4] q;"]
    level = record("D", struct.pack("<HQ4f", 0, 2000, 0.8, 0, 0, 0.6))
    require = "tilt(q) < 0.01 and 1.28 < yaw(q) < 1.29 and first == 0.8"
    head = '[signals]\nq = "state:q"\nfirst = "state:q[0]"'
    events = read(tmp_path, level, formats=formats)
    rules_for(require, head).check_signals({"state": field_paths(events[1].data)})
    assert outcome(require, events, head).verdict == "passed"


@pytest.mark.parametrize(("ms", "mark"), [(30, Mark.NOTE), (900, Mark.DOUBT)])
def test_a_long_dropout_is_no_pass(tmp_path, ms, mark):
    assert read(tmp_path, state(0, 2000, 0), record("O", struct.pack("<H", ms)))[-1].topic == mark


def test_damage(tmp_path):
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path, state(0, 2000, 0), state(7, 3000, 0))
    with pytest.raises(InputError, match="larger than any message"):
        read(tmp_path, formats=[b"point:float[60000] x;", b"state:point[60000] way;"])
