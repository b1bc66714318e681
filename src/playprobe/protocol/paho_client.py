"""Paho's client, reading in blocks. On its own it makes four system calls for each message."""

import io
import socket
from collections.abc import Iterator
from typing import Any, NamedTuple

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode

_BLOCK = 1 << 16
_MOST_AT_ONCE = 1000
_PUBLISH, _RETAINED = 0x30, 0x01


class _Message(NamedTuple):
    topic: str
    payload: bytes
    retain: bool


class _BlockSocket:
    def __init__(self, wrapped: Any) -> None:
        self._wrapped = wrapped
        self._block = io.BytesIO()
        self._size = 0
        wrapped.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._wrapped, name)

    def recv(self, size: int) -> bytes:
        if data := self._block.read(size):
            return data
        block = self._wrapped.recv(_BLOCK)
        # Mosquitto waits for TCP's acknowledgement before it sends more, and Linux delays that.
        if block and hasattr(socket, "TCP_QUICKACK"):
            self._wrapped.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        self._block, self._size = io.BytesIO(block), len(block)
        return self._block.read(size)

    def publications(self) -> Iterator[_Message]:
        """Take the short QoS 0 messages that come next in the block and are whole."""
        data, start = self._block.getvalue(), self._block.tell()
        while start + 3 < len(data) and data[start] & ~_RETAINED == _PUBLISH:
            flags, low, high = data[start : start + 3]
            body = start + 2 + (low > 127)
            end = body + (low - 128 + 128 * high if low > 127 else low)
            payload = body + 2 + int.from_bytes(data[body : body + 2])
            if (low > 127 and high > 127) or not payload <= end <= len(data):
                return
            start = self._block.seek(end)
            topic = data[body + 2 : payload].decode(errors="replace")
            yield _Message(topic, data[payload:end], flags != _PUBLISH)

    def pending(self) -> int:
        """Paho asks this of a socket before it waits. A block is larger than a TLS record."""
        return self._size - self._block.tell()


class Client(paho.Client):
    def __init__(self, name: str) -> None:
        super().__init__(CallbackAPIVersion.VERSION2, name)

    def _create_socket(self) -> Any:
        return _BlockSocket(super()._create_socket())

    def loop_read(self, max_packets: int = 1) -> MQTTErrorCode:
        """Read on while bytes are at hand, but leave the loop its turn to write."""
        for _ in range(_MOST_AT_ONCE):
            status = super().loop_read()
            link: Any = self.socket()
            if status or link is None or not link.pending():
                break
            # Paho takes longer to unwrap a message than the rules take to judge it.
            deliver: Any = self.on_message
            for message in () if self._in_packet["command"] else link.publications():
                deliver(self, None, message)
        return status
