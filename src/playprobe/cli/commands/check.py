"""`playprobe check`."""

from pathlib import Path
from typing import Any, get_args

import click

from playprobe.api.checking import check
from playprobe.cli import options
from playprobe.cli.finish import summarise
from playprobe.cli.settings import MAX_WORKERS
from playprobe.core.errors import Exit
from playprobe.formats.recordings.base import DecimalMark, TimeUnit
from playprobe.run.folder import Folder

_READING = (
    click.option("--time-column", metavar="NAME", help="The column or key that holds the time."),
    click.option(
        "--time-unit",
        type=click.Choice(get_args(TimeUnit), case_sensitive=False),
        help="The unit of that time.  [default: as its name says, else s if plausible]",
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


recordings = click.argument("recordings", nargs=-1, required=True, type=click.Path(path_type=Path))


def reads_recording(function: Any) -> Any:
    """Add the flags that say how to read a recording."""
    for parameter in reversed(_READING):
        function = parameter(function)
    return function


@click.command()
@click.argument("rules", type=click.Path(path_type=Path))
@recordings
@reads_recording
@click.option("--fail-fast", is_flag=True, help="Stop at the first violation.")
@click.option(
    "--workers",
    type=click.IntRange(1, MAX_WORKERS),
    default=1,
    metavar="N",
    help="How many recordings to judge at once.  [default: 1]",
)
@options.out
def command(rules: Path, recordings: tuple[Path, ...], out: Path, **flags: Any) -> Exit:
    """Judge recordings by a rule file.

    A recording is a ROS 1 or ROS 2 bag, an MCAP file or trace, a PX4 ULog, a CSV, TSV, TUM, TRC or
    Parquet table, JSON Lines or a BVH skeleton. A folder stands for all that are below it.
    """
    return summarise(check(rules, recordings, out=out, **flags), Folder(out))
