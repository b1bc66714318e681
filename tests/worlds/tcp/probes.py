"""Probes to test against, each on a port of its own."""

import shlex
import socket
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from playprobe.api.targets import kind_of
from playprobe.protocol.probe import server

VAULT = Path(__file__).with_name("vault.py")
ANY_PORT = "tcp:127.0.0.1:0"


def launch(bug=""):
    return shlex.join([sys.executable, "-S", str(VAULT), "{port}", bug])


@contextmanager
def listening(serve):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve, args=(listener,), daemon=True)
        thread.start()
        try:
            yield f"tcp:127.0.0.1:{listener.getsockname()[1]}"
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            thread.join(60)


def vault(*edits):
    """The vault in a thread, with pairs of old and new text replaced in its source."""
    source, names = VAULT.read_text(), {"__name__": "vault"}
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new)
    exec(source, names)

    def serve(listener):
        with suppress(OSError):
            while True:
                connection, _ = listener.accept()
                with suppress(OSError), connection, connection.makefile("rwb") as stream:
                    names["converse"](stream)

    return listening(serve)


def served(target, **options):
    kind = kind_of(str(target))

    def open_world():
        return kind.open(str(target), kind.options(**options))

    return listening(lambda listener: server.serve(listener, open_world, str(target)))


@contextmanager
def calling(target):
    """A function that sends a line and returns the reply's, which is empty after a hang-up."""
    address = "127.0.0.1", int(target.rpartition(":")[2])
    with socket.create_connection(address, 60) as connection, connection.makefile("rb") as replies:

        def ask(line):
            with suppress(ConnectionError):
                connection.sendall(line.encode() + b"\n")
                return replies.readline()
            return b""

        yield ask
