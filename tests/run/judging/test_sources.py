"""One rule file gives the same verdicts on a bag, over both ROS bridges and over `mqtt_bridge`."""

import math
from contextlib import closing

import msgpack
import numpy as np
import pytest
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_typestore

from playprobe.formats.recordings import open_recording
from playprobe.oracle import parse_rules
from playprobe.protocol.broker import Broker
from playprobe.protocol.foxglove import FoxgloveStream
from playprobe.protocol.mqtt_stream import MqttStream, Route
from playprobe.protocol.rosbridge import RosbridgeStream
from playprobe.run.folder import Folder
from playprobe.run.judging.live import Watch
from playprobe.run.judging.recording import judge_recording
from tests.protocol.reading import drained
from tests.protocol.rosbridge_stand_in import Rosbridge, as_json
from tests.protocol.test_foxglove import ros2_channel, serving

pytest_plugins = ["tests.mosquitto"]

VERDICTS = {
    "pin == 0": "failed",
    "old == 7 and new == 7": "passed",
    "limit <= 0.1": "passed",
    "far > 100": "passed",
    "near > 0": "failed",
}
RULES = parse_rules(
    """[signals]
pin = "/io:data[1]"
old = "/time:data.secs"
new = "/time:data.sec"
limit = "/beams:values[0]"
far = "/beams:values[1]"
near = "/beams:values[2]"
"""
    + "".join(f'[[rules]]\nname = "{each}"\nrequire = "{each}"\n' for each in VERDICTS)
)
BEAMS = np.float32([0.1, math.inf, -math.inf])
TYPES = {
    "/io": "std_msgs/msg/UInt8MultiArray",
    "/time": "std_msgs/msg/Time",
    "/beams": "sensor_msgs/msg/ChannelFloat32",
}
AS_ROSPY_HAS_THEM = {
    "/io": {"data": b"\0\1\0"},
    "/time": {"data": {"secs": 7, "nsecs": 0}},
    "/beams": {"name": "", "values": BEAMS.tolist()},
}


def verdicts(result):
    return {rule.name: rule.verdict for rule in result.rules}


def watched(stream, folder):
    with closing(Watch(RULES, stream, Folder(folder))) as watch:
        for event in drained(stream):
            watch.feed(event)
        live = verdicts(watch.finish())
    assert verdicts(judge_recording(RULES, open_recording(folder / "trace.mcap"), False)) == live
    return live


def test_a_bag(tmp_path):
    store = get_typestore(Stores.ROS1_NOETIC)
    fields = {
        "/io": (store.types["std_msgs/msg/MultiArrayLayout"]([], 0), np.uint8([0, 1, 0])),
        "/time": (store.types["builtin_interfaces/msg/Time"](7, 0),),
        "/beams": ("", BEAMS),
    }
    with Writer(tmp_path / "a.bag") as bag:
        for topic, name in TYPES.items():
            raw = store.serialize_ros1(store.types[name](*fields[topic]), name)
            bag.write(bag.add_connection(topic, name, typestore=store), 1, raw)
    assert verdicts(judge_recording(RULES, open_recording(tmp_path / "a.bag"), False)) == VERDICTS


def test_rosbridge(tmp_path):
    with Rosbridge(types=TYPES) as ros, RosbridgeStream(ros.url, TYPES) as stream:
        for topic, message in AS_ROSPY_HAS_THEM.items():
            ros.publish(topic, message)
        assert watched(stream, tmp_path) == VERDICTS


def test_foxglove(tmp_path):
    with serving() as (context, _, url):
        beams = ros2_channel(context, "/beams", TYPES["/beams"])
        with FoxgloveStream(url, TYPES) as stream:
            beams("", BEAMS)
            on_beams = {name: verdict for name, verdict in VERDICTS.items() if "==" not in name}
            assert watched(stream, tmp_path).items() >= on_beams.items()


@pytest.mark.parametrize("encoding", ["json", "msgpack"])
def test_mqtt_bridge_but_for_the_infinities_that_it_drops(tmp_path, mosquitto, encoding):
    routes = {topic: Route(topic[1:], encoding) for topic in TYPES}
    with MqttStream(Broker.parse(mosquitto.address), routes) as stream:
        bridge = mosquitto.client()
        for topic, message in as_json(AS_ROSPY_HAS_THEM).items():
            bridge.send(topic[1:], message if encoding == "json" else msgpack.packb(message))
        unknown = dict.fromkeys(["far > 100", "near > 0"], "inconclusive")
        assert watched(stream, tmp_path) == VERDICTS | unknown
