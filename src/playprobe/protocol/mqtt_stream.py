"""MQTT messages as events, under the names that the rules use."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any, NamedTuple

from playprobe.protocol.broker import Broker
from playprobe.protocol.marks import Live
from playprobe.protocol.mqtt import Connection
from playprobe.protocol.payloads import Decoder, as_message, decoder
from playprobe.protocol.stream import Stream


class Route(NamedTuple):
    """Where the messages of a rule file's topic travel, and how they are encoded."""

    mqtt_topic: str
    encoding: str = "json"


class MqttStream(Stream):
    def __init__(self, broker: Broker, routes: Mapping[str, Route]) -> None:
        super().__init__(broker.url, routes)
        self.connection = Connection(broker, on_lost=self._lost, on_back=self._back)
        self._routes = routes
        self._unreadable: set[str] = set()
        for topic, (mqtt_topic, encoding) in routes.items():
            self.connection.listen(mqtt_topic, partial(self._receive, topic, decoder(encoding)))

    def ask_retained(self, topics: Collection[str]) -> None:
        self.connection.ask_retained({self._routes[topic].mqtt_topic for topic in topics})

    def _open(self) -> None:
        self.connection.__enter__()

    def _close(self) -> None:
        self.connection.__exit__()

    def _round_trip(self, timeout: float) -> bool:
        return self.connection.round_trip(timeout)

    def _receive(self, topic: str, decode: Decoder, payload: bytes, retained: bool) -> None:
        message = self._decoded(topic, decode, payload)
        if retained:
            self.inbox.put(Live.RETAINED, (topic, message), len(payload))
        else:
            self.inbox.put(topic, message, len(payload))

    def _decoded(self, topic: str, decode: Decoder, payload: bytes) -> dict[str, Any] | None:
        try:
            data = decode(payload)
        except ValueError as error:
            if topic not in self._unreadable:
                self._unreadable.add(topic)
                self.inbox.note(
                    f"A message on {topic} is unreadable ({error}), so its signals are unknown "
                    "until the next good one. If all are, check --payload."
                )
            return None
        return None if data is None else as_message(data)
