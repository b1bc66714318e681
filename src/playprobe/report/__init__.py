"""A result as HTML, JUnit XML and text."""

from playprobe.run.folder import Folder
from playprobe.run.result import Result


def write_reports(result: Result, folder: Folder) -> None:
    folder.save(result)
