import random
import threading

from playprobe.protocol.broker import Broker
from playprobe.protocol.mqtt import Connection

pytest_plugins = ["tests.mosquitto"]


def test_a_burst_of_messages_of_any_size_arrives_whole_and_in_order(mosquitto):
    """The sizes lie around those at which a packet's length takes another byte."""
    rng, heard, done = random.Random(0), [], threading.Event()
    sizes = [rng.choice([0, 1, 121, 122, 123, 124, 16_378, 16_379, 16_380]) for _ in range(200)]
    sent = [rng.randbytes(size) for size in sizes]
    host, port = mosquitto.address.split(":")
    connection = Connection(Broker(host, int(port)))
    connection.listen("é", lambda payload, retained: heard.append((payload, retained)))
    connection.listen("end", lambda *_: done.set())
    with connection:
        for payload in sent:
            connection.publish("é", payload)
        connection.publish("end", b"")
        assert done.wait(60)
    assert heard == [(payload, False) for payload in sent]
