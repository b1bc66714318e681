"""A line of JSON for each message, with a time-out and a size limit."""

import socket
import struct
import time
from contextlib import suppress

from pydantic_core import to_json

from playprobe.core.files import MEGABYTE

LONGEST_LINE = 100 * MEGABYTE

_CHUNK = 1 << 16
_NO_LINGERING = struct.pack("ii", 1, 0)


class TooLongError(Exception):
    def __str__(self) -> str:
        return f"over the limit of {LONGEST_LINE // MEGABYTE} MB"


class Lines:
    """Raises `TimeoutError`, or another `OSError` once the connection has ended."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket = connection
        self._unread = bytearray()

    @property
    def has_more(self) -> bool:
        """Whether anything came after the last line that was received."""
        return bool(self._unread.strip())

    def send(self, message: object, timeout: float | None = None) -> None:
        """Bytes are sent as they are. It is one write, since an engine may read just once."""
        if not isinstance(message, bytes):
            message = to_json(message, inf_nan_mode="strings", fallback=_plain)
        self._socket.settimeout(timeout)
        self._socket.sendall(message + b"\n")

    def receive(self, timeout: float | None = None) -> bytes:
        """The time-out is for the whole line, however slowly it drips."""
        started, searched = time.monotonic(), 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            if (searched := len(self._unread)) > LONGEST_LINE:
                raise TooLongError
            left = None if timeout is None else timeout - (time.monotonic() - started)
            if left is not None and left <= 0:
                raise TimeoutError
            self._socket.settimeout(left)
            if not (chunk := self._socket.recv(_CHUNK)):
                raise ConnectionResetError
            self._unread += chunk
        line = bytes(self._unread[:end])
        del self._unread[: end + 1]
        # C#'s usual UTF-8 writer starts with a byte order mark.
        return line.removeprefix(b"\xef\xbb\xbf")

    def close(self, *, abruptly: bool = False) -> None:
        """After an orderly end, a dead engine's port stays barred to the next for a minute."""
        if abruptly:
            with suppress(OSError):
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _NO_LINGERING)
        self._socket.close()


def _plain(value: object) -> object:
    """For NumPy's values, and mappings that are no dicts."""
    return value.tolist() if hasattr(value, "tolist") else dict(value)  # type: ignore[call-overload]
