import socket
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import msgpack
import pytest

from playprobe.core.errors import InputError, TargetError
from playprobe.protocol import stream as streams
from playprobe.protocol.broker import Broker, Tls
from playprobe.protocol.embedded import embedded_broker
from playprobe.protocol.marks import Live, Mark
from playprobe.protocol.mqtt_stream import MqttStream, Route
from playprobe.protocol.stream import Inbox
from tests.mosquitto import PATIENCE, Client
from tests.protocol.reading import drained, on, read_until

pytest_plugins = ["tests.mosquitto"]

ROUTES = {"/arm": Route("cell/arm"), "/packed": Route("cell/packed", "msgpack")}


def stream_from(server, **changes):
    return MqttStream(replace(Broker.parse(server.address), **changes), ROUTES)


def test_a_burst_arrives_whole_and_in_order_before_the_drain_ends(mosquitto):
    with stream_from(mosquitto) as stream:
        cell = mosquitto.client()
        for n in range(900):
            cell.send("cell/arm", {"n": n}, confirm=n == 899)
        events = drained(stream)
    assert on("/arm", events) == [{"n": n} for n in range(900)]
    assert all(a.time_ns < b.time_ns for a, b in pairwise(events))


def test_payloads(mosquitto):
    with stream_from(mosquitto) as stream:
        cell = mosquitto.client()
        cell.send("cell/packed", msgpack.packb({"x": [1.5]}))
        for payload in (b"2.5", b"{broken", b"", b'{"x": NaN}'):
            cell.send("cell/arm", payload)
        events = drained(stream)
    assert on("/packed", events) == [{"x": [1.5]}]
    assert on("/arm", events) == [{"data": 2.5}, None, None, {"x": None}]
    (note,) = on(Mark.NOTE, events)
    assert "/arm is unreadable (not JSON" in note["text"]


def test_retained_messages_are_told_apart_and_can_be_had_again(mosquitto):
    mosquitto.client().send("cell/arm", {"x": 1}, retain=True)
    with stream_from(mosquitto) as stream:
        stream.ask_retained(["/arm"])
        events = drained(stream)
    assert on(Live.RETAINED, events) == [("/arm", {"x": 1})] * 2
    assert not on("/arm", events)


def test_a_restart_leaves_a_gap_and_a_new_subscription(mosquitto):
    with stream_from(mosquitto) as stream:
        mosquitto.restart()
        events = read_until(stream, Mark.NOTE)
        mosquitto.client().send("cell/arm", {"x": 2})
        events += drained(stream)
    topics = [event.topic for event in events]
    assert topics == [Mark.START, Mark.GAP, Mark.DOUBT, Mark.NOTE, "/arm", Live.DRAINED]


def test_the_clock_stands_still_while_the_broker_does_not_answer(mosquitto, monkeypatch):
    monkeypatch.setattr(streams, "DRAIN_SECONDS", 0.5)
    with stream_from(mosquitto) as stream:
        read_until(stream, Live.TICK)
        with mosquitto.frozen():
            events = drained(stream)
    gap, doubt, end = events[-3:]
    assert (gap.topic, doubt.topic) == (Mark.GAP, Mark.DOUBT)
    assert "did not answer at the end" in doubt.data["text"]
    assert end.time_ns - gap.time_ns >= 0.5e9


def test_a_broker_that_stalls_leaves_a_gap(mosquitto, monkeypatch):
    monkeypatch.setattr(streams, "DRAIN_SECONDS", 0.3)
    monkeypatch.setattr(streams, "LONGEST_LAG_SECONDS", 0.2)
    with stream_from(mosquitto) as stream, mosquitto.frozen():
        events = read_until(stream, Mark.DOUBT)
    assert "held up for more than 0.2 s" in on(Mark.DOUBT, events)[0]["text"]


def test_a_flood_that_the_broker_may_have_thinned_leaves_a_gap(mosquitto, monkeypatch):
    monkeypatch.setattr(streams, "DRAIN_SECONDS", PATIENCE)
    with stream_from(mosquitto) as stream:
        cell = mosquitto.client()
        with stream.inbox._changed:  # Nothing is read meanwhile, as in a process that stalls.
            for n in range(3000):
                cell.send("cell/arm", "x" * 2000, confirm=n == 2999)
        doubts = on(Mark.DOUBT, drained(stream))
    assert any("piled up" in doubt["text"] for doubt in doubts)


