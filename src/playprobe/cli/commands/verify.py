"""`playprobe verify`."""

from pathlib import Path
from typing import Any

import click

from playprobe.api.verifying import verify
from playprobe.cli import options
from playprobe.cli.finish import summarise
from playprobe.core.errors import Exit
from playprobe.models.checking.graph import DEFAULT_STATES
from playprobe.run.folder import Folder


@click.command()
@click.argument("model", nargs=-1, required=True)
@click.argument("formula")
@click.option("--exists", is_flag=True, help="Ask whether some run fits FORMULA, not all.")
@click.option(
    "--dead-ends",
    is_flag=True,
    help="Take FORMULA for a goal, and look for states from which it can never be reached.",
)
@click.option("--shortest", is_flag=True, help="Give a path with the fewest steps.")
@click.option(
    "--states",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"Stop after this many states.  [default: {DEFAULT_STATES}]",
)
@click.option(
    "--depth", type=click.IntRange(min=0), metavar="N", help="Go at most N steps from the start."
)
@options.blocked
@options.out
@options.seconds
def command(model: tuple[str, ...], formula: str, out: Path, **flags: Any) -> Exit:
    """Check that an LTL FORMULA, such as 'G(door1.open -> F at(Finish))', holds of MODEL.

    Exits 0 if it holds, 1 if it fails, and 3 if a bound was reached first: a million states or 600
    seconds, unless a flag says otherwise.
    """
    given = options.given(flags)
    return summarise(verify(model, formula, out=out, **given), Folder(out))
