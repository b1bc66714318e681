"""Turns a target and options into a run. `import playprobe` offers `play`, `replay`, `check`."""

import math
import os
from collections.abc import Iterator, Mapping
from contextlib import closing
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from playprobe.agents.agent import Strategy
from playprobe.core.errors import InputError, suggest
from playprobe.core.options import parse_options
from playprobe.core.world import WorldKind
from playprobe.formats.recordings import open_recording
from playprobe.oracle import load_rules, parse_rules
from playprobe.report import write_reports
from playprobe.run import play as playing
from playprobe.run.exploring import Budget, Watcher
from playprobe.run.findings import Finding
from playprobe.run.folder import DEFAULT_OUT, Folder
from playprobe.run.judging.recording import judge_recording
from playprobe.run.result import Result, Severity
from playprobe.run.retest import Retest, retest
from playprobe.run.setup import Setup

DEFAULT_SECONDS = 600.0
DEFAULT_SHRINK_SECONDS = 120.0

PathLike = str | os.PathLike[str]


def play(
    target: PathLike,
    *,
    out: PathLike = DEFAULT_OUT,
    agent: str = "auto",
    rules: PathLike | None = None,
    seed: int = 0,
    steps: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    shrink_seconds: float = DEFAULT_SHRINK_SECONDS,
    fail_on: Severity = "error",
    options: Mapping[str, Any] | None = None,
    on_progress: Watcher = lambda progress: None,
) -> Result:
    """Test a target as `playprobe test` does, and write the result and its reports to `out`."""
    folder, strategy = Folder(Path(out)), _strategy(agent)
    folder.prepare()
    kind = kind_of(os.fspath(target))
    agent_options, world_options = parse_options(options or {}, strategy.options, kind.options)
    job = playing.Job(
        setup=Setup(
            os.fspath(target), kind, world_options, seed, load_rules(Path(rules)) if rules else None
        ),
        agent_name=agent,
        make_agent=lambda traits: strategy(traits, seed, agent_options),
        budget=Budget(steps or math.inf, seconds),
        shrink_seconds=shrink_seconds,
        fail_on=fail_on,
    )
    result = playing.play(job, folder, on_progress)
    write_reports(result, folder)
    return result


def replay(
    finding: PathLike,
    *,
    target: PathLike | None = None,
    rules: PathLike | None = None,
    options: Mapping[str, Any] | None = None,
    seconds: float = DEFAULT_SECONDS,
) -> Retest:
    """Try a finding's file again as `playprobe replay` does, on its own target or another."""
    path = Path(finding)
    stored = Finding.read(path)
    name = stored.locate_target(path) if target is None else os.fspath(target)
    kind = kind_of(name)
    (world_options,) = parse_options({**stored.options, **(options or {})}, kind.options)
    judged_by = load_rules(Path(rules)) if rules else None
    if judged_by is None and stored.rules is not None:
        judged_by = parse_rules(stored.rules, f"{path}, rules")
    setup = Setup(name, kind, world_options, stored.seed, judged_by)
    with closing(setup.open()) as world:
        return retest(stored, world, setup, seconds)


def check(
    rules: PathLike,
    recording: PathLike,
    *,
    out: PathLike = DEFAULT_OUT,
    fail_fast: bool = False,
    **hints: Any,
) -> Result:
    """Judge a recording as `playprobe check` does. `hints` are its flags, such as `time_unit`."""
    folder, path = Folder(Path(out)), Path(recording)
    folder.prepare(reading=path if os.path.exists(path) else None)  # noqa: PTH110 - it never raises
    result = judge_recording(load_rules(Path(rules)), open_recording(path, **hints), fail_fast)
    write_reports(result, folder)
    return result


def world_kinds() -> Iterator[WorldKind]:
    return (point.load() for point in entry_points(group="playprobe.worlds"))


def kind_of(target: str) -> WorldKind:
    if kind := next((kind for kind in world_kinds() if kind.accepts(target)), None):
        return kind
    exists = ":" in target or os.path.exists(target)  # noqa: PTH110 - it never raises
    problem = "not a target that Playprobe knows" if exists else "no such file or folder"
    raise InputError(f"{target}: {problem}. Give {'; or '.join(k.targets for k in world_kinds())}.")


def _strategy(name: str) -> type[Strategy]:
    agents = entry_points(group="playprobe.agents")
    if name not in agents.names:
        known = sorted(agents.names)
        raise InputError(f"No agent '{name}' among {', '.join(known)}.{suggest(name, known)}")
    strategy: type[Strategy] = agents[name].load()
    return strategy
