"""Reading a live stream in a test."""

import time

from playprobe.protocol.marks import Live
from tests.mosquitto import PATIENCE


def read_until(stream, topic):
    """The events up to the batch that holds one on `topic`, without the ticks."""
    events, deadline = [], time.monotonic() + PATIENCE
    while not any(event.topic == topic for event in events):
        assert time.monotonic() < deadline, f"nothing on {topic} among {events}"
        events += stream.inbox.take(1)
    return [event for event in events if event.topic != Live.TICK]


def drained(stream):
    stream.drain(None)
    return read_until(stream, Live.DRAINED)


def on(topic, events):
    return [event.data for event in events if event.topic == topic]