def test_the_clock_runs_on_while_nothing_is_published(mosquitto):
    with stream_from(mosquitto) as stream:
        start = read_until(stream, Mark.START)[0].time_ns
        while not (ticks := stream.inbox.take(60)) or ticks[-1].time_ns < start + 0.2e9:
            assert ticks


def test_a_full_backlog_becomes_a_gap():
    inbox = Inbox(capacity=2500)
    for n in range(5):
        inbox.put("a", n, 1000)
    assert [event.topic for event in inbox.take(0)] == ["a", "a", Mark.GAP, Mark.DOUBT, Live.TICK]
    inbox.put("a", 5, 1000)
    (event, _) = inbox.take(0)
    assert (event.data, event.time_ns) == (5, pytest.approx(time.time_ns(), abs=600e9))


def test_passwords(start_mosquitto):
    server = start_mosquitto(account=("qa", "s3cret"))
    for account in ({}, {"user": "qa", "password": "guess"}):
        refused = pytest.raises(TargetError, match="Check the user and the password")
        with refused, stream_from(server, **account):
            pass
    with stream_from(server, user="qa", password="s3cret") as stream:
        server.client().send("cell/arm", 1)
        assert on("/arm", drained(stream)) == [{"data": 1}]


def test_tls_checks_both_sides(start_mosquitto, certificates):
    server = start_mosquitto(tls=certificates, settings=["require_certificate true"])
    full = Tls(*map(Path, certificates))
    for changes, message in [
        ({}, "--tls"),
        ({"tls": Tls()}, "certificate verify failed"),
        ({"tls": Tls(full.ca)}, "certificate|--tls"),
    ]:
        with pytest.raises(TargetError, match=message), stream_from(server, **changes):
            pass
    with stream_from(server, tls=full) as stream:
        server.client().send("cell/arm", 1)
        assert on("/arm", drained(stream)) == [{"data": 1}]
    with pytest.raises(InputError, match="Give PEM files"):
        stream_from(server, tls=Tls(full.key))


def test_a_broker_that_is_not_there(mosquitto):
    mosquitto.stop()
    with pytest.raises(TargetError, match="Cannot connect"), stream_from(mosquitto):
        pass


def test_the_embedded_broker_relays_a_burst_and_frees_its_port():
    with embedded_broker(Broker("127.0.0.1", 0)) as broker, MqttStream(broker, ROUTES) as stream:
        with pytest.raises(TargetError, match="already in use"), embedded_broker(broker):
            pass
        cell = Client(broker.port)
        for n in range(500):
            cell.send("cell/arm", {"n": n}, confirm=n == 499)
        assert on("/arm", drained(stream)) == [{"n": n} for n in range(500)]
        cell.close()
    with embedded_broker(broker) as again:
        assert again == broker


def test_the_embedded_broker_loses_nothing_of_a_client_that_leaves_at_once():
    with embedded_broker(Broker("127.0.0.1", 0)) as broker, MqttStream(broker, ROUTES) as stream:
        # Sent in one piece, so that the leave is there before the first message is read.
        connect, leave = b"\x10\x0d\0\4MQTT\4\2\0\0\0\1c", b"\xe0\0"
        burst = b"".join(b'\x30\x13\0\x08cell/arm{"n":%3d}' % n for n in range(500))
        with socket.create_connection((broker.host, broker.port), PATIENCE) as cell:
            cell.sendall(connect + burst + leave)
            cell.makefile("rb").read()
        assert on("/arm", drained(stream)) == [{"n": n} for n in range(500)]


@pytest.mark.parametrize(
    ("address", "url", "user"),
    [
        ("localhost", "mqtt://localhost:1883", None),
        ("mqtts://cell.test", "mqtts://cell.test:8883", None),
        ("mqtt://q%40a:s3cret@[::1]:7/", "mqtt://[::1]:7", "q@a"),
    ],
)
def test_addresses(address, url, user):
    broker = Broker.parse(address)
    assert (broker.url, broker.user) == (url, user)
    assert "s3cret" not in repr(broker)


@pytest.mark.parametrize("address", ["", "host:port", "host:99999", "http://qa:s3cret@host"])
def test_bad_addresses(address):
    with pytest.raises(InputError, match="Write HOST:PORT") as caught:
        Broker.parse(address)
    assert "s3cret" not in str(caught.value)


def test_a_wildcard_is_no_topic():
    with pytest.raises(InputError, match="wildcard"):
        MqttStream(Broker.parse("localhost"), {"cell/#": Route("cell/#")})
