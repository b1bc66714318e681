"""`playprobe mutate`."""

from pathlib import Path
from typing import Any

import click

from playprobe.api.suites import mutate
from playprobe.cli import options
from playprobe.cli.finish import summarise
from playprobe.cli.progress import progress_bar
from playprobe.core.errors import Exit
from playprobe.run.folder import Folder


@click.command()
@click.argument("suite", type=click.Path(path_type=Path))
@click.argument("level")
@click.option(
    "--added",
    type=click.IntRange(min=0),
    metavar="N",
    help="The most links to add, one at a time, drawn by the seed.  [default: 100]",
)
@options.out
@options.seed
@options.seconds
@options.assignments
def command(suite: Path, level: str, out: Path, assignments: dict[str, Any], **flags: Any) -> Exit:
    """Score SUITE on copies of LEVEL that each have one link removed or added.

    Exits 0 if its tests notice every change that a player could, 1 if one survives, and 3 if one is
    undecided or the suite does not pass on LEVEL itself.
    """
    given = options.given(flags)
    with progress_bar() as watcher:
        result = mutate(suite, level, out=out, options=assignments, on_progress=watcher, **given)
    return summarise(result, Folder(out))
