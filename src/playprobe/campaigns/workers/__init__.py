"""One run on several worlds at once. The first worker is the run itself, which shrinks for all."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playprobe.agents.colleagues import SharesNews, SharesWork
from playprobe.campaigns.pools import Pool
from playprobe.campaigns.workers.board import AtBoard, Board
from playprobe.campaigns.workers.helper import help_out
from playprobe.core.errors import PlayprobeError
from playprobe.formats.trace import read_trace
from playprobe.run.play import Job
from playprobe.run.share import Share, absorb
from playprobe.session.exploration import Exploration, Progress, Watcher
from playprobe.session.measures import Ended

_SECONDS_TO_WIND_UP = 120
_SECONDS_AFTER_AN_INTERRUPT = 5
_SECONDS_BETWEEN_UPDATES = 0.5
_MAY_BE_THE_APP = (
    "A worker died, and the world's own code may have crashed or hung in it. "
    "Run it again without --workers to see."
)

Task = Future[tuple[Share, bytes]]


@dataclass(frozen=True)
class Helpers:
    pool: Pool
    count: int
    make_job: Callable[[int], Job]
    """Takes a worker's number, and must survive the way to another machine."""
    seconds: float
    first_shares: bool
    """Whether the first worker, too, leaves out what others have claimed."""

    @contextmanager
    def beside(self, run: Exploration, watcher: Watcher) -> Iterator[None]:
        board, deadline = self.pool.share(Board), time.monotonic() + self.seconds
        work = (partial(help_out, self.make_job, n, board) for n in range(1, self.count + 1))
        tasks = [*map(self.pool.submit, work)]
        if self.first_shares and isinstance(run.agent, SharesWork):
            run.agent.join(AtBoard(board, 0))
        yield
        try:
            _wind_up(tasks, board, deadline, watcher, run)
            _gather(tasks, board, run)
            if board("deaths") and self.make_job(0).setup.kind.in_process:
                run.doubts.append(_MAY_BE_THE_APP)
        except (OSError, EOFError) as error:
            run.doubts.append(f"What the other workers met was lost: {error}")


def _wind_up(
    tasks: list[Task],
    board: Callable[..., Any],
    deadline: float,
    watcher: Watcher,
    run: Exploration,
) -> None:
    try:
        if run.ended is not Ended.INTERRUPTED:
            _await(tasks, deadline, watcher, run)
            board("close")
            _await(tasks, time.monotonic() + _SECONDS_TO_WIND_UP, watcher, run)
            return
    except KeyboardInterrupt:
        run.interrupt()
    board("close")
    wait(tasks, _SECONDS_AFTER_AN_INTERRUPT)


def _await(tasks: list[Task], deadline: float, watcher: Watcher, run: Exploration) -> None:
    while time.monotonic() < deadline:
        done, busy = wait(tasks, _SECONDS_BETWEEN_UPDATES)
        if not busy:
            break
        watcher(
            Progress("Waiting for the other workers", len(done), len(tasks), len(run.candidates))
        )


def _gather(tasks: list[Task], board: Callable[..., Any], run: Exploration) -> None:
    for number, task in enumerate(tasks, 2):
        try:
            share, trace = task.result(timeout=0)
        except (PlayprobeError, TimeoutError) as error:
            run.doubts.append(f"Worker {number} did not finish. {error}".strip())
            run.ended = Ended.CRASHED if run.ended is Ended.SATURATED else run.ended
            continue
        with TemporaryDirectory(prefix="playprobe-") as folder:
            (file := Path(folder, "trace.mcap")).write_bytes(trace)
            absorb(run, share, read_trace(file))
    for name, candidate in board("candidates").items():
        run.candidates.setdefault(name, replace(candidate, found_at=run.world_seconds))
    if deaths := board("deaths"):
        note = "Its findings are kept and its claims were freed, but its steps are not counted."
        run.session.notes[f"A worker died and was replaced ({deaths} in all). {note}"] = None
    if isinstance(run.agent, SharesNews):
        run.agent.confer()
