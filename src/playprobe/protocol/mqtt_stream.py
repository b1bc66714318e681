"""MQTT messages as events, under the names that the rules use."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import NamedTuple

from playprobe.oracle.language.ambiguity import NOT_FINITE
from playprobe.protocol.broker import Broker
from playprobe.protocol.marks import Live
from playprobe.protocol.mqtt import Connection
from playprobe.protocol.payloads import Decoder, decoder
from playprobe.protocol.stream import Stream


class Route(NamedTuple):
    """Where the messages of a rule file's topic travel, and how they are encoded."""

    mqtt_topic: str
    encoding: str = "json"
    bridged: bool = False
    """Whether they come out of ROS, with null for each number that is not finite."""


class MqttStream(Stream):
    def __init__(
        self, broker: Broker, routes: Mapping[str, Route], *, from_ros: bool = False
    ) -> None:
        super().__init__(broker.url, routes)
        self.connection = Connection(broker, on_lost=self._lost, on_back=self._back)
        self._routes = routes
        self.from_ros = from_ros
        for topic, (mqtt_topic, encoding, bridged) in routes.items():
            decode = decoder(encoding, NOT_FINITE if bridged else None)
            self.connection.listen(mqtt_topic, partial(self._receive, topic, decode))

    def ask_retained(self, topics: Collection[str]) -> None:
        self.connection.ask_retained({self._routes[topic].mqtt_topic for topic in topics})

    def _open(self) -> None:
        self.connection.__enter__()

    def _close(self) -> None:
        self.connection.__exit__()

    def _round_trip(self, timeout: float) -> bool:
        return self.connection.round_trip(timeout)

    def _receive(self, topic: str, decode: Decoder, payload: bytes, retained: bool) -> None:
        message = self._decoded(topic, decode, payload, "If all are, check --payload.")
        if retained:
            self.inbox.put(Live.RETAINED, (topic, message), len(payload))
        else:
            self.inbox.put(topic, message, len(payload))
