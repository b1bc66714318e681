"""The cell's signals on MQTT, shaped like ROS messages."""

import json
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from controller import BODY_PARTS
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from plant import ARM, FINGERS, PISTONS, Plant

_JOINTS = [*PISTONS, "door", *ARM, *FINGERS]
_TRACKED = ["gripper", "gasket", "slot", *BODY_PARTS]


def messages(ticks: Iterable[Plant]) -> Iterator[tuple[str, dict[str, object]]]:
    """Topics and payloads, stamped with the simulation's time."""
    for plant in ticks:
        sec, milliseconds = divmod(round(plant.seconds * 1000), 1000)
        header = {"stamp": {"sec": sec, "nanosec": milliseconds * 1_000_000}}
        positions = [plant.joint(name) for name in _JOINTS]
        points = {name: plant.position(name).tolist() for name in _TRACKED}
        yield "cell/laser_scan", {"header": header, "ranges": [plant.laser]}
        yield "cell/joint_states", {"header": header, "name": _JOINTS, "position": positions}
        yield "cell/tracking", {"header": header, **points}


def publish(ticks: Iterable[Plant], url: str) -> None:
    """Returns once the broker has every message, so that a test's Stop cannot overtake one."""
    broker, client = urlsplit(url), Client(CallbackAPIVersion.VERSION2)
    client.connect(str(broker.hostname), broker.port or 1883)
    client.loop_start()
    try:
        for topic, payload in messages(ticks):
            client.publish(topic, json.dumps(payload))
        client.publish("cell/status", '"idle"', qos=1).wait_for_publish(timeout=30)
    finally:
        client.disconnect()
        client.loop_stop()
