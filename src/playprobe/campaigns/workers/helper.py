"""A worker in another process: it explores a world of its own, and hands back what it met."""

from collections.abc import Callable
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playprobe.agents.colleagues import SharesWork
from playprobe.campaigns.workers.board import AtBoard
from playprobe.formats.trace import TraceWriter
from playprobe.run.play import Job
from playprobe.run.share import Share, share_of
from playprobe.session.exploration import Exploration, Progress
from playprobe.session.session import Session


def help_out(
    make_job: Callable[[int], Job], worker: int, board: Callable[..., Any]
) -> tuple[Share, bytes]:
    """The bytes are its trace."""
    board("check_in", worker)
    job = make_job(worker)
    with (
        TemporaryDirectory(prefix="playprobe-") as folder,
        closing(job.setup.open(raw=True)) as world,
    ):
        with TraceWriter(file := Path(folder, "trace.mcap")) as trace:
            run = job.start(world, trace.write)
            if isinstance(run.agent, SharesWork):
                run.agent.join(AtBoard(board, worker))
            line = _Line(run, board)
            run.run(job.budget, line.listen, line.report)
        return share_of(run), file.read_bytes()


class _Line:
    def __init__(self, run: Exploration, board: Callable[..., Any]) -> None:
        self._run, self._board = run, board
        self._posted = 0
        self._is_called_off = False

    def listen(self, progress: Progress) -> None:
        self._is_called_off = self._board("is_closed")

    def report(self, session: Session) -> bool:
        """Posts each fault in the step that shows it, and tells whether to stop."""
        if len(candidates := self._run.candidates) > self._posted:
            self._board("post", dict(islice(candidates.items(), self._posted, None)))
            self._posted = len(candidates)
        return self._is_called_off
