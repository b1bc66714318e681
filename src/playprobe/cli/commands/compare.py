"""`playprobe compare`."""

from pathlib import Path
from typing import Any

import click
from rich.console import Console

from playprobe.api.comparing import compare
from playprobe.cli import options
from playprobe.cli.progress import progress_bar
from playprobe.cli.saying import say
from playprobe.core.errors import Exit
from playprobe.run.folder import Folder


@click.command()
@click.argument("targets", metavar="TARGET...", nargs=-1, required=True)
@click.option(
    "--agent",
    "agents",
    multiple=True,
    required=True,
    metavar="NAME[,KEY=VALUE...]",
    help="One of those to compare, with its own options. Repeat it for each.",
)
@click.option(
    "--seeds",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="Runs of each agent on each target, from --seed up.  [default: 10]",
)
@options.workers
@options.cluster
@options.rules
@options.out
@options.seed
@options.steps
@options.seconds
@options.assignments
def command(
    targets: tuple[str, ...],
    agents: tuple[str, ...],
    out: Path,
    assignments: dict[str, Any],
    **flags: Any,
) -> Exit:
    """Compare agents on each TARGET, with plots and statistics.

    --steps and --time are the budget of each run. The same command goes on where it was stopped.
    Exits 0 once all runs are made, whatever they found, and 3 if any is missing.
    """
    given = options.given(flags)
    with progress_bar() as watcher:
        comparison = compare(
            targets, agents, out=out, options=assignments, on_progress=watcher, **given
        )
    # Not sooner, so that a missing extra is met with advice.
    from playprobe.report.comparison.tables import summary

    Console().print(summary(comparison))
    say(f"Report: {Folder(out).report}")
    return comparison.exit
