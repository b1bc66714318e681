"""Against the server of `foxglove-sdk`, on which `foxglove_bridge` is built."""

import math
from contextlib import contextmanager

import foxglove
import numpy as np
import pytest
from foxglove import channels, messages
from rosbags.typesys import Stores, get_typestore

from playprobe.core.errors import TargetError
from playprobe.protocol.foxglove import FoxgloveStream
from playprobe.protocol.marks import Mark
from tests.protocol.reading import drained, on, read_until

pytest_plugins = ["tests.mosquitto"]


@contextmanager
def serving(**options):
    context = foxglove.Context()
    server = foxglove.start_server(port=0, context=context, **options)
    try:
        yield context, server, f"ws://127.0.0.1:{server.port}"
    finally:
        server.stop()


def ros2_channel(context, topic, name):
    """A function that publishes a message's fields as a ROS 2 node would."""
    store = get_typestore(Stores.ROS2_HUMBLE)
    definition = store.generate_msgdef(name, ros_version=2)[0].encode()
    schema = foxglove.Schema(name=name, encoding="ros2msg", data=definition)
    channel = foxglove.Channel(topic, schema=schema, message_encoding="cdr", context=context)
    return lambda *fields: channel.log(bytes(store.serialize_cdr(store.types[name](*fields), name)))


def test_ros2_protobuf_and_json_channels():
    with serving() as (context, _, url):
        sample = ros2_channel(context, "/sample", "sensor_msgs/msg/ChannelFloat32")
        point = channels.Vector3Channel("/point", context=context)
        plain = foxglove.Channel("/plain", context=context)
        with FoxgloveStream(url, ["/sample", "/point", "/plain"]) as stream:
            sample("beams", np.float32([0.5, math.inf]))
            point.log(messages.Vector3(x=1, y=0, z=2))
            for n in range(500):
                plain.log({"n": n})
            events = drained(stream)
    assert on("/sample", events) == [{"name": "beams", "values": [0.5, math.inf]}]
    assert on("/point", events) == [{"x": 1, "y": 0, "z": 2}]
    assert on("/plain", events) == [{"n": n} for n in range(500)]
    assert not on(Mark.DOUBT, events)


def test_late_and_unreadable_channels_are_in_doubt():
    with serving() as (context, _, url), FoxgloveStream(url, ["/late", "/odd"]) as stream:
        foxglove.Channel("/late", context=context)
        schema = foxglove.Schema(name="A", encoding="flatbuffer", data=b"a")
        foxglove.Channel("/odd", schema=schema, message_encoding="flatbuffer", context=context)
        late, odd = (doubt["text"] for doubt in on(Mark.DOUBT, drained(stream)))
    assert "first messages may be lost" in late
    assert "encoded as 'flatbuffer'" in odd


def test_a_burst_that_overflows_the_servers_queue_is_a_gap():
    with serving() as (context, _, url):
        channel = foxglove.Channel("/a", context=context)
        with FoxgloveStream(url, ["/a"]) as stream:
            for n in range(20_000):
                channel.log(b"%d" % n)
            events = drained(stream)
    assert on(Mark.GAP, events) or len(on("/a", events)) == 20_000


def test_a_server_that_stops_is_a_gap():
    with serving() as (_, server, url), FoxgloveStream(url, ["/a"]) as stream:
        server.stop()
        assert "was lost" in on(Mark.DOUBT, read_until(stream, Mark.DOUBT))[0]["text"]


def test_a_server_of_another_kind(mosquitto):
    stream = FoxgloveStream(mosquitto.address, ["/odom"])
    with pytest.raises(TargetError, match="Check that foxglove_bridge runs"), stream:
        pass
