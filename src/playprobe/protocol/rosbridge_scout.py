"""Finds out what is published, on a second connection, so that no message waits for an answer."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from itertools import count
from typing import Any

import orjson

from playprobe.protocol.payloads import from_json
from playprobe.protocol.ros_wire import ARRAY, BASE, NAME
from playprobe.protocol.schemas import Schema, embedded_types
from playprobe.protocol.stream import RETRY_SECONDS

ANSWER_SECONDS = 2.0
_UNEXPECTED = (ValueError, TypeError, LookupError, AttributeError)


def subscription(topic: str, compression: str) -> str:
    request = {"op": "subscribe", "id": f"playprobe:{topic}", "topic": topic}
    return orjson.dumps(request | {"compression": compression}).decode()


class Scout:
    def __init__(
        self,
        connect: Callable[[], Awaitable[Any]],
        failures: tuple[type[Exception], ...],
        on_unknown: Callable[[str, str], None],
    ) -> None:
        """`on_unknown` takes a topic and its type, which the server cannot load."""
        self._connect, self._failures, self._on_unknown = connect, failures, on_unknown
        self._socket: Any = None
        self._has_rosapi = True
        self._calls = count()

    async def aclose(self) -> None:
        socket, self._socket = self._socket, None
        if socket:
            await socket.close()

    async def published(self, topics: Collection[str]) -> dict[str, str] | None:
        """Those that have a publisher, with the compression to ask for. None without `rosapi`."""
        if not self._has_rosapi:
            return None
        try:
            found = [
                topic
                for topic in sorted(topics)
                if (await self._call("publishers", topic=topic))["publishers"]
            ]
        except self._failures + _UNEXPECTED:
            self._has_rosapi = False
            await self.aclose()
            return None
        compressions = dict.fromkeys(found, "none")
        with suppress(*self._failures, *_UNEXPECTED):
            if found:
                types = await self._call("topics_and_raw_types")
                rows = zip(*map(types.get, ("topics", "types", "typedefs_full_text")), strict=True)
                for topic, name, definition in rows:
                    if topic in compressions and _suits_cbor(name, definition):
                        compressions[topic] = "cbor"
                    elif topic in compressions and _is_unknown(name, definition):
                        self._on_unknown(topic, name)
        return compressions

    async def overhear(self, topics: Collection[str]) -> list[tuple[str, str]]:
        """Subscribe to `topics` once more, and give the frames that come in a moment."""
        frames = []
        try:
            self._socket = self._socket or await self._connect()
            for topic in sorted(topics):
                await self._socket.send(subscription(topic, "none"))
            async with asyncio.timeout(RETRY_SECONDS):
                while True:
                    frame = await self._socket.recv()
                    with suppress(*_UNEXPECTED):
                        if (topic := from_json(frame)["topic"]) in topics:
                            frames.append((topic, frame))
        except TimeoutError:
            if not frames:
                return []
        except self._failures:
            pass
        await self.aclose()
        return frames

    async def _call(self, service: str, **arguments: str) -> Any:
        self._socket = self._socket or await self._connect()
        name = f"playprobe:{next(self._calls)}"
        request = {"op": "call_service", "id": name, "service": f"/rosapi/{service}"}
        await self._socket.send(orjson.dumps(request | {"args": arguments}).decode())
        async with asyncio.timeout(ANSWER_SECONDS):
            while (answer := from_json(await self._socket.recv())).get("id") != name:
                pass
        return answer["values"]


def _is_unknown(name: str, definition: str) -> bool:
    """ROS 1 then gives no definition, and ROS 2 a comment."""
    return definition.startswith("# failed to get") or not (definition or name.endswith("/Empty"))


def _suits_cbor(name: str, definition: str) -> bool:
    """The server's JSON turns an infinity into null. Its CBOR does not, but fails on some fields.

    Its raw form would serve every type, but locks out other clients of the topic.
    """
    try:
        types, _ = embedded_types(Schema(name, "ros1", definition.encode()))
    except ValueError:
        return False
    bases = set()
    for _, (kind, details) in (field for fields in types.values() for field in fields):
        if kind == BASE:
            bases.add(details[0])
        elif kind != NAME:
            (item_kind, item), bound = details
            is_time = item_kind == NAME and item.startswith("builtin_interfaces/")
            if kind == ARRAY or bound or is_time or item in (("string", 0), ("bool", 0)):
                return False
            bases.add(item[0] if item_kind == BASE else "")
    return not bases.isdisjoint(("float32", "float64")) and "byte" not in bases
