"""The topics of a live ROS system, through version 2 of the rosbridge protocol."""

import asyncio
from collections.abc import Collection, Mapping
from contextlib import aclosing, suppress
from typing import Any

import numpy as np

from playprobe.core.errors import require
from playprobe.oracle.language.ambiguity import NOT_FINITE
from playprobe.protocol.broker import Tls
from playprobe.protocol.payloads import DEEPEST, LONGEST_LIST, from_json
from playprobe.protocol.rosbridge_scout import Scout, subscription
from playprobe.protocol.stream import DRAIN_SECONDS, RETRY_SECONDS
from playprobe.protocol.websocket import WebSocketStream

_TYPED_ARRAYS = {69: "<u2", 70: "<u4", 71: "<u8", 72: "i1", 77: "<i2", 78: "<i4", 79: "<i8"}
_TYPED_ARRAYS |= {85: "<f4", 86: "<f8"}
"""By their tags in RFC 8746."""


class RosbridgeStream(WebSocketStream):
    server = "rosbridge_websocket"
    usual_port = 9090

    def __init__(self, url: str, topics: Collection[str], tls: Tls | None = None) -> None:
        super().__init__(url, topics, tls)
        self._cbor = require("cbor2", "ros")
        self._unpublished: set[str] = set()
        """The topics that are known to have had no publisher so far."""

    async def _subscribe(self) -> None:
        """The server silently turns down a topic that has no type yet, so a scout looks out."""
        async with aclosing(Scout(self._connect, self._failures, self._unknown)) as scout:
            published = await scout.published(self.topics)
            waiting = set(self.topics).difference(published or ())
            self._unpublished = set() if published is None else set(waiting)
            await self._ask(dict.fromkeys(waiting, "none") | (published or {}))
            await self._settle(self.topics if published is None else published)
            while waiting := waiting - self._heard:
                await asyncio.sleep(RETRY_SECONDS)
                if (published := await scout.published(waiting)) is None:
                    published = await self._overheard(scout, waiting)
                for topic in published.keys() & self._unpublished:
                    self._appeared(topic)
                await self._ask(published)
                waiting -= published.keys()

    async def _overheard(self, scout: Scout, topics: Collection[str]) -> dict[str, str]:
        """What comes to the scout and not to us shows that our subscription was turned down."""
        frames = await scout.overhear(topics)
        if frames:
            await self._ping(DRAIN_SECONDS)
        missed = [(topic, frame) for topic, frame in frames if topic not in self._heard]
        self._unpublished.update(topic for topic, _ in missed)
        for _, frame in missed:
            await self._receive(frame)
        return {topic: "none" for topic, _ in missed}

    async def _ask(self, compressions: Mapping[str, str]) -> None:
        for topic, compression in sorted(compressions.items()):
            await self._socket.send(subscription(topic, compression))

    def _unknown(self, topic: str, name: str) -> None:
        text = f"{self.url} lacks {name}, the type of {topic}. Start it in that type's workspace."
        self._doubt(topic, text, lasting=True)

    def _appeared(self, topic: str) -> None:
        self._unpublished.discard(topic)
        self._late(topic)

    async def _receive(self, frame: str | bytes) -> None:
        try:
            operation = self._operation(frame)
            kind, topic = operation["op"], str(operation.get("topic"))
        except (ValueError, TypeError, LookupError):
            self.inbox.gap(f"{self.url} sent something that is not a rosbridge operation.")
            return
        if kind == "fragment":
            self.inbox.gap(f"{self.url} split a message that is too large. Raise max_message_size.")
        if kind == "status" and operation.get("level") == "error":
            self._tell(f"{self.url} says: {str(operation.get('msg'))[:300]}")
        if kind == "publish" and topic in self.topics:
            if topic in self._unpublished:
                self._appeared(topic)
            message = operation.get("msg")
            self._put(topic, message if isinstance(message, dict) else None, len(frame))

    def _operation(self, frame: str | bytes) -> Any:
        if isinstance(frame, bytes) and not frame.startswith(b"{"):
            with suppress(self._cbor.CBORDecodeError):
                return _from_cbor(self._cbor.loads(frame))
        return from_json(frame, NOT_FINITE)


def _from_cbor(value: Any, depth: int = 0) -> Any:
    if isinstance(value, int | float | str):
        return value
    if depth >= DEEPEST:
        raise ValueError(f"nested deeper than {DEEPEST} levels")
    if isinstance(value, dict):
        return {str(key): _from_cbor(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_from_cbor(item, depth + 1) for item in value]
    if isinstance(value, bytes):
        numbers = np.frombuffer(value, np.uint8)
    elif getattr(value, "tag", None) in _TYPED_ARRAYS:
        numbers = np.frombuffer(value.value, _TYPED_ARRAYS[value.tag])
    else:
        return None
    return numbers.tolist() if numbers.size <= LONGEST_LIST else numbers
