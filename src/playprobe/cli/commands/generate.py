"""`playprobe generate`."""

from pathlib import Path
from typing import Any

import click

from playprobe.api.generating import generate
from playprobe.cli import options
from playprobe.cli.finish import summarise
from playprobe.cli.progress import progress_bar
from playprobe.core.errors import Exit
from playprobe.run.folder import Folder


@click.command()
@click.argument("model", nargs=-1, required=True)
@click.option(
    "--criterion",
    metavar="NAME",
    help="state, transition (the default), k-transition, requirement or effect.",
)
@click.option(
    "--algorithm",
    metavar="NAME",
    help="plan (the default), random, mosa, nsga2, spea2, monotonic, steady-state, graphwalker "
    "(the file's own generators), or a generator such as 'quick_random(edge_coverage(100))'.",
)
@click.option(
    "--k",
    type=click.IntRange(min=1),
    metavar="N",
    help="Transitions in a row, for k-transition.  [default: 3]",
)
@click.option(
    "--bound",
    type=click.IntRange(min=1),
    metavar="N",
    help="The most configurations in one search of plan.  [default: 200000]",
)
@options.blocked
@click.option(
    "--steps",
    type=click.IntRange(min=1),
    metavar="N",
    help="Stop after trying this many steps of the model.",
)
@options.out
@options.seed
@options.seconds
def command(model: tuple[str, ...], out: Path, **flags: Any) -> Exit:
    """Make a suite of tests from MODEL, and write it to suite.json.

    Exits 0 if every goal is covered or proved infeasible, and 3 if some are undecided when the
    budget is spent: 60 seconds, unless --time says otherwise.
    """
    given = options.given(flags)
    with progress_bar() as watcher:
        result = generate(model, out=out, on_progress=watcher, **given)
    return summarise(result, Folder(out))
