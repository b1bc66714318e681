"""The last step of every command that has a result."""

import click

from playprobe.core.errors import Exit
from playprobe.run.folder import Folder
from playprobe.run.result import Result


def finish(result: Result, folder: Folder) -> Exit:
    """Write the result and its reports, and print the summary."""
    folder.save(result)
    click.echo(f"Result: {folder.result}")
    return result.exit
