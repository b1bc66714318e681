"""Paho's client, reading in blocks. On its own it makes four system calls for each message."""

import io
import socket
from typing import Any

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode

_BLOCK = 1 << 16
_MOST_AT_ONCE = 1000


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
        return status
