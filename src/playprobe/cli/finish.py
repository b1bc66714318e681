"""The last step of every command that has a result."""

from rich.console import Console

from playprobe.core.errors import Exit
from playprobe.models.efsm import Model
from playprobe.report import write_reports
from playprobe.report.bugs import read_bugs
from playprobe.report.terminal import summary
from playprobe.run.folder import Folder
from playprobe.run.result import Result


def finish(result: Result, folder: Folder, model: Model | None = None) -> Exit:
    """Write the result and its reports, and print the summary."""
    write_reports(result, folder, model)
    return summarise(result, folder)


def summarise(result: Result, folder: Folder) -> Exit:
    # No hard line breaks, so that a replay command can be copied whole.
    Console(soft_wrap=True).print(summary(result, read_bugs(result, folder), folder.report))
    return result.exit
