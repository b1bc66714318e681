"""Any engine with a probe that speaks the protocol of docs/protocol.md."""

from pydantic import Field

from playprobe.core.options import Options
from playprobe.core.world import World, WorldKind

SCHEME = "tcp:"


class TcpOptions(Options):
    launch: str = ""
    """The command that starts the engine, and starts it again after a crash or a hang."""
    timeout: float = Field(default=10.0, gt=0, le=3600)
    """The seconds that a step may take."""


def _open(target: str, options: TcpOptions) -> World:
    from playprobe.worlds.tcp.opening import open_world

    return open_world(target, options)


KIND = WorldKind(
    targets="tcp:HOST:PORT for an engine with a probe (Unity's is experimental, never run there)",
    accepts=lambda target: target.lower().startswith(SCHEME),
    options=TcpOptions,
    open=_open,
)
