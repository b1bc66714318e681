import gzip
import sqlite3
import struct
import tracemalloc
from contextlib import closing

import foxglove
import numpy as np
import pytest
from foxglove import channels, messages
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.writer import CompressionType, IndexType, Writer
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from playprobe.core.errors import InputError
from playprobe.core.event import Event
from playprobe.formats import compression, ordering, trace
from playprobe.formats.recordings import find_recordings, open_recording
from playprobe.protocol.marks import Mark

GRIP = "uint8 OPEN=1\nfloat64 force\nfloat32[] fingers\nuint8[] raw\n"
GRIP_TYPE, FLOAT_TYPE = "cell_msgs/msg/Grip", "std_msgs/msg/Float64"
GRIPS = [(10 + n, "/grip", {"force": n, "fingers": [0.5], "raw": [7]}) for n in range(300)]
END = (999, Mark.END, {})


def write(path, mode=None):
    """A bag with a type of its own on /grip, then one standard message on /gap."""
    ros1 = path.suffix == ".bag"
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    store.register(get_types_from_msg(GRIP, GRIP_TYPE))
    pack = store.serialize_ros1 if ros1 else store.serialize_cdr
    plugin = rosbag2.StoragePlugin["MCAP" if path.name == "mcap" else "SQLITE3"]
    bag = rosbag1.Writer(path) if ros1 else rosbag2.Writer(path, version=9, storage_plugin=plugin)
    if path.stem == "lz4":
        bag.set_compression(bag.CompressionFormat.LZ4)
    if mode:
        bag.set_compression(rosbag2.CompressionMode[mode], rosbag2.CompressionFormat.ZSTD)
    with bag:
        grip = bag.add_connection("/grip", GRIP_TYPE, typestore=store)
        gap = bag.add_connection("/gap", FLOAT_TYPE, typestore=store)
        for time_ns, _, data in GRIPS:
            message = store.types[GRIP_TYPE](data["force"], np.float32([0.5]), np.uint8([7]))
            bag.write(grip, time_ns, pack(message, GRIP_TYPE))
        bag.write(gap, 999, pack(store.types[FLOAT_TYPE](0.25), FLOAT_TYPE))
    return path


def read(path, topics=None, **hints):
    events = open_recording(path, **hints).events(topics)
    return [event for event in events if event.topic != Mark.BEGIN]


def change(bag, script):
    with closing(sqlite3.connect(next(bag.glob("*.db3")))) as database:
        database.executescript(script)


LAYOUTS = [
    ("run.bag", "run.bag"),
    ("lz4.bag", "lz4.bag"),
    ("sqlite", "sqlite"),
    ("sqlite", "sqlite/sqlite.db3"),
    ("mcap", "mcap"),
    ("mcap", "mcap/mcap.mcap"),
]


@pytest.mark.parametrize(("written", "named"), LAYOUTS)
def test_only_the_wanted_topics_are_read_but_the_end_is_the_bags(tmp_path, written, named):
    write(tmp_path / written)
    recording = open_recording(tmp_path / named)
    assert list(recording.events({"/grip"})) == [(10, Mark.BEGIN, {}), *GRIPS, END]
    assert recording.topics == {"/grip": GRIP_TYPE, "/gap": FLOAT_TYPE}
    assert read(tmp_path / named, {"/absent"}) == [END]


@pytest.mark.parametrize(("written", "named"), LAYOUTS)
@pytest.mark.parametrize("kept", [0.01, 0.5, 0.9])
def test_a_bag_that_is_cut_short_is_refused(tmp_path, written, named, kept):
    bag = write(tmp_path / written)
    file = bag if bag.is_file() else next(bag.glob(f"{written}.*"))
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * kept)])
    with pytest.raises(InputError, match="damaged or cut short"):
        read(tmp_path / named)


def test_fewer_messages_than_the_folder_lists_are_a_doubt(tmp_path):
    bag = write(tmp_path / "sqlite")
    change(bag, "DELETE FROM messages WHERE timestamp > 200")
    assert "holds 191 of the 300 messages" in read(bag, {"/grip"})[-1].data["text"]


def test_an_mcap_file_without_checksums_must_have_its_messages_too(tmp_path):
    path = write_mcap(
        tmp_path / "a.mcap",
        [(1, "a", b"1"), (2, "a", b"999")],
        compression=CompressionType.NONE,
        enable_crcs=False,
    )
    raw = bytearray(path.read_bytes())
    raw[raw.index(b"999") - 31] = 0x99  # The record's kind, which readers skip if they know none.
    path.write_bytes(raw)
    with pytest.raises(InputError, match="only 1 of the 2 messages"):
        read(path, {"a"})


def test_a_bag_that_is_still_being_recorded_is_refused(tmp_path):
    bag = write(tmp_path / "sqlite")
    (bag / "sqlite.db3-wal").write_bytes(b"pending")
    with pytest.raises(InputError, match="not in the bag yet"):
        read(bag)


