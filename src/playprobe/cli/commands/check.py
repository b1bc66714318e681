"""`playprobe check`."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from playprobe.cli import options
from playprobe.cli.finish import finish
from playprobe.core.errors import Exit
from playprobe.formats.recordings import Hints, Recording, open_recording
from playprobe.formats.recordings.times import UNITS
from playprobe.oracle import load_rules
from playprobe.run.check import check
from playprobe.run.folder import Folder

_DECIMALS = {"point": ".", "comma": ","}


def reads_recording(function: Callable[..., Exit]) -> Callable[..., Exit]:
    """Add the argument RECORDING and the flags that say how to read it, and pass it on opened."""

    @click.argument("recording", type=click.Path(path_type=Path))
    @click.option("--time-column", metavar="NAME", help="The column or key that holds the time.")
    @click.option(
        "--time-unit",
        type=click.Choice(list(UNITS), case_sensitive=False),
        help="The unit of that time.  [default: as its name says, else s]",
    )
    @click.option("--columns", metavar="A,B,...", help="Names for a table without a header.")
    @click.option(
        "--decimal",
        type=click.Choice(list(_DECIMALS), case_sensitive=False),
        help="A table's decimal mark, where its numbers leave that open.",
    )
    @click.option("--hold-empty", is_flag=True, help="An empty cell keeps the value above it.")
    @click.option(
        "--messages",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="Folder with the PACKAGE/msg/NAME.msg files that an old ROS 2 bag lacks.",
    )
    @wraps(function)
    def opened(
        recording: Path,
        time_column: str | None,
        time_unit: str | None,
        columns: str | None,
        decimal: str | None,
        hold_empty: bool,
        messages: Path | None,
        **others: Any,
    ) -> Exit:
        names = tuple(name.strip() for name in columns.split(",")) if columns else ()
        mark = _DECIMALS[decimal] if decimal else None
        hints = Hints(time_column, time_unit, names, mark, hold_empty, messages)
        return function(recording=open_recording(recording, hints), **others)

    return opened


@click.command("check")
@click.argument("rules", type=click.Path(path_type=Path))
@reads_recording
@click.option("--fail-fast", is_flag=True, help="Stop at the first violation.")
@options.out
def command(rules: Path, recording: Recording, fail_fast: bool, out: Path | None) -> Exit:
    """Judge a recording by a rule file.

    RECORDING is a ROS 1 or ROS 2 bag, an MCAP file or trace, a CSV, TSV or TUM table, JSON Lines
    or a BVH skeleton.
    """
    loaded = load_rules(rules)
    folder = Folder(out or options.DEFAULT_OUT)
    folder.prepare(reading=recording.path)
    return finish(check(loaded, recording, fail_fast=fail_fast), folder)
