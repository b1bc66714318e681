"""`playprobe report`."""

from pathlib import Path

import click

from playprobe.cli.finish import finish
from playprobe.core.errors import Exit, InputError
from playprobe.models.suite import read_suite
from playprobe.run.folder import DEFAULT_OUT, Folder
from playprobe.run.recovery import recover


@click.command()
@click.argument("out", metavar="[DIR]", type=click.Path(path_type=Path), default=DEFAULT_OUT)
def command(out: Path) -> Exit:
    """Write the reports in DIR again, also for a run that was killed.

    The exit status is the run's own.
    """
    folder = Folder(out)
    if not (folder.has_result or folder.has_trace):
        raise InputError(f"{out} has no result and no trace. Give the --out of a run.")
    with folder.locked():
        if not folder.has_result:
            return finish(recover(folder), folder)
        result = folder.read_result()
        suite = folder.witness if result.witness else folder.suite if result.algorithm else None
        return finish(result, folder, read_suite(suite).model if suite and suite.exists() else None)
