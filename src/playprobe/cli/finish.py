"""The last step of every command that has a result."""

import click

from playprobe.core.errors import Exit
from playprobe.report import write_reports
from playprobe.run.folder import Folder
from playprobe.run.result import Result


def finish(result: Result, folder: Folder) -> Exit:
    """Write the result and its reports, and print the summary."""
    write_reports(result, folder)
    return summarise(result, folder)


def summarise(result: Result, folder: Folder) -> Exit:
    for finding in result.findings:
        click.echo(f"{finding.severity} {finding.id} ({finding.interactions}): {finding.message}")
    click.echo(f"Result: {folder.result}")
    return result.exit
