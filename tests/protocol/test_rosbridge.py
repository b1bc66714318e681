from pathlib import Path

import pytest

from playprobe.core.errors import InputError, TargetError
from playprobe.protocol.broker import Tls
from playprobe.protocol.marks import Live, Mark
from playprobe.protocol.rosbridge import RosbridgeStream
from tests.protocol.reading import drained, on, read_until
from tests.protocol.rosbridge_stand_in import Rosbridge

pytest_plugins = ["tests.mosquitto"]


def test_a_burst_arrives_whole_and_a_late_topic_is_asked_for_again():
    with Rosbridge("/odom") as ros, RosbridgeStream(ros.url, ["/odom", "/late"]) as stream:
        ros.advertise_late("/late")
        ros.publish("/late", {"data": True})
        for n in range(1000):
            ros.publish("/odom", {"n": n})
        events = drained(stream)
    assert on("/odom", events) == [{"n": n} for n in range(1000)]
    assert on("/late", events) == [{"data": True}]
    assert not on(Mark.DOUBT, events)


def test_a_lost_connection_leaves_a_gap_and_a_new_subscription():
    with Rosbridge("/odom") as ros, RosbridgeStream(ros.url, ["/odom"]) as stream:
        ros.publish("/odom", {"n": 1})
        ros.hang_up()
        ros.publish("/odom", {"n": 2})
        topics = [event.topic for event in drained(stream)]
    assert topics == [Mark.START, "/odom", Mark.GAP, Mark.DOUBT, Mark.NOTE, "/odom", Live.DRAINED]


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


def test_fixed_frames_are_kept_for_a_test_that_starts_later():
    links = [{"child_frame_id": name} for name in ("base", "camera")]
    with Rosbridge("/tf_static") as ros, RosbridgeStream(ros.url, ["/tf_static"]) as stream:
        for link in links:
            ros.publish("/tf_static", {"transforms": [link]})
        drained(stream)
        stream.ask_retained(["/tf_static"])
        events = read_until(stream, Live.RETAINED)
    assert on(Live.RETAINED, events) == [("/tf_static", {"transforms": links})]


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
