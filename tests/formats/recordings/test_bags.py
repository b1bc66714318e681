import sqlite3
from contextlib import closing

import numpy as np
import pytest
from mcap.writer import CompressionType, IndexType, Writer
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from playprobe.core.errors import InputError
from playprobe.core.event import Event
from playprobe.formats import trace
from playprobe.formats.recordings import open_recording
from playprobe.protocol.marks import Mark

GRIP = "uint8 OPEN=1\nfloat64 force\nfloat32[] fingers\nuint8[] raw\n"
GRIP_TYPE, FLOAT_TYPE = "cell_msgs/msg/Grip", "std_msgs/msg/Float64"
GRIPS = [(10 + n, "/grip", {"force": n, "fingers": [0.5], "raw": [7]}) for n in range(300)]
END = (999, Mark.END, {})


def write(path):
    """A bag with a type of its own on /grip, then one standard message on /gap."""
    ros1 = path.suffix == ".bag"
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    store.register(get_types_from_msg(GRIP, GRIP_TYPE))
    pack = store.serialize_ros1 if ros1 else store.serialize_cdr
    plugin = rosbag2.StoragePlugin["MCAP" if path.name == "mcap" else "SQLITE3"]
    bag = rosbag1.Writer(path) if ros1 else rosbag2.Writer(path, version=9, storage_plugin=plugin)
    if path.stem == "lz4":
        bag.set_compression(bag.CompressionFormat.LZ4)
    with bag:
        grip = bag.add_connection("/grip", GRIP_TYPE, typestore=store)
        gap = bag.add_connection("/gap", FLOAT_TYPE, typestore=store)
        for time_ns, _, data in GRIPS:
            message = store.types[GRIP_TYPE](data["force"], np.float32([0.5]), np.uint8([7]))
            bag.write(grip, time_ns, pack(message, GRIP_TYPE))
        bag.write(gap, 999, pack(store.types[FLOAT_TYPE](0.25), FLOAT_TYPE))
    return path


def read(path, topics=None, **hints):
    return list(open_recording(path, **hints).events(topics))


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
    assert list(recording.events({"/grip"})) == [*GRIPS, END]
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


def test_messages_that_the_index_lists_must_be_there(tmp_path):
    bag = write(tmp_path / "sqlite")
    change(bag, "DELETE FROM messages WHERE timestamp > 200")
    with pytest.raises(InputError, match="only 191 of the 301 messages"):
        read(bag)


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
    with pytest.raises(InputError, match="encoded as 'protobuf'"):
        read(write_mcap(tmp_path / "a.mcap", [(1, "a", b"")], encoding="protobuf"), {"a"})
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
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)
