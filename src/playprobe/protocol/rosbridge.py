"""The topics of a live ROS system, through version 2 of the rosbridge protocol."""

import asyncio
import threading
from collections.abc import Collection, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import orjson

from playprobe.core.errors import InputError, TargetError, require
from playprobe.protocol.broker import Tls
from playprobe.protocol.marks import Live
from playprobe.protocol.payloads import LARGEST, from_json
from playprobe.protocol.stream import CONNECT_SECONDS, KEEPALIVE_SECONDS, RETRY_SECONDS, Stream

_ASK_AGAIN_SECONDS = 0.5
_FIXED_FRAMES = "/tf_static"

T = TypeVar("T")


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
        # The threaded client reads and writes one TLS socket at once, which can stall it.
        self._client = require("websockets.asyncio.client", "ros")
        self._failures = (OSError, require("websockets.exceptions", "ros").WebSocketException)
        self._socket: Any = None
        self._follower: Future[None] | None = None
        self._told: set[str] = set()
        self._frames: dict[str, Any] = {}

    def _open(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        try:
            self._call(self._connect())
        except self._failures as error:
            self._close()
            raise TargetError(
                f"Cannot connect to {self.url}: {error}. Check that rosbridge_websocket runs there."
            ) from error
        self._follower = asyncio.run_coroutine_threadsafe(self._follow(), self._loop)
        if not self._round_trip(CONNECT_SECONDS):
            self._close()
            raise TargetError(f"{self.url} took the connection but does not answer.")

    def _close(self) -> None:
        self._closing.set()
        self._call(self._hang_up())
        if self._prober.is_alive():
            self._prober.join()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def ask_retained(self, topics: Collection[str]) -> None:
        """The server repeats no latched message, so the fixed frames are kept here."""
        if _FIXED_FRAMES in topics and self._frames:
            frames = {"transforms": list(self._frames.copy().values())}
            self.inbox.put(Live.RETAINED, (_FIXED_FRAMES, frames))

    def _round_trip(self, timeout: float) -> bool:
        return self._call(self._ping(timeout))

    def _call(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _ping(self, timeout: float) -> bool:
        """What came before the answer has been read by then, since tasks wake in order."""
        with suppress(*self._failures):
            async with asyncio.timeout(timeout):
                await (await self._socket.ping())
            return self.connected
        return False

    async def _hang_up(self) -> None:
        if self._follower:
            self._follower.cancel()
        if self._socket:
            await self._socket.close()

    async def _connect(self) -> None:
        self._socket = await self._client.connect(
            self._address,
            ssl=self._context,
            proxy=None,
            open_timeout=CONNECT_SECONDS,
            close_timeout=1,
            ping_interval=KEEPALIVE_SECONDS,
            ping_timeout=KEEPALIVE_SECONDS,
            max_size=LARGEST,
        )
        await self._subscribe(self.topics)

    async def _subscribe(self, topics: Collection[str]) -> None:
        for topic in sorted(topics):
            request = {"op": "subscribe", "id": f"playprobe:{topic}", "topic": topic}
            await self._socket.send(orjson.dumps(request).decode())

    async def _follow(self) -> None:
        while True:
            silent = set(self.topics)
            asking = asyncio.create_task(self._ask_again(silent))
            try:
                with suppress(*self._failures):
                    async for frame in self._socket:
                        silent.discard(self._receive(frame))
            finally:
                asking.cancel()
            if self._closing.is_set():
                return
            self._lost()
            await self._reconnect()
            self._back()

    async def _reconnect(self) -> None:
        while True:
            await asyncio.sleep(RETRY_SECONDS)
            with suppress(*self._failures):
                return await self._connect()

    async def _ask_again(self, silent: set[str]) -> None:
        """The server turns down a topic that nobody publishes yet, since it has no type."""
        with suppress(*self._failures):
            while silent:
                await asyncio.sleep(_ASK_AGAIN_SECONDS)
                await self._subscribe(silent)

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
