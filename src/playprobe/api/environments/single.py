"""A target as a Gymnasium environment."""

from typing import Any

import gymnasium

from playprobe.api.environments.coding import Vector
from playprobe.api.environments.episodes import Episodes


class Environment(gymnasium.Env[Vector, Any]):
    def __init__(self, episodes: Episodes) -> None:
        self._episodes = episodes
        (self._agent,) = episodes.agents
        self.observation_space = episodes.codings[self._agent].observation_space
        self.action_space = episodes.codings[self._agent].action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, dict[str, Any]]:
        super().reset(seed=seed)
        return self._episodes.reset(seed, self.np_random)[self._agent], {}

    def step(self, action: Any) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        return (*self._episodes.step({self._agent: action})[self._agent],)

    def close(self) -> None:
        self._episodes.close()
