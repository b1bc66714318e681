"""From `tcp:HOST:PORT` and its options to a world."""

import socket
from contextlib import suppress
from functools import partial

from playprobe.core.errors import InputError
from playprobe.core.paths import split_command
from playprobe.worlds.child import Child, free_port
from playprobe.worlds.connection import address_in
from playprobe.worlds.tcp import SCHEME, TcpOptions
from playprobe.worlds.tcp.link import Link
from playprobe.worlds.tcp.world import ProbeWorld


def open_world(target: str, options: TcpOptions) -> ProbeWorld:
    if not (address := address_in(target)):
        raise InputError(f"{target}: give the probe's host and port, as in {SCHEME}127.0.0.1:7878.")
    host, port = address
    if not options.launch.strip():
        if not port:
            raise InputError(f"{target}: port 0 picks a free port, which needs --set launch=...")
        return ProbeWorld(Link(address, options.timeout))
    if port and _is_listening(host, port, options.timeout):
        raise InputError(
            f"Something listens at {host}:{port} already, and would be tested in place of what "
            "'launch' starts. Stop it, or give port 0 to pick a free one."
        )
    port = port or free_port()
    launch = partial(Child, _command(options.launch, port), {"PLAYPROBE_PORT": str(port)})
    return ProbeWorld(Link((host, port), options.timeout, launch))


def _command(text: str, port: int) -> list[str]:
    try:
        words = split_command(text)
    except ValueError as error:
        raise InputError(f"Option launch: {error} in {text!r}.") from error
    return [word.replace("{port}", str(port)) for word in words]


def _is_listening(host: str, port: int, timeout: float) -> bool:
    with suppress(OSError), socket.create_connection((host, port), timeout):
        return True
    return False
