"""The progress bar."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich import progress as bars
from rich.console import Console
from rich.logging import RichHandler

from playprobe.session.exploration import Progress, Watcher

_PLAIN: dict[str, Any] = {"show_time": False, "show_level": False, "show_path": False}


@contextmanager
def progress_bar() -> Iterator[Watcher]:
    """Shown in a terminal only, so that CI logs stay clean."""
    console = Console(stderr=True)
    columns = (
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TextColumn("{task.fields[findings]} found"),
        bars.TimeElapsedColumn(),
    )
    with bars.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Starting", total=None, findings=0)

        def show(progress: Progress) -> None:
            doing, done, total, findings = progress
            bar.update(task, description=doing, completed=done, total=total, findings=findings)

        # What takes long before the first step, such as an import, is said in CI logs too.
        logger, handler = logging.getLogger("playprobe"), RichHandler(console=console, **_PLAIN)
        level = logger.level
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        try:
            yield show
        finally:
            logger.removeHandler(handler)
            logger.setLevel(level)
