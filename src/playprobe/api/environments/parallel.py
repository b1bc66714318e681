"""A target as a PettingZoo environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from playprobe.api.environments.coding import Vector
from playprobe.api.environments.episodes import Episodes, Outcome


class ParallelEnvironment(ParallelEnv):  # type: ignore[misc]
    def __init__(self, episodes: Episodes) -> None:
        self.metadata = {"name": "playprobe", "render_modes": []}
        self.render_mode = None
        self.possible_agents = list(episodes.agents)
        self.agents: list[str] = []
        self._episodes = episodes
        self._rng = np.random.default_rng()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self._episodes.codings[agent].observation_space

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self._episodes.codings[agent].action_space

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Vector], dict[str, dict[str, Any]]]:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        return self._episodes.reset(seed, self._rng), {agent: {} for agent in self.agents}

    def step(self, actions: Mapping[str, Any]) -> tuple[Any, Any, Any, Any, Any]:
        gone = set(self.possible_agents).difference(self.agents)
        outcomes = self._episodes.step({a: each for a, each in actions.items() if a not in gone})
        ended = {agent for agent, each in outcomes.items() if each.terminated or each.truncated}
        self.agents = [agent for agent in self.agents if agent not in ended]
        observations, rewards, terminations, truncations, infos = (
            {agent: getattr(each, field) for agent, each in outcomes.items()}
            for field in Outcome._fields
        )
        return observations, rewards, terminations, truncations, infos

    def render(self) -> None:
        """There are no render modes."""

    def close(self) -> None:
        self._episodes.close()
