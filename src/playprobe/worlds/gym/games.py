"""Gymnasium's interface and PettingZoo's two, as one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from playprobe.core.errors import TargetError
from playprobe.worlds.gym.spaces import Space

_OLD_GYM = "If it was written for Gym before 0.26, move it to Gymnasium's interface."


@dataclass(frozen=True, slots=True)
class Turn:
    """What one seat is told."""

    observation: Any
    info: Any
    reward: Any = 0.0
    terminated: bool = False
    truncated: bool = False
    mask: Any = None
    """Of the allowed actions, if the environment has a method for it."""


class Game(Protocol):
    env: Any
    seats: Mapping[str, tuple[Space, Space]]
    """The action and observation spaces by agent. A lone one has no name."""

    def reset(self, seed: int) -> Mapping[str, Turn]: ...

    def step(self, actions: Mapping[str, Any]) -> Mapping[str, Turn]:
        """Takes an action for each of `movers`."""

    def movers(self) -> list[str]:
        """The seats that act next. With none, the episode is over."""


class Solo:
    def __init__(self, env: Any) -> None:
        self.env = env
        self.seats: Mapping[str, tuple[Space, Space]] = {
            "": (env.action_space, env.observation_space)
        }
        self._is_over = False

    def reset(self, seed: int) -> Mapping[str, Turn]:
        given = self.env.reset(seed=seed)
        if not (isinstance(given, tuple | list) and len(given) == 2):
            raise TargetError(f"`reset` gave {given!r:.60}, not (observation, info). {_OLD_GYM}")
        observation, info = given
        self._is_over = False
        return {"": Turn(observation, info, mask=self._mask())}

    def step(self, actions: Mapping[str, Any]) -> Mapping[str, Turn]:
        given = self.env.step(actions[""])
        if isinstance(given, tuple) and len(given) == 4:
            raise ValueError(f"`step` gave four values. {_OLD_GYM}")
        observation, reward, terminated, truncated, info = given
        self._is_over = bool(terminated or truncated)
        mask = None if self._is_over else self._mask()
        return {"": Turn(observation, info, reward, bool(terminated), bool(truncated), mask)}

    def movers(self) -> list[str]:
        return [] if self._is_over else [""]

    def _mask(self) -> Any:
        """The method is the convention of Stable-Baselines3."""
        try:
            method = self.env.get_wrapper_attr("action_masks")
        except AttributeError:
            return None
        return method() if callable(method) else None


class _Zoo:
    def __init__(self, env: Any) -> None:
        self.env = env
        self._agents = {str(agent): agent for agent in env.possible_agents}
        self.seats: Mapping[str, tuple[Space, Space]] = {
            seat: (env.action_space(agent), env.observation_space(agent))
            for seat, agent in self._agents.items()
        }


class Parallel(_Zoo):
    """Some go on observing an agent that is done, or leave it among their `agents`."""

    _is_over = False

    def reset(self, seed: int) -> Mapping[str, Turn]:
        observations, infos = self.env.reset(seed=seed)
        self._is_over = False
        return {str(a): Turn(observations[a], infos.get(a)) for a in self.env.agents}

    def step(self, actions: Mapping[str, Any]) -> Mapping[str, Turn]:
        chosen = {self._agents[seat]: action for seat, action in actions.items()}
        observations, rewards, ends, cuts, infos = self.env.step(chosen)
        self._is_over = all(ends.get(a) or cuts.get(a) for a in self.env.agents)
        return {
            seat: Turn(observations[a], infos.get(a), rewards[a], bool(ends[a]), bool(cuts[a]))
            for seat, a in self._agents.items()
            if a in observations and (a in chosen or a in rewards)
        }

    def movers(self) -> list[str]:
        return [] if self._is_over else [str(agent) for agent in self.env.agents]


class TurnBased(_Zoo):
    def reset(self, seed: int) -> Mapping[str, Turn]:
        self.env.reset(seed=seed)
        return self._turns()

    def step(self, actions: Mapping[str, Any]) -> Mapping[str, Turn]:
        env = self.env
        env.step(actions[str(env.agent_selection)])
        turns = self._turns()
        # An agent that is done must still be stepped once, with no action, to leave.
        for _ in range(len(env.agents)):
            agent = env.agent_selection
            if env.agents and (env.terminations[agent] or env.truncations[agent]):
                env.step(None)
        return turns

    def movers(self) -> list[str]:
        return [str(self.env.agent_selection)] if self.env.agents else []

    def _turns(self) -> dict[str, Turn]:
        env = self.env
        return {
            str(a): Turn(
                env.observe(a),
                env.infos.get(a),
                env.rewards[a],
                bool(env.terminations[a]),
                bool(env.truncations[a]),
            )
            for a in env.agents
        }
