"""The progress bar."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from playprobe.session.exploration import Progress, Watcher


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

        yield show
