"""The running game Lab Recruits, played over its own protocol."""

from pydantic import Field

from playprobe.core.world import World, WorldKind
from playprobe.worlds.lab import LabOptions

SCHEME = "labrecruits:"


class GameOptions(LabOptions):
    level: str = ""
    """A path here, or else on the game's machine."""
    agent_speed: float = Field(default=0.13, ge=0.02, le=0.2)
    """In metres for each physics tick of 0.02 s."""
    timeout: float = Field(default=10.0, gt=0, le=3600)
    time_scale: float = Field(default=1.0, ge=0.1, le=100)
    """How many times faster than real time this build of the game runs."""


def _open(target: str, options: GameOptions) -> World:
    from playprobe.worlds.labrecruits.world import GameWorld

    return GameWorld(target, options)


KIND = WorldKind(
    targets="labrecruits:HOST:PORT for the running game",
    accepts=lambda target: target.lower().startswith(SCHEME),
    options=GameOptions,
    open=_open,
)
