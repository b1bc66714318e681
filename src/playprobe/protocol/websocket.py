"""What the streams from ROS bridges share: a WebSocket that connects again, and late topics."""

import asyncio
import threading
from abc import abstractmethod
from collections.abc import Collection, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, ClassVar, TypeVar
from urllib.parse import urlsplit

from playprobe.core.errors import InputError, TargetError, require
from playprobe.protocol.broker import Tls
from playprobe.protocol.marks import Mark
from playprobe.protocol.payloads import LARGEST
from playprobe.protocol.stream import CONNECT_SECONDS, KEEPALIVE_SECONDS, RETRY_SECONDS, Stream

SETTLE_SECONDS = 0.5
"""ROS takes a moment to connect a new subscriber, and only a message shows that it has."""

T = TypeVar("T")


class WebSocketStream(Stream):
    from_ros = True
    server: ClassVar[str]
    usual_port: ClassVar[int]
    subprotocols: ClassVar[list[str] | None] = None

    def __init__(self, url: str, topics: Collection[str], tls: Tls | None = None) -> None:
        self._address = url if "://" in url else f"{'wss' if tls else 'ws'}://{url}"
        scheme, _, rest = self._address.partition("://")
        super().__init__(f"{scheme}://{rest.rpartition('@')[2].partition('?')[0]}", topics)
        try:
            parts = urlsplit(self._address)
            if scheme not in ("ws", "wss") or not parts.hostname or parts.port == 0:
                raise ValueError(url)
        except ValueError as error:
            raise InputError(
                f"'{self.url}' is not the address of {self.server}. "
                f"Write it as ws://HOST:{self.usual_port}."
            ) from error
        if tls and scheme == "ws":
            raise InputError(f"{self.url} is not encrypted, but TLS was asked for. Write wss://.")
        self._context = (tls or Tls()).context() if scheme == "wss" else None
        # The threaded client reads and writes one TLS socket at once, which can stall it.
        self._client = require("websockets.asyncio.client", "ros")
        self._failures = (OSError, require("websockets.exceptions", "ros").WebSocketException)
        self._socket: Any = None
        self._follower: Future[None] | None = None
        self._told: set[str] = set()
        self._heard: set[str] = set()
        """The topics that have had a message on this connection."""
        self._new_topic = asyncio.Event()
        self._settled = False
        self._first_settled = threading.Event()

    @abstractmethod
    async def _subscribe(self) -> None:
        """Runs beside each connection, for as long as it needs to. It must call `_settle`."""

    @abstractmethod
    async def _receive(self, frame: str | bytes) -> None: ...

    def _open(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        try:
            self._socket = self._call(self._connect())
        except self._failures as error:
            self._close()
            raise TargetError(
                f"Cannot connect to {self.url}: {error}. Check that {self.server} runs there."
            ) from error
        self._follower = asyncio.run_coroutine_threadsafe(self._follow(), self._loop)
        if not (self._first_settled.wait(CONNECT_SECONDS) and self._round_trip(CONNECT_SECONDS)):
            self._close()
            raise TargetError(
                f"{self.url} took the connection but does not answer as {self.server}."
            )

    def _close(self) -> None:
        self._closing.set()
        self._call(self._hang_up())
        if self._prober.is_alive():
            self._prober.join()
        self._call(self._wind_down())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _round_trip(self, timeout: float) -> bool:
        return self._call(self._ping(timeout))

    def _call(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _ping(self, timeout: float) -> bool:
        """What came before the answer has been read by then, since tasks wake in order."""
        with suppress(*self._failures):
            async with asyncio.timeout(timeout):
                await (await self._socket.ping())
            return self.connected and not (self._follower and self._follower.done())
        return False

    async def _hang_up(self) -> None:
        if self._follower:
            self._follower.cancel()
        if self._socket:
            await self._socket.close()

    async def _wind_down(self) -> None:
        if others := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(others, timeout=2)

    async def _connect(self) -> Any:
        return await self._client.connect(
            self._address,
            ssl=self._context,
            subprotocols=self.subprotocols,
            proxy=None,
            open_timeout=CONNECT_SECONDS,
            close_timeout=1,
            ping_interval=KEEPALIVE_SECONDS,
            ping_timeout=KEEPALIVE_SECONDS,
            max_size=LARGEST,
        )

    async def _follow(self) -> None:
        while True:
            subscribing = asyncio.create_task(self._subscribe_while_connected())
            try:
                with suppress(*self._failures):
                    async for frame in self._socket:
                        await self._receive(frame)
            finally:
                subscribing.cancel()
            if self._closing.is_set():
                return
            self._lost()
            self._heard.clear()
            self._settled = False
            self._socket = await self._reconnect()

    async def _subscribe_while_connected(self) -> None:
        with suppress(*self._failures):
            await self._subscribe()

    async def _reconnect(self) -> Any:
        while True:
            await asyncio.sleep(RETRY_SECONDS)
            with suppress(*self._failures):
                return await self._connect()

    async def _settle(self, topics: Collection[str]) -> None:
        """Wait for a first message on each of `topics`, and then count as connected."""
        with suppress(TimeoutError):
            async with asyncio.timeout(SETTLE_SECONDS):
                while not self._heard.issuperset(topics):
                    self._new_topic.clear()
                    await self._new_topic.wait()
        self._settled = True
        if not self.connected:
            self._back()
        self._first_settled.set()

    def _put(self, topic: str, message: Any, size: int) -> None:
        self.inbox.put(topic, message, size)
        if topic not in self._heard:
            self._heard.add(topic)
            self._new_topic.set()

    def _late(self, topic: str) -> None:
        """A publisher came after the start. Fixed frames are latched, so none of them is lost."""
        if self._settled and not topic.endswith("_static"):
            self._doubt(
                topic,
                f"The publisher of {topic} came after the start, so its first messages may be "
                "lost. Start its node before the watch or the test.",
            )

    def _doubt(self, topic: str, text: str, *, lasting: bool = False) -> None:
        if lasting:
            self.unreadable_topics[topic] = text
        self.inbox.stamp(Mark.DOUBT, {"text": text, "topic": topic})

    def _tell(self, text: str) -> None:
        if text not in self._told and len(self._told) <= len(self.topics):
            self._told.add(text)
            self.inbox.note(text)
