"""`playprobe.compare`."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

from playprobe.api.request import RunRequest
from playprobe.api.targets import DEFAULT_SECONDS, PathLike
from playprobe.campaigns import comparing
from playprobe.campaigns.comparing.comparison import Comparison
from playprobe.campaigns.pools import open_pool
from playprobe.core.errors import InputError, require
from playprobe.core.secrets import hide_in_urls
from playprobe.findings.finding import file_in
from playprobe.run.earlier import claim
from playprobe.run.folder import DEFAULT_OUT, Folder
from playprobe.run.result import Command
from playprobe.session.exploration import Watcher

DEFAULT_SEEDS = 10


def compare(
    targets: Sequence[PathLike],
    agents: Sequence[str],
    *,
    out: PathLike = DEFAULT_OUT,
    rules: PathLike | None = None,
    seed: int = 0,
    seeds: int = DEFAULT_SEEDS,
    steps: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    workers: int | None = None,
    cluster: str | None = None,
    options: Mapping[str, Any] | None = None,
    on_progress: Watcher = lambda progress: None,
) -> Comparison:
    """Let each agent play each target on each seed, as `playprobe compare` does."""
    require("matplotlib", "plots")
    from playprobe.report.comparison import write_comparison

    folder, entries = Folder(Path(out)), []
    names = dict.fromkeys(os.fspath(target) for target in targets)
    for target, agent in product(names, dict.fromkeys(agents)):
        request = _with_agent(
            RunRequest(target, "", options or {}, rules, 0, steps, seconds), agent
        )
        if request.seeks_routes:
            raise InputError(
                f"'{request.agent}' searches for routes. Use it in `playprobe test` or `solve`."
            )
        request.job()
        content = _fingerprint(Path(file_in(target)), *([Path(rules)] if rules else []), but=folder)
        for each in range(seed, seed + seeds):
            seeded = replace(request, seed=each)
            name = hashlib.sha256(repr((asdict(seeded), content)).encode()).hexdigest()[:16]
            file = folder.path / "runs" / f"{name}.json"
            labels = hide_in_urls(target), hide_in_urls(agent)
            entries.append(comparing.Entry(*labels, each, seeded.from_anywhere().job, file))
    with claim(out, Command.COMPARE):
        (folder.path / "runs").mkdir(exist_ok=True)
        pool = partial(open_pool, workers or os.cpu_count() or 1, cluster)
        comparison, samples = comparing.compare(entries, pool, on_progress)
        write_comparison(comparison, samples, folder)
        # Nothing tells when what stands behind a URL or a name changes.
        for entry in () if comparison.doubts else entries:
            if not os.path.exists(entry.target.partition("?")[0]):  # noqa: PTH110
                entry.file.unlink(missing_ok=True)
    return comparison


def _with_agent(request: RunRequest, agent: str) -> RunRequest:
    name, *settings = (part.strip() for part in agent.split(","))
    options = dict(request.options)
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f"--agent {agent}: '{key}' has no value. Write {name},KEY=VALUE.")
        options[key] = value
    if not (team := str(options.pop("agents", 1))).isdecimal():
        raise InputError(f"--agent {agent}: agents is the size of the team, such as agents=2.")
    return replace(request, agent=name, agents=int(team), options=options)


def _fingerprint(*paths: Path, but: Folder) -> list[object]:
    """Changes with Playprobe's version and any file at these paths, so no stale run is used."""
    stamps: list[object] = [version("playprobe")]
    for path in paths:
        # A page's scripts lie beside it.
        root = path.parent if path.suffix.lower() in (".html", ".htm") else path
        files = [root] if os.path.isfile(root) else _files_under(root, but.path.resolve())  # noqa: PTH113
        stamps += [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return stamps


def _files_under(root: Path, skipped: Path) -> list[Path]:
    files = []
    for folder, folders, names in os.walk(root):
        kept = (name for name in folders if not name.startswith(".") and name != "node_modules")
        folders[:] = [name for name in kept if Path(folder, name).resolve() != skipped]
        files += [file for name in names if (file := Path(folder, name)).is_file()]
    return sorted(files)
