"""The flags that several commands share."""

from pathlib import Path

import click

DEFAULT_OUT = Path("playprobe-out")

out = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help=f"Folder for the result, report and replays.  [default: {DEFAULT_OUT}]",
)
fail_on = click.option(
    "--fail-on",
    type=click.Choice(["error", "warning"], case_sensitive=False),
    help="The least severity that gives exit status 1.  [default: error]",
)
seconds = click.option(
    "--time",
    "seconds",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="Stop after this much wall-clock time.",
)
