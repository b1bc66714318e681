"""Makes the environment that a target names."""

import math
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from numbers import Real
from typing import Any

import gymnasium
import orjson

from playprobe.core.errors import InputError, PlayprobeError, TargetError, require, suggest
from playprobe.core.world import World
from playprobe.worlds.gym import GymOptions
from playprobe.worlds.gym.games import Game, Parallel, Solo, TurnBased
from playprobe.worlds.gym.world import EnvWorld
from playprobe.worlds.python import FAILURES, load_names
from playprobe.worlds.python.guard import started

_GRID_FAMILIES = "MiniGrid-", "BabyAI-"
_USUAL_STEP_SECONDS = 1.0


def open_world(target: str, options: GymOptions) -> World:
    # Pygame, which draws most environments, would look for a screen and loudspeakers.
    for driver in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):
        os.environ.setdefault(driver, "dummy")
    arguments = {name: _typed(value) for name, value in (options.model_extra or {}).items()}
    try:
        env = started(options.hang_timeout, _make, target, arguments)
        game = _game(target, env)
    except PlayprobeError:
        raise
    except FAILURES as error:
        is_misnamed = isinstance(error, TypeError) and "keyword argument" in str(error)
        problem = InputError if is_misnamed else TargetError
        raise problem(f"{target} would not start: {type(error).__name__}: {error}") from error
    world = EnvWorld(game, options.step_seconds or _step_seconds(env), options.hang_timeout)
    if _is_instance(env.unwrapped, "minigrid.minigrid_env", "MiniGridEnv"):
        from playprobe.worlds.gym.minigrid.world import GridWorld

        return GridWorld(world, env)
    return world


def _make(target: str, arguments: dict[str, Any]) -> Any:
    scheme, _, rest = target.partition(":")
    module, _, name = rest.rpartition(":")
    if scheme == "pettingzoo" and not module:
        if "/" in name and not name.endswith(".py"):
            return _make_in_zoo(target, name, arguments)
        module, name = rest, "env"
    names = load_names(module) if module else {}
    if name.startswith(_GRID_FAMILIES):
        require("minigrid", "gym")
    if callable(factory := names.get(name)):
        return factory(**arguments)
    if name not in gymnasium.registry:
        what = f"{module} has no factory and registers" if module else "Gymnasium knows"
        hint = suggest(name, [*(n for n in names if callable(names[n])), *gymnasium.registry]) or (
            " Write gym:ID, or for one of your own gym:MODULE:ID or gym:MODULE:FACTORY."
        )
        raise InputError(f"{target}: {what} no environment '{name}'.{hint}")
    return _make_registered(name, arguments)


def _make_in_zoo(target: str, name: str, arguments: dict[str, Any]) -> Any:
    zoo = require("pettingzoo", "gym")
    if name not in zoo.aec_registry:
        raise InputError(
            f"{target}: PettingZoo knows no '{name}'.{suggest(name, zoo.aec_registry)}"
        )
    return zoo.make("aec", name, **arguments)


def _make_registered(name: str, arguments: dict[str, Any]) -> Any:
    """Gymnasium's checker would raise, with no plan, what is to be a finding."""
    maker: Callable[..., Any] | str | None = gymnasium.spec(name).entry_point
    if isinstance(maker, str):
        maker = gymnasium.envs.registration.load_env_creator(maker)
    # MuJoCo's renderer may abort the process where there is no display.
    is_safe = not (
        isinstance(maker, type) and any(base.__name__ == "MujocoEnv" for base in maker.__mro__)
    )
    if is_safe and "rgb_array" in getattr(maker, "metadata", {}).get("render_modes", ()):
        arguments = {"render_mode": "rgb_array", **arguments}
    return gymnasium.make(name, **{"disable_env_checker": True, **arguments})


def _game(target: str, env: Any) -> Game:
    if isinstance(env, gymnasium.Env):
        return Solo(env)
    if _is_instance(env, "pettingzoo", "ParallelEnv"):
        return Parallel(env)
    if _is_instance(env, "pettingzoo", "AECEnv"):
        return TurnBased(env)
    raise InputError(f"{target} made {env!r:.60}, not a Gymnasium or PettingZoo environment.")


def _is_instance(env: Any, module: str, name: str) -> bool:
    """Without importing a package that the environment does not use."""
    return module in sys.modules and isinstance(env, getattr(sys.modules[module], name))


def _typed(value: Any) -> Any:
    """`--set` gives text, and an environment does not say what types it takes."""
    if isinstance(value, str):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(value.lower() if value in ("True", "False") else value)
    return value


def _step_seconds(env: Any) -> float:
    rate = getattr(env, "metadata", {}).get("render_fps")
    said = getattr(env.unwrapped, "dt", None), isinstance(rate, Real) and rate and 1 / rate
    lengths = (float(each) for each in said if isinstance(each, Real))
    return next((each for each in lengths if 0 < each < math.inf), _USUAL_STEP_SECONDS)
