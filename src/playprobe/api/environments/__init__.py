"""`playprobe.as_gymnasium` and `playprobe.as_pettingzoo`: any target as an environment."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from playprobe.api.targets import PathLike
from playprobe.core.errors import require

if TYPE_CHECKING:
    from playprobe.api.environments.parallel import ParallelEnvironment
    from playprobe.api.environments.single import Environment

DEFAULT_MAX_STEPS = 1000


def as_gymnasium(
    target: PathLike,
    *,
    goal: str | None = None,
    rules: PathLike | None = None,
    continuous: bool = False,
    max_steps: int = DEFAULT_MAX_STEPS,
    options: Mapping[str, Any] | None = None,
) -> "Environment":
    """The target as a `gymnasium.Env`, in which its first agent plays."""
    require("gymnasium", "gym")
    from playprobe.api.environments.episodes import Episodes, Task
    from playprobe.api.environments.single import Environment

    task = Task(target, goal, rules, continuous, max_steps, options or {})
    return Environment(Episodes(task, alone=True))


def as_pettingzoo(
    target: PathLike,
    *,
    goal: str | None = None,
    rules: PathLike | None = None,
    continuous: bool = False,
    max_steps: int = DEFAULT_MAX_STEPS,
    options: Mapping[str, Any] | None = None,
) -> "ParallelEnvironment":
    """The target as a `pettingzoo.ParallelEnv`, in which all its agents play."""
    require("pettingzoo", "gym")
    from playprobe.api.environments.episodes import Episodes, Task
    from playprobe.api.environments.parallel import ParallelEnvironment

    task = Task(target, goal, rules, continuous, max_steps, options or {})
    return ParallelEnvironment(Episodes(task, alone=False))
