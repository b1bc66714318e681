"""Stable-Baselines3's TD3 twice over: critics for reward, and critics for novelty."""

from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3 import TD3
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.type_aliases import ReplayBufferSamples

from playprobe.campaigns.routes.qd_rl.archive import Floats
from playprobe.campaigns.routes.qd_rl.experience import Batch

_LEARNING_RATE = 1e-3
_TARGET_UPDATE = 0.05
_BATCH = 256
_OF_ADAM = "step", "exp_avg", "exp_avg_sq"


class _Spaces(gymnasium.Env[Floats, Floats]):
    """TD3 asks for an environment, but the runner does all the playing."""

    def __init__(self, inputs: int, outputs: int) -> None:
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (inputs,))
        self.action_space = gymnasium.spaces.Box(-1, 1, (outputs,))


class _Buffer:
    """Serves TD3 from the transitions that both objectives share."""

    def __init__(self, draw: Callable[[int], Batch], device: Any) -> None:
        self._draw, self._device = draw, device

    def sample(self, size: int, env: None = None) -> Any:
        return ReplayBufferSamples(*(torch.as_tensor(a).to(self._device) for a in self._draw(size)))


class Trainer:
    """One pair of critics, and an actor that each selected one is loaded into in turn."""

    def __init__(
        self, sizes: list[int], draw: Callable[[int], Batch], seed: int, device: str
    ) -> None:
        inputs, *layers, outputs = sizes
        self._model = model = TD3(
            "MlpPolicy",
            _Spaces(inputs, outputs),
            learning_rate=_LEARNING_RATE,
            tau=_TARGET_UPDATE,
            buffer_size=1,
            policy_kwargs={"net_arch": layers, "optimizer_kwargs": {"fused": True}},
            seed=seed,
            device=device,
        )
        model.set_logger(Logger(None, []))
        model.replay_buffer = _Buffer(draw, model.device)
        self.device = str(model.device)

    def new_actor(self) -> Floats:
        for layer in self._model.actor.modules():
            if isinstance(layer, torch.nn.Linear):
                layer.reset_parameters()
        return _weights_of(self._model.actor)

    def improve(self, weights: Floats, steps: int, seed: int) -> Floats:
        model = self._model
        # TD3 draws its noise from torch's own generator, which no checkpoint holds.
        torch.manual_seed(seed)
        _load(model.actor, weights)
        _load(model.actor_target, weights)
        model.actor.optimizer.state.clear()
        model.train(steps + steps % model.policy_delay, _BATCH)
        return _weights_of(model.actor)

    def state(self) -> dict[str, NDArray[Any]]:
        critic = self._model.critic
        arrays = {"critic": _weights_of(critic), "target": _weights_of(self._model.critic_target)}
        for index, moments in critic.optimizer.state_dict()["state"].items():
            arrays |= {f"{name}{index}": moments[name].cpu().numpy() for name in _OF_ADAM}
        return arrays

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        critic = self._model.critic
        _load(critic, arrays["critic"])
        _load(self._model.critic_target, arrays["target"])
        moments = {
            index: {name: torch.tensor(arrays[f"{name}{index}"]) for name in _OF_ADAM}
            for index, _ in enumerate(critic.parameters())
            if "step0" in arrays
        }
        critic.optimizer.load_state_dict(critic.optimizer.state_dict() | {"state": moments})


def _weights_of(network: Any) -> Floats:
    flat = torch.nn.utils.parameters_to_vector(network.parameters())
    return np.asarray(flat.detach().cpu().numpy())


def _load(network: Any, weights: Floats) -> None:
    parameters = [*network.parameters()]
    parts = torch.as_tensor(weights).split([each.numel() for each in parameters])
    for parameter, part in zip(parameters, parts, strict=True):
        parameter.data.copy_(part.view_as(parameter))
