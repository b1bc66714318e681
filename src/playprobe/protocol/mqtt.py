"""A connection to an MQTT broker that subscribes again whenever it comes back."""

import ssl
import threading
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any, Self

from playprobe.core.errors import InputError, TargetError, require
from playprobe.protocol.broker import Broker
from playprobe.protocol.stream import CONNECT_SECONDS, KEEPALIVE_SECONDS, RETRY_SECONDS

Listener = Callable[[bytes, bool], None]
"""Takes a payload and whether the broker had retained it."""


class Connection:
    """The callbacks run on the network's thread. All traffic is QoS 0, which keeps its order."""

    def __init__(
        self,
        broker: Broker,
        *,
        on_lost: Callable[[], None] = lambda: None,
        on_back: Callable[[], None] = lambda: None,
        will: tuple[str, bytes] | None = None,
    ) -> None:
        paho = require("playprobe.protocol.paho_client", "mqtt")
        self.url = broker.url
        self._broker = broker
        self._listeners: defaultdict[str, list[Listener]] = defaultdict(list)
        self._on_lost, self._on_back = on_lost, on_back
        self._changed = threading.Condition()
        self._asking = threading.Lock()
        self._subscribed = self._opened = False
        self._refusal: str | None = None
        self._answered: int | None = None
        name = f"playprobe{uuid.uuid4().hex[:14]}"
        self._client = client = paho.Client(name)
        client.connect_timeout = CONNECT_SECONDS
        client.reconnect_delay_set(RETRY_SECONDS, RETRY_SECONDS)
        if broker.user:
            client.username_pw_set(broker.user, broker.password)
        if broker.tls:
            client.tls_set_context(broker.tls.context())
        if will:
            client.will_set(*will)
        client.on_connect = self._connected
        client.on_subscribe = self._granted
        client.on_unsubscribe = self._echoed
        client.on_disconnect = self._disconnected
        client.on_message = self._deliver

    def listen(self, topic: str, listener: Listener) -> None:
        """Call this before entering."""
        if {"+", "#", "\0"} & set(topic):
            raise InputError(f"The topic '{topic}' has a wildcard. A signal reads one topic.")
        self._listeners[topic].append(listener)

    def __enter__(self) -> Self:
        url = self.url
        try:
            self._client.connect(self._broker.host, self._broker.port, KEEPALIVE_SECONDS)
        except ssl.SSLError as error:
            advice = "Check --tls-ca, the host name, and that this port speaks TLS."
            raise TargetError(f"TLS with {url} failed: {error}. {advice}") from error
        except (OSError, ValueError) as error:
            advice = "Check the address and --tls, start a broker, or use --embedded-broker."
            raise TargetError(f"Cannot connect to {url}: {error}. {advice}") from error
        self._client.loop_start()
        try:
            with self._changed:
                self._changed.wait_for(lambda: self._subscribed or self._refusal, CONNECT_SECONDS)
                if not self._subscribed:
                    raise TargetError(f"{url} {self._refusal or 'does not answer as a broker.'}")
                self._opened = True
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._opened = False
        self._client.disconnect()
        self._client.loop_stop()
        self._disconnected()

    def publish(self, topic: str, payload: bytes) -> None:
        self._client.publish(topic, payload)

    def ask_retained(self, topics: Collection[str]) -> None:
        """A broker sends what it retains on every subscription, a repeated one too."""
        if self._subscribed:
            self._subscribe(topics)

    def await_subscribed(self, timeout: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._subscribed, timeout)

    def round_trip(self, timeout: float) -> bool:
        """Every broker answers an unsubscribe, whatever it allows this user to publish."""
        with self._asking:
            if not self._subscribed:
                return False
            _, request = self._client.unsubscribe("playprobe/round-trip")
            with self._changed:
                self._changed.wait_for(
                    lambda: self._answered == request or not self._subscribed, timeout
                )
                answered, self._answered = self._answered, None
                return request is not None and answered == request

    def _subscribe(self, topics: Collection[str]) -> None:
        self._client.subscribe([(topic, 0) for topic in topics])

    def _deliver(self, _: Any, __: Any, message: Any) -> None:
        for listener in self._listeners.get(message.topic, ()):
            listener(message.payload, message.retain)

    def _connected(self, _: Any, __: Any, ___: Any, reason: Any, ____: Any) -> None:
        if reason.is_failure:
            self._refuse(f"refused the connection: {reason}. Check the user and the password.")
            return
        self._subscribe(self._listeners)

    def _granted(self, _: Any, __: Any, ___: int, reasons: list[Any], ____: Any) -> None:
        if self._subscribed:
            return
        pairs = zip(self._listeners, reasons, strict=False)
        if denied := [topic for topic, reason in pairs if reason.is_failure]:
            self._refuse(f"does not let this user subscribe to {', '.join(denied)}.")
            return
        with self._changed:
            self._subscribed = True
            self._changed.notify_all()
        if self._opened:
            self._on_back()

    def _echoed(self, _: Any, __: Any, request: int, *___: Any) -> None:
        with self._changed:
            self._answered = request
            self._changed.notify_all()

    def _disconnected(self, *_: Any) -> None:
        with self._changed:
            if self._subscribed and self._opened:
                self._on_lost()
            self._subscribed = False
            self._refuse("closed the connection. Does it need --tls, or a client certificate?")

    def _refuse(self, reason: str) -> None:
        with self._changed:
            self._refusal = self._refusal or reason
            self._changed.notify_all()
