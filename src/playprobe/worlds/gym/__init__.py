"""Gymnasium and PettingZoo environments as targets."""

from importlib.util import find_spec

from pydantic import Field

from playprobe.core.errors import install_command, require
from playprobe.core.world import Need, World, WorldKind
from playprobe.worlds.python import FactoryOptions

SCHEMES = "gym:", "pettingzoo:"
_MODULES = "gymnasium", "pettingzoo", "minigrid"


class GymOptions(FactoryOptions):
    step_seconds: float | None = Field(default=None, ge=1e-6, le=3600)
    """How long a step lasts for rules, in place of what the environment says."""


def _open(target: str, options: GymOptions) -> World:
    require("gymnasium", "gym")
    from playprobe.worlds.gym.opening import open_world

    return open_world(target, options)


KIND = WorldKind(
    targets="a Gymnasium or PettingZoo environment (gym:ID, pettingzoo:ID)",
    accepts=lambda target: target.startswith(SCHEMES),
    options=GymOptions,
    open=_open,
    in_process=True,
    extra="gym",
    needs=lambda: [Need("Gymnasium", all(map(find_spec, _MODULES)), install_command("gym"))],
)
