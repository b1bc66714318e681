"""The site as a continuous Gymnasium environment."""

import os
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from playprobe.core.action import Input
from playprobe.worlds.site.world import INTRUDER, SiteWorld

Numbers = NDArray[np.float32]


class SiteEnv(gymnasium.Env[Numbers, Numbers]):
    """An action is a velocity along x and y, as a share of the intruder's speed."""

    def __init__(self, site: str | os.PathLike[str]) -> None:
        self._world = SiteWorld(Path(site))
        self.dt = self._world.traits.step_seconds
        self.action_space = gymnasium.spaces.Box(-1, 1, (2,))
        self.observation_space = gymnasium.spaces.Box(-1, 1, self._look()[0].shape)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Numbers, dict[str, Any]]:
        super().reset(seed=seed)
        self._world.reset(seed or 0)
        return self._look()

    def step(self, action: Numbers) -> tuple[Numbers, float, bool, bool, dict[str, Any]]:
        self._world.step({INTRUDER: Input(tuple(map(float, action)))})
        now, (observation, info) = self._world.observe(INTRUDER), self._look()
        reward, terminated = float(now.properties["reward"]), bool(now.properties["terminated"])
        return observation, reward, terminated, now.over and not terminated, info

    def _look(self) -> tuple[Numbers, dict[str, Any]]:
        signals = self._world.observe(INTRUDER).properties
        numbers = [value for name, value in signals.items() if name.startswith("obs")]
        info = {"is_success": signals["arrived"], "seen_by": signals["seen_by"]}
        return np.array(numbers, np.float32), info
