"""The topics of a live system, through the WebSocket protocol of `foxglove_bridge` and its SDK."""

import asyncio
import base64
import re
import struct
from collections.abc import Collection
from typing import Any, ClassVar, NamedTuple

import orjson

from playprobe.core.errors import TargetError
from playprobe.protocol.broker import Tls
from playprobe.protocol.payloads import Decoder, from_json
from playprobe.protocol.schemas import Schema, decoder_for
from playprobe.protocol.stream import FLOOD_MESSAGES
from playprobe.protocol.websocket import WebSocketStream

_MESSAGE = struct.Struct("<xI8x")
"""The subscription, between the kind of frame and the server's time."""
_MESSAGE_KIND = b"\1"
_LOSS = re.compile("drop|buffer|queue|backlog", re.IGNORECASE)
"""The protocol has no operation for lost messages. Older bridges warn in such words."""


class _Subscription(NamedTuple):
    topic: str
    decode: Decoder
    advice: str


class FoxgloveStream(WebSocketStream):
    server = "foxglove_bridge"
    usual_port = 8765
    subprotocols: ClassVar[list[str] | None] = ["foxglove.sdk.v1", "foxglove.websocket.v1"]

    def __init__(self, url: str, topics: Collection[str], tls: Tls | None = None) -> None:
        super().__init__(url, topics, tls)
        self._subscriptions: list[_Subscription] = []
        """Each one's id is its position."""
        self._last_count = 0
        self._greeted = asyncio.Event()

    def _piled_up(self, messages: int, size: int) -> bool:
        """The SDK queues 1,024 messages of any size, and drops the oldest without a word."""
        before, self._last_count = self._last_count, messages
        return messages > 0 and before + messages > FLOOD_MESSAGES

    async def _subscribe(self) -> None:
        """The server offers its channels unasked."""
        await self._greeted.wait()
        self._greeted.clear()
        await self._settle(self.topics)

    async def _receive(self, frame: str | bytes) -> None:
        try:
            if isinstance(frame, str):
                await self._operate(from_json(frame))
            elif frame.startswith(_MESSAGE_KIND):
                topic, decode, advice = self._subscriptions[_MESSAGE.unpack_from(frame)[0]]
                message = self._decoded(topic, decode, frame[_MESSAGE.size :], advice)
                self._put(topic, message, len(frame))
        except (ValueError, TypeError, LookupError, AttributeError, struct.error):
            self.inbox.gap(f"{self.url} sent something that is not in Foxglove's protocol.")

    async def _operate(self, operation: Any) -> None:
        match operation["op"]:
            case "serverInfo":
                self._greeted.set()
            case "advertise":
                wanted = [each for each in operation["channels"] if each["topic"] in self.topics]
                if requests := [request for each in wanted if (request := self._request(each))]:
                    subscribe = {"op": "subscribe", "subscriptions": requests}
                    await self._socket.send(orjson.dumps(subscribe).decode())
            case "status" if operation.get("level"):
                says = f"{self.url} says: {str(operation.get('message'))[:300]}"
                if _LOSS.search(str(operation.get("message"))):
                    self.inbox.gap(f"Messages may be lost. {says}")
                else:
                    self._tell(says)

    def _request(self, channel: Any) -> dict[str, int] | None:
        topic, encoding, text = channel["topic"], channel["encoding"], channel.get("schema", "")
        definition = base64.b64decode(text) if encoding == "protobuf" else text.encode()
        language = channel.get("schemaEncoding") or ""
        schema = Schema(channel.get("schemaName", ""), encoding, definition, language)
        try:
            decode = decoder_for(schema)
        except (ValueError, TargetError) as error:
            self._doubt(topic, f"{topic} is not read: {error}", lasting=True)
            return None
        self._late(topic)
        self._subscriptions.append(_Subscription(topic, decode, schema.advice))
        return {"id": len(self._subscriptions) - 1, "channelId": channel["id"]}
