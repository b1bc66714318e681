import pytest

from playprobe.core.errors import InputError
from playprobe.formats.recordings import jsonl, open_recording
from playprobe.protocol.marks import Mark


def read(tmp_path, text, topics=None):
    path = tmp_path / "run.jsonl"
    path.write_text(text)
    return [event for event in open_recording(path).events(topics) if event.topic != Mark.BEGIN]


def test_an_object_without_a_topic_is_a_row(tmp_path):
    text = '\ufeff{"t": 1700000000.123456789, "pose": {"x": NaN, "q": [1, 2]}}\r\n\n'
    row = {"pose.x": None, "pose.q[0]": 1, "pose.q[1]": 2}
    assert read(tmp_path, text)[0] == (1700000000_123456789, "", row)


def test_objects_with_a_topic_are_messages_and_skipped_ones_count_for_the_duration(tmp_path):
    text = (
        '{"time_ms": 1, "topic": "arm", "data": {"speed": 2}}\n'
        '{"time_ms": 2, "topic": "arm", "speed": 3}\n'
        '{"time_ms": 3, "topic": "gap", "payload": 0.5}\n'
        '{"time_ms": 9, "topic": "camera", "data": {}}\n'
    )
    assert read(tmp_path, text, {"arm", "gap"}) == [
        (1_000_000, "arm", {"speed": 2}),
        (2_000_000, "arm", {"speed": 3}),
        (3_000_000, "gap", {"data": 0.5}),
        (9_000_000, Mark.END, {}),
    ]


def test_a_topic_that_is_written_ahead_of_another_is_sorted_in(tmp_path, monkeypatch):
    text = "".join(f'{{"t": {t}, "topic": "{topic}"}}\n' for topic in "ab" for t in range(3))
    assert [event.topic for event in read(tmp_path, text)] == [*"ababab", Mark.END]
    monkeypatch.setattr(jsonl, "LARGEST_LEAD", 30)
    with pytest.raises(InputError, match=r"line 4: .* ahead of b\. Sort the lines"):
        read(tmp_path, text)


def test_what_mosquitto_sub_prints(tmp_path):
    text = (
        '{"tst":"1970-01-01T01:00:02.500000Z+0100","topic":"arm","qos":0,"retain":0,'
        '"payloadlen":14,"payload":{"speed":1.5}}'
    )
    assert read(tmp_path, text)[0] == (2_500_000_000, "arm", {"speed": 1.5})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"t": 0, "x": 1}\n{"t": 1, "x"', "line 2: .*one whole JSON object"),
        ('[{"t": 0}]', "line 1: not an object.*jq -c"),
        ('{"x": 0}', "line 1: no key is called 'time'"),
        ('{"t": 1}\n{"t": 0}', "line 2: time goes back"),
        ('{"t": 20000}\n{"t": 40000}\n{"t": 60000}', "20000 apart.*--time-unit"),
        ('{"t": 0, "x": ' + "[" * 5000 + "]" * 5000 + "}", "line 1: nested deeper than 64"),
    ],
    ids=["cut", "array", "timeless", "unsorted", "unit", "deep"],
)
def test_bad_lines_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
