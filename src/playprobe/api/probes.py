"""`playprobe serve` and `playprobe conform`."""

import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from playprobe.api.targets import set_up
from playprobe.core.errors import TargetError
from playprobe.protocol.probe import server
from playprobe.run.conformance import examine
from playprobe.run.conformance.audit import Audit


def serve(
    target: str, host: str, port: int, options: Mapping[str, Any], announce: Callable[[str], None]
) -> None:
    setup, is_v6 = set_up(target, options), ":" in host
    # So that a bad target is refused here, and not to the first caller.
    setup.open().close()
    try:
        family = socket.AF_INET6 if is_v6 else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        problem = f"Cannot listen at {host}:{port}: {error}."
        raise TargetError(f"{problem} Choose another --host or --port.") from error
    with listener, suppress(KeyboardInterrupt):
        announce(f"tcp:{f'[{host}]' if is_v6 else host}:{listener.getsockname()[1]}")
        server.serve(listener, setup.open, setup.target)


def conform(
    target: str, seed: int = 0, steps: int = 500, options: Mapping[str, Any] | None = None
) -> Audit:
    return examine(set_up(target, options, seed), steps)
