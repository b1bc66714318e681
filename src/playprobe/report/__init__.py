"""A result as HTML, JUnit XML and text."""

from playprobe.core.interrupts import uninterrupted
from playprobe.models.efsm import Model
from playprobe.report.bugs import read_bugs
from playprobe.report.html import html_report
from playprobe.report.junit import junit_report
from playprobe.run.folder import Folder
from playprobe.run.result import Result


@uninterrupted()
def write_reports(result: Result, folder: Folder, model: Model | None = None) -> None:
    """The page draws `model`, which the ids in `result` refer to."""
    folder.save(result)
    bugs = read_bugs(result, folder)
    folder.junit.write_bytes(junit_report(result, bugs))
    folder.report.write_text(html_report(result, bugs, folder, model), encoding="utf-8")
