"""`playprobe check`."""

from pathlib import Path
from typing import Any, get_args

import click

from playprobe.api.checking import check
from playprobe.cli import options
from playprobe.cli.finish import summarise
from playprobe.core.errors import Exit
from playprobe.formats.recordings.base import DecimalMark, TimeUnit
from playprobe.run.folder import Folder

_READING = (
    click.argument("recording", type=click.Path(path_type=Path)),
    click.option("--time-column", metavar="NAME", help="The column or key that holds the time."),
    click.option(
        "--time-unit",
        type=click.Choice(get_args(TimeUnit), case_sensitive=False),
        help="The unit of that time.  [default: as its name says, else s]",
    ),
    click.option("--columns", metavar="A,B,...", help="Names for a table without a header."),
    click.option(
        "--decimal",
        type=click.Choice(get_args(DecimalMark), case_sensitive=False),
        help="A table's decimal mark, where its numbers leave that open.",
    ),
    click.option("--hold-empty", is_flag=True, help="An empty cell keeps the value above it."),
    click.option(
        "--messages",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="Folder with the PACKAGE/msg/NAME.msg files that an old ROS 2 bag lacks.",
    ),
)


def reads_recording(function: Any) -> Any:
    """Add the argument RECORDING and the flags that say how to read it."""
    for parameter in reversed(_READING):
        function = parameter(function)
    return function


@click.command()
@click.argument("rules", type=click.Path(path_type=Path))
@reads_recording
@click.option("--fail-fast", is_flag=True, help="Stop at the first violation.")
@options.out
def command(rules: Path, recording: Path, out: Path, **flags: Any) -> Exit:
    """Judge a recording by a rule file.

    RECORDING is a ROS 1 or ROS 2 bag, an MCAP file or trace, a CSV, TSV or TUM table, JSON Lines
    or a BVH skeleton.
    """
    return summarise(check(rules, recording, out=out, **flags), Folder(out))