@pytest.mark.parametrize("named", ["sqlite", "sqlite/sqlite.db3"])
def test_an_old_bag_without_definitions(tmp_path, named):
    change(
        write(tmp_path / "sqlite"),
        """DROP TABLE message_definitions; DROP TABLE schema; DROP TABLE metadata;
        ALTER TABLE topics DROP COLUMN type_description_hash""",
    )
    bag = tmp_path / named
    assert read(bag, {"/gap"}) == [(999, "/gap", {"data": 0.25}), END]
    with pytest.raises(InputError, match=f"no definition of {GRIP_TYPE}.*--messages"):
        read(bag, {"/grip"})
    whole = open_recording(bag)
    assert list(whole.events())[-3:-1] == [(309, "/grip", None), (999, "/gap", {"data": 0.25})]
    assert "--messages" in whole.notes["/grip"]

    definition = tmp_path / "src/cell_msgs/msg/Grip.msg"
    definition.parent.mkdir(parents=True)
    definition.write_text(GRIP)
    assert read(bag, {"/grip"}, messages=tmp_path / "src") == [*GRIPS, END]


def write_mcap(path, messages, *, encoding="json", metadata=None, **options):
    with path.open("wb") as file:
        writer = Writer(file, **options)
        writer.start()
        if metadata:
            writer.add_metadata(trace.METADATA, metadata)
        for time_ns, topic, payload in messages:
            writer.add_message(writer.register_channel(topic, encoding, 0), time_ns, payload, 0)
        writer.finish()
    return path


def test_an_mcap_file_without_an_index_is_read_in_the_order_of_time(tmp_path):
    path = write_mcap(
        tmp_path / "plain.mcap",
        [(2, "a", b"2"), (1, "a", b'{"x": 1}'), (999, "b", b"not read")],
        use_chunking=False,
        use_statistics=False,
        index_types=IndexType.NONE,
    )
    assert read(path, {"a"}) == [(1, "a", {"x": 1}), (2, "a", {"data": 2}), END]


def test_a_changed_byte_in_an_mcap_file_is_noticed(tmp_path):
    path = write_mcap(tmp_path / "a.mcap", [(1, "a", b"12345")], compression=CompressionType.NONE)
    path.write_bytes(path.read_bytes().replace(b"12345", b"12346"))
    with pytest.raises(InputError, match="damaged"):
        read(path)


def test_what_an_mcap_file_may_hold_that_we_cannot_read(tmp_path):
    with pytest.raises(InputError, match="encoded as 'flatbuffer'"):
        read(write_mcap(tmp_path / "a.mcap", [(1, "a", b"")], encoding="flatbuffer"), {"a"})
    with pytest.raises(InputError, match="a newer Playprobe"):
        read(write_mcap(tmp_path / "b.mcap", [], metadata={"format": str(trace.FORMAT + 1)}))


def test_our_own_trace_keeps_its_order_and_its_marks(tmp_path):
    events = [Event(1, "b", {"x": 1}), Event(1, "a", None), Event(2, Mark.GAP, {}), Event(*END)]
    with trace.TraceWriter(tmp_path / "trace.mcap") as writer:
        for event in events:
            writer.write(event._replace(topic=str(event.topic)))
    assert read(tmp_path / "trace.mcap", {"a", "b"}) == events


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent.bag", "no such file"), ("", "not a ROS 2 bag"), ("run.xlsx", "ends in .bag")],
)
def test_what_is_no_recording(tmp_path, name, message):
    (tmp_path / "run.xlsx").write_text("x")
    (tmp_path / "notes.txt").write_text("x")
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


@pytest.mark.parametrize("mode", ["MESSAGE", "FILE"])
@pytest.mark.parametrize("storage", ["mcap", "sqlite"])
def test_a_compressed_bag_is_read_with_or_without_its_folder(tmp_path, storage, mode):
    bag = write(tmp_path / storage, mode)
    (file,) = bag.glob(f"{storage}.*")
    assert read(bag, {"/grip"}) == [*GRIPS, END]
    assert read(file.rename(tmp_path / file.name), {"/grip"}) == [*GRIPS, END]


def test_a_file_that_was_compressed_afterwards(tmp_path, monkeypatch):
    packed = gzip.compress(write(tmp_path / "run.bag").read_bytes())
    (path := tmp_path / "run.bag.gz").write_bytes(packed)
    assert read(path, {"/grip"}) == [*GRIPS, END]
    (cut := tmp_path / "cut.csv.gz").write_bytes(gzip.compress(b"time,x\n0,1\n1,2\n")[:-4])
    with pytest.raises(InputError, match="cut short"):
        read(cut)
    monkeypatch.setattr(compression, "ANY_RATIO_BELOW", 1000)
    monkeypatch.setattr(compression, "LARGEST_RATIO", 2)
    with pytest.raises(InputError, match="expands to more than the limit"):
        read(path)


