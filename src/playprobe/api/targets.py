"""From a target and its options to all that it takes to play it."""

import os
from collections.abc import Iterator, Mapping
from importlib.metadata import entry_points
from typing import Any, TypeVar

from playprobe.api.unmasking import whole_options, whole_target
from playprobe.core.errors import InputError
from playprobe.core.options import Options, parse_options
from playprobe.core.secrets import hide_in_urls
from playprobe.core.world import WorldKind
from playprobe.oracle import Rules, load_rules
from playprobe.session.setup import Setup
from playprobe.session.text_monitor import TextOptions

DEFAULT_SECONDS = 600.0

PathLike = str | os.PathLike[str]
OfAgent = TypeVar("OfAgent", bound=Options)


def world_kinds() -> Iterator[WorldKind]:
    return (point.load() for point in entry_points(group="playprobe.worlds"))


def kind_of(target: str) -> WorldKind:
    if "\0" in target:
        raise InputError(f"The target {hide_in_urls(target)!r} has a NUL in it. Type it again.")
    try:
        if kind := next((kind for kind in world_kinds() if kind.accepts(target)), None):
            return kind
    except OSError as error:
        raise InputError(f"{target}: {error.strerror}. Check the path.") from error
    exists = ":" in target or os.path.exists(target)  # noqa: PTH110 - it never raises
    problem = "not a target that Playprobe knows" if exists else "no such file or folder"
    raise InputError(f"{target}: {problem}. Give {'; or '.join(k.targets for k in world_kinds())}.")


def set_up(
    target: PathLike,
    options: Mapping[str, Any] | None,
    seed: int = 0,
    rules: Rules | PathLike | None = None,
) -> Setup:
    """All options are the world's."""
    kind = kind_of(name := whole_target(os.fspath(target)))
    (of_world,) = parse_options(whole_options(options or {}), kind.options)
    return Setup(name, kind, of_world, seed, _loaded(rules))


def set_up_for(
    agent: type[OfAgent], target: str, options: Mapping[str, Any], seed: int, rules: PathLike | None
) -> tuple[Setup, OfAgent]:
    """The options are shared out among the checks of texts, the agent and the world."""
    target, options = whole_target(target), whole_options(options)
    kind = kind_of(target)
    texts, of_agent, of_world = parse_options(options, TextOptions, agent, kind.options)
    assert isinstance(texts, TextOptions) and isinstance(of_agent, agent)
    return Setup(target, kind, of_world, seed, _loaded(rules), texts), of_agent


def _loaded(rules: Rules | PathLike | None) -> Rules | None:
    return rules if isinstance(rules, Rules) else load_rules(os.fspath(rules)) if rules else None
