import math
from pathlib import Path

import pytest

from playprobe.core.errors import InputError, TargetError
from playprobe.protocol.broker import Tls
from playprobe.protocol.marks import Live, Mark
from playprobe.protocol.rosbridge import RosbridgeStream
from tests.protocol.reading import drained, on, read_until
from tests.protocol.rosbridge_stand_in import Rosbridge

pytest_plugins = ["tests.mosquitto"]


def test_a_burst_arrives_whole():
    with Rosbridge("/odom") as ros, RosbridgeStream(ros.url, ["/odom"]) as stream:
        for n in range(1000):
            ros.publish("/odom", {"n": n})
        events = drained(stream)
    assert on("/odom", events) == [{"n": n} for n in range(1000)]
    assert not on(Mark.DOUBT, events)


@pytest.mark.parametrize("rosapi", [True, False])
def test_only_a_topic_whose_publisher_comes_late_is_in_doubt(rosapi):
    topics = ["/slow", "/late", "/never"]
    with Rosbridge("/slow", rosapi=rosapi) as ros, RosbridgeStream(ros.url, topics) as stream:
        ros.advertise_late("/late")
        ros.publish("/late", {"data": True})
        events = read_until(stream, "/late")
        ros.publish("/slow", {"data": 1})
        events += drained(stream)
    assert (on("/late", events), on("/slow", events)) == ([{"data": True}], [{"data": 1}])
    (doubt,) = on(Mark.DOUBT, events)
    assert (doubt["topic"], "first messages may be lost" in doubt["text"]) == ("/late", True)


def test_infinities_arrive_wherever_the_server_can_send_them():
    types = {"/scan": "sensor_msgs/msg/LaserScan", "/joints": "sensor_msgs/msg/JointState"}
    types |= {"/odom": "nav_msgs/msg/Odometry"}
    scan = {"range_max": math.inf, "ranges": [0.5, math.inf, -math.inf]}
    with Rosbridge(types=types) as ros, RosbridgeStream(ros.url, types) as stream:
        ros.publish("/scan", scan)
        assert on("/scan", drained(stream)) == [scan]
    assert ros.compressions == {"/scan": "cbor", "/joints": "none", "/odom": "none"}


def test_a_type_that_the_server_lacks_is_a_doubt():
    types = {"/stop": "cell_msgs/msg/Stop", "/beat": "std_msgs/msg/Empty"}
    with Rosbridge(types=types) as ros, RosbridgeStream(ros.url, types) as stream:
        (doubt,) = on(Mark.DOUBT, drained(stream))
    assert "lacks cell_msgs/Stop" in doubt["text"]
    assert stream.unreadable_topics == {"/stop": doubt["text"]}


def test_a_lost_connection_leaves_a_gap_and_a_new_subscription():
    with Rosbridge("/odom") as ros, RosbridgeStream(ros.url, ["/odom"]) as stream:
        ros.publish("/odom", {"n": 1})
        ros.hang_up()
        ros.publish("/odom", {"n": 2})
        events = read_until(stream, Mark.NOTE) + drained(stream)
    topics = [event.topic for event in events if event.topic != Mark.NOTE]
    assert topics == [Mark.START, "/odom", Mark.GAP, Mark.DOUBT, "/odom", Live.DRAINED]


def test_errors_and_noise_from_the_server_are_reported():
    with Rosbridge("/odom") as ros, RosbridgeStream(ros.url, ["/odom"]) as stream:
        ros.subscriber("/odom").send('{"op": "status", "level": "error", "msg": "no such type"}')
        ros.subscriber("/odom").send("<html>")
        ros.subscriber("/odom").send('{"op": "fragment", "data": "{", "num": 0, "total": 2}')
        events = drained(stream)
    assert on(Mark.NOTE, events) == [{"text": f"{ros.url} says: no such type"}]
    noise, fragment = on(Mark.DOUBT, events)
    assert "not a rosbridge operation" in noise["text"]
    assert "Raise max_message_size" in fragment["text"]


def test_tls(certificates):
    with Rosbridge("/odom", tls=certificates) as ros:
        untrusted = RosbridgeStream(ros.url, ["/odom"])
        with pytest.raises(TargetError, match="certificate verify failed"), untrusted:
            pass
        with RosbridgeStream(ros.url, ["/odom"], Tls(Path(certificates.ca))) as stream:
            ros.publish("/odom", {"n": 1})
            assert on("/odom", drained(stream)) == [{"n": 1}]


def test_a_server_of_another_kind(mosquitto):
    stream = RosbridgeStream(mosquitto.address, ["/odom"])
    with pytest.raises(TargetError, match="Check that rosbridge_websocket runs"), stream:
        pass


@pytest.mark.parametrize("url", ["http://robot.test:9090", "ws://", "ws://robot.test:port"])
def test_bad_addresses(url):
    with pytest.raises(InputError, match="ws://HOST:9090"):
        RosbridgeStream(url, ["/odom"])