@pytest.mark.parametrize(
    "script",
    [
        "UPDATE topics SET offered_qos_profiles = '- history: 1'",
        "UPDATE message_definitions SET encoding = 'unknown', encoded_message_definition = '' "
        f"WHERE topic_type = '{FLOAT_TYPE}'",
        "UPDATE topics SET serialization_format = 'other' WHERE name = '/gap'",
        "UPDATE messages SET data = data || zeroblob(8)",
    ],
    ids=["qos", "undefined", "format", "padded"],
)
def test_what_sound_bags_have_is_no_damage(tmp_path, script):
    (tmp_path / "50% #1?").mkdir()
    change(bag := write(tmp_path / "sqlite").rename(tmp_path / "50% #1?/sqlite"), script)
    assert read(bag, {"/grip"}) == [*GRIPS, END]


def test_a_message_of_another_definition_is_named_as_such(tmp_path):
    change(bag := write(tmp_path / "sqlite"), "UPDATE messages SET data = substr(data, 1, 8)")
    with pytest.raises(InputError, match=f"on /grip, the message at 10 ns is no {GRIP_TYPE}: it"):
        read(bag, {"/grip"})


def write_ros1(path, sent, method="LZ4", chunk_size=2**20):
    """`sent` has times, topics and texts."""
    writer, store = rosbag1.Writer(path), get_typestore(Stores.ROS1_NOETIC)
    if method:
        writer.set_compression(writer.CompressionFormat[method])
    writer.chunk_threshold = chunk_size
    with writer:
        connections = {}
        for time_ns, topic, text in sent:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, TEXT_TYPE, typestore=store)
            writer.write(connections[topic], time_ns, struct.pack("<I", len(text)) + text)
    return path


TEXT_TYPE = "std_msgs/msg/String"


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.integers(0, 9), st.sampled_from(["/a", "/b"])), min_size=1, max_size=20),
    st.sampled_from([None, "LZ4", "BZ2"]),
    st.integers(1, 500),
)
def test_a_ros1_bag_comes_in_the_order_of_time(tmp_path_factory, sent, method, chunk_size):
    sent = [(time, topic, b"%d" % number) for number, (time, topic) in enumerate(sent)]
    path = write_ros1(tmp_path_factory.mktemp("ros1") / "a.bag", sent, method, chunk_size)
    wanted = [(time, topic, {"data": text.decode()}) for time, topic, text in sent if topic == "/a"]
    assert read(path, {"/a"})[:-1] == sorted(wanted, key=lambda message: message[0])


def test_text_that_is_not_utf8_is_no_damage(tmp_path):
    bag = write_ros1(tmp_path / "a.bag", [(1, "/a", b"caf\xe9")])
    assert read(bag, {"/a"})[0].data == {"data": "caf\ufffd"}


@pytest.mark.parametrize("name", ["big.bag", "big.mcap"])
def test_a_small_file_with_a_huge_chunk_takes_little_memory(tmp_path, monkeypatch, name):
    sent = [(1, "/a", b"1"), *[(2, "/text", b" " * 10_000_000 + b"1")] * 4, (3, "/a", b"2")]
    path = (write_ros1 if name == "big.bag" else write_mcap)(
        tmp_path / name, sent, chunk_size=2**32
    )
    read(path, {"/a"})  # for its imports
    tracemalloc.start()
    times = [event.time_ns for event in read(path, {"/a"})]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert times == [1, 3, 3]
    assert peak < 5_000_000
    monkeypatch.setattr(ordering, "LARGEST_BACKLOG", 25_000_000)
    with pytest.raises(InputError, match="more than the limit of 25 MB of messages"):
        read(path, {"/text"})


def test_the_parts_of_a_split_bag_are_one_recording_and_numbered_runs_are_not(tmp_path):
    def bag(name, start):
        sent = [((start * 10 + n) * 10**8, "/a", b"") for n in range(50)]
        return write_ros1(tmp_path / name, sent)

    parts = [bag(f"cell_2024-01-31-08-30-{5 * n:02}_{n}.bag", 5 * n) for n in range(11)]
    again, later = [bag("run_0.bag", 0), bag("run_1.bag", 0)], bag("run_2.bag", 60)
    assert find_recordings([tmp_path]) == [tuple(parts), *((each,) for each in (*again, later))]
    events = list(open_recording(*parts).events())
    assert [event.time_ns for event in events[1:-1]] == [n * 10**8 for n in range(550)]
    with pytest.raises(InputError, match="holds 4 recordings"):
        open_recording(tmp_path)


def test_protobuf_as_the_foxglove_sdk_writes_it(tmp_path):
    context = foxglove.Context()
    with foxglove.open_mcap(tmp_path / "a.mcap", context=context):
        pose = messages.Pose(position=messages.Vector3(x=1.5, y=0, z=-2))
        channels.PoseChannel("/pose", context=context).log(pose, log_time=5)
        scan = messages.LaserScan(frame_id="laser", ranges=[2, float("inf")])
        channels.LaserScanChannel("/scan", context=context).log(scan, log_time=6)
    pose, scan, _ = (event.data for event in read(tmp_path / "a.mcap", {"/pose", "/scan"}))
    assert pose == {"position": {"x": 1.5, "y": 0, "z": -2}, "orientation": None}
    assert (scan["frame_id"], scan["ranges"]) == ("laser", [2, float("inf")])
