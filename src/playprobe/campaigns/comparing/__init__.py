"""Agents by targets by seeds. Each run is stored as it ends, so a later call goes on from there."""

from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from playprobe.campaigns.comparing.comparison import Comparison, Run, contrasts
from playprobe.campaigns.comparing.sampling import Sample, take_sample
from playprobe.campaigns.pools import Pool
from playprobe.core.errors import InputError, TargetError
from playprobe.core.files import MEGABYTE, read_stored
from playprobe.run.play import Job
from playprobe.session.exploration import Progress, Watcher


class Entry(NamedTuple):
    target: str
    agent: str
    seed: int
    make_job: Callable[[], Job]
    file: Path
    """Its name stands for all that decides the run."""


def compare(
    entries: Sequence[Entry],
    open_pool: Callable[[], AbstractContextManager[Pool]],
    watcher: Watcher,
) -> tuple[Comparison, list[Sample]]:
    """The samples go with the comparison's runs."""
    samples = {entry: sample for entry in entries if (sample := _stored(entry.file))}
    reused, doubts = len(samples), list[str]()
    if pending := [entry for entry in entries if entry not in samples]:
        try:
            with open_pool() as pool:
                tasks = {pool.submit(partial(take_sample, e.make_job)): e for e in pending}
                watcher(Progress("Comparing", len(samples), len(entries), 0))
                for task in as_completed(tasks):
                    entry = tasks[task]
                    try:
                        samples[entry] = task.result()
                        entry.file.write_text(samples[entry].model_dump_json(), encoding="utf-8")
                    except TargetError as error:
                        doubts.append(f"{entry.agent} on {entry.target}: {error}")
                    found = {name for sample in samples.values() for name in sample.findings}
                    watcher(Progress("Comparing", len(samples), len(entries), len(found)))
        except KeyboardInterrupt:
            doubts.append("Interrupted. The same command goes on from here.")
    done = [entry for entry in entries if entry in samples]
    if len(done) < len(entries):
        doubts.append(f"{len(entries) - len(done)} of {len(entries)} runs are missing.")
    runs = [Run(target=e.target, agent=e.agent, seed=e.seed, **dict(samples[e])) for e in done]
    comparison = Comparison(
        runs=runs, contrasts=[*contrasts(runs)], reused=reused, doubts=[*dict.fromkeys(doubts)]
    )
    return comparison, [samples[entry] for entry in done]


def _stored(file: Path) -> Sample | None:
    # One that a kill cut short is run again.
    with suppress(InputError):
        return read_stored(file, Sample, limit=1000 * MEGABYTE, advice="")
    return None
