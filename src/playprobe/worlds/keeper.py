"""Ends a process with all that it has started, on any system.

As a program, it does so to the process that it is given once its own input ends.
"""

import sys
from contextlib import suppress

import psutil


def kill_tree(process: psutil.Process) -> None:
    with suppress(psutil.Error):
        for each in (*process.children(recursive=True), process):
            with suppress(psutil.Error):
                each.kill()


if __name__ == "__main__":
    with suppress(psutil.Error):
        kept = psutil.Process(int(sys.argv[1]))
        sys.stdin.read()
        kill_tree(kept)
