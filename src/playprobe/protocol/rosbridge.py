"""The topics of a live ROS system, through version 2 of the rosbridge protocol."""

import threading
import time
from collections.abc import Collection
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import orjson

from playprobe.core.errors import InputError, TargetError, require
from playprobe.protocol.broker import Tls
from playprobe.protocol.marks import Live
from playprobe.protocol.payloads import LARGEST, from_json
from playprobe.protocol.stream import CONNECT_SECONDS, KEEPALIVE_SECONDS, RETRY_SECONDS, Stream

_ASK_AGAIN_SECONDS = 0.5
_FIXED_FRAMES = "/tf_static"


class RosbridgeStream(Stream):
    def __init__(self, url: str, topics: Collection[str], tls: Tls | None = None) -> None:
        self._address = url if "://" in url else f"{'wss' if tls else 'ws'}://{url}"
        scheme, _, rest = self._address.partition("://")
        super().__init__(f"{scheme}://{rest.rpartition('@')[2].partition('?')[0]}", topics)
        try:
            parts = urlsplit(self._address)
            if scheme not in ("ws", "wss") or not parts.hostname or parts.port == 0:
                raise ValueError(url)
        except ValueError as error:
            message = f"'{self.url}' is not a rosbridge address. Write it as ws://HOST:9090."
            raise InputError(message) from error
        if tls and scheme == "ws":
            raise InputError(f"{self.url} is not encrypted, but TLS was asked for. Write wss://.")
        self._context = (tls or Tls()).context() if scheme == "wss" else None
        self._client = require("websockets.sync.client", "ros")
        self._failures = (OSError, require("websockets.exceptions", "ros").WebSocketException)
        self._thread = threading.Thread(target=self._follow, name="rosbridge", daemon=True)
        self._socket: Any = None
        self._idle = threading.Event()
        self._told: set[str] = set()
        self._frames: dict[str, Any] = {}

    def _open(self) -> None:
        try:
            self._connect()
        except self._failures as error:
            raise TargetError(
                f"Cannot connect to {self.url}: {error}. Check that rosbridge_websocket runs there."
            ) from error
        self._thread.start()
        if not self._round_trip(CONNECT_SECONDS):
            self._closing.set()
            self._close()
            raise TargetError(f"{self.url} took the connection but does not answer.")

    def _close(self) -> None:
        self._socket.close()
        self._thread.join()
        self._socket.close()  # The thread may have made a new one meanwhile.

    def ask_retained(self, topics: Collection[str]) -> None:
        """The server repeats no latched message, so the fixed frames are kept here."""
        if _FIXED_FRAMES in topics and self._frames:
            frames = {"transforms": list(self._frames.copy().values())}
            self.inbox.put(Live.RETAINED, (_FIXED_FRAMES, frames))

    def _round_trip(self, timeout: float) -> bool:
        socket = self._socket
        try:
            if not socket.ping(ack_on_close=True).wait(timeout) or socket.close_code is not None:
                return False
        except self._failures:
            return False
        # The library answers pings on its own thread, which may be ahead of ours.
        self._idle.clear()
        return self._idle.wait(timeout) and self.connected

    def _connect(self) -> None:
        self._socket = self._client.connect(
            self._address,
            ssl=self._context,
            proxy=None,
            open_timeout=CONNECT_SECONDS,
            close_timeout=1,
            ping_interval=KEEPALIVE_SECONDS,
            ping_timeout=KEEPALIVE_SECONDS,
            max_size=LARGEST,
        )
        self._subscribe(self.topics)

    def _subscribe(self, topics: Collection[str]) -> None:
        for topic in sorted(topics):
            request = {"op": "subscribe", "id": f"playprobe:{topic}", "topic": topic}
            self._socket.send(orjson.dumps(request).decode())

    def _follow(self) -> None:
        while True:
            with suppress(*self._failures):
                self._read()
            if not self._closing.is_set():
                self._lost()
            self._idle.set()
            if not self._reconnect():
                return
            self._back()

    def _reconnect(self) -> bool:
        while not self._closing.wait(RETRY_SECONDS):
            self._socket.close()
            with suppress(*self._failures):
                self._connect()
                return True
        return False

    def _read(self) -> None:
        silent = set(self.topics)
        asked = time.monotonic()
        while not self._closing.is_set():
            for frame in self._waiting():
                silent.discard(self._receive(frame))
            # The server turns down a topic that nobody publishes yet, since it has no type.
            if silent and time.monotonic() - asked > _ASK_AGAIN_SECONDS:
                self._subscribe(silent)
                asked = time.monotonic()

    def _waiting(self) -> list[str | bytes]:
        try:
            return [self._socket.recv(timeout=0)]
        except TimeoutError:
            self._idle.set()
        try:
            return [self._socket.recv(timeout=0.02)]
        except TimeoutError:
            return []

    def _receive(self, frame: str | bytes) -> str:
        """Give the topic that the frame was on, if any."""
        try:
            operation = from_json(frame)
            kind, topic = operation["op"], str(operation.get("topic"))
        except (ValueError, TypeError, KeyError):
            self.inbox.gap(f"{self.url} sent something that is not a rosbridge operation in JSON.")
            return ""
        if kind == "fragment":
            self.inbox.gap(f"{self.url} split a message that is too large. Raise max_message_size.")
        if kind == "status" and operation.get("level") == "error":
            self._tell(f"{self.url} says: {str(operation.get('msg'))[:300]}")
        if kind != "publish" or topic not in self.topics:
            return ""
        message = operation.get("msg")
        self.inbox.put(topic, message if isinstance(message, dict) else None, len(frame))
        if topic == _FIXED_FRAMES:
            with suppress(TypeError, KeyError):
                self._frames |= {link["child_frame_id"]: link for link in message["transforms"]}
        return topic

    def _tell(self, text: str) -> None:
        if text not in self._told and len(self._told) <= len(self.topics):
            self._told.add(text)
            self.inbox.note(text)
