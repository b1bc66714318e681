"""Gymnasium and PettingZoo environments as targets."""

from importlib.util import find_spec

from pydantic import ConfigDict, Field

from playprobe.core.errors import install_command, require
from playprobe.core.options import Options
from playprobe.core.world import Need, World, WorldKind

SCHEMES = "gym:", "pettingzoo:"
_MODULES = "gymnasium", "pettingzoo", "minigrid"


class GymOptions(Options):
    """All others go to the environment, as keyword arguments."""

    model_config = ConfigDict(extra="allow")

    step_seconds: float | None = Field(default=None, ge=1e-6, le=3600)
    """How long a step lasts for rules, in place of what the environment says."""


def _open(target: str, options: GymOptions) -> World:
    require("gymnasium", "gym")
    from playprobe.worlds.gym.opening import open_world

    return open_world(target, options.model_extra or {}, options.step_seconds)


KIND = WorldKind(
    targets="a Gymnasium or PettingZoo environment (gym:ID, pettingzoo:ID)",
    accepts=lambda target: target.startswith(SCHEMES),
    options=GymOptions,
    open=_open,
    extra="gym",
    needs=lambda: [Need("Gymnasium", all(map(find_spec, _MODULES)), install_command("gym"))],
)
