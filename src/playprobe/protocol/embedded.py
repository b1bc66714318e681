"""A broker inside this process, for a machine that has none."""

import asyncio
import logging
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from playprobe.core.errors import InputError, TargetError, require
from playprobe.protocol.broker import Broker
from playprobe.protocol.stream import CONNECT_SECONDS

_CONFIG = {
    "listeners": {"default": {"type": "external"}},
    "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
}


@contextmanager
def embedded_broker(broker: Broker) -> Iterator[Broker]:
    """Serve at the broker's address. Gives that address, with port 0 replaced by a free one."""
    if broker.user or broker.tls:
        raise InputError(
            "The embedded broker has no accounts and no TLS. For those, run Mosquitto."
        )
    amqtt = require("amqtt.broker", "mqtt")
    # It logs a traceback for every client that just goes away.
    for name in ("amqtt", "transitions"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    family = socket.AF_INET6 if ":" in broker.host else socket.AF_INET
    try:
        listening = socket.create_server((broker.host, broker.port), family=family)
    except OSError as error:
        raise TargetError(
            f"Cannot start a broker at {broker.url}: {error.strerror}. Choose another address "
            "with --mqtt, or leave out --embedded-broker if one runs there."
        ) from error
    started: Future[None] = Future()
    stop: Future[None] = Future()
    serve = _serve(amqtt, listening, started, stop)
    thread = threading.Thread(target=asyncio.run, args=(serve,), name="broker", daemon=True)
    with listening:
        thread.start()
        try:
            started.result(CONNECT_SECONDS)
            yield replace(broker, port=listening.getsockname()[1])
        finally:
            stop.set_result(None)
            thread.join(CONNECT_SECONDS)


class _PacedReader:
    """Reads on only once the client's last message is passed on.

    amqtt would read ahead, drop that backlog when the client leaves, and let others overtake it.
    """

    def __init__(self, reader: asyncio.StreamReader, broker: Any) -> None:
        self._reader, self._broker = reader, broker
        self.feed_eof = reader.feed_eof

    async def read(self, n: int = -1) -> bytes:
        await asyncio.sleep(0)
        while self._has_backlog():
            await asyncio.sleep(0)
        return await (self._reader.read() if n == -1 else self._reader.readexactly(n))

    def _has_backlog(self) -> bool:
        return any(
            handler.reader is self and not session.delivered_message_queue.empty()
            for session, handler in self._broker.sessions.values()
        )


async def _serve(
    amqtt: Any, listening: socket.socket, started: Future[None], stop: Future[None]
) -> None:
    asyncio.get_running_loop().set_exception_handler(lambda *_: None)
    adapters, broker = require("amqtt.adapters", "mqtt"), amqtt.Broker(_CONFIG)
    await broker.start()

    async def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        paced = _PacedReader(reader, broker)
        await broker.external_connected(paced, adapters.StreamWriterAdapter(writer), "default")

    server = await asyncio.start_server(accept, sock=listening)
    started.set_result(None)
    await asyncio.wrap_future(stop)
    server.close()
    with suppress(TimeoutError):
        await asyncio.wait_for(broker.shutdown(), CONNECT_SECONDS / 2)
