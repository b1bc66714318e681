"""`playprobe demo`."""

from importlib.resources import files
from pathlib import Path

import click

from playprobe.api.testing import play
from playprobe.cli import options
from playprobe.cli.finish import summarise
from playprobe.cli.progress import progress_bar
from playprobe.cli.saying import say
from playprobe.core.errors import Exit
from playprobe.core.incident import Kind
from playprobe.run.folder import Folder

PLANTED = {
    "a missing floor tile by the exit": (Kind.FELL_OUT, []),
    "a misspelt name in the wiring": (Kind.LOAD_WARNING, ["store_dor"]),
    "a button that does nothing": (Kind.NO_EFFECT, ["alarm_button"]),
    "a door that nothing opens": (Kind.NEVER_OPENS, ["store_door"]),
    "a button walled in by tables": (Kind.NEVER_USABLE, ["vault_button"]),
}


@click.command()
@options.out
@options.seed
def command(out: Path, seed: int | None) -> Exit:
    """Find the bugs that are planted in a small level. Exits 0 if all are found."""
    folder = Folder(out)
    # A copy, so that users can fix a bug and see its replay pass.
    level = folder.path / "playprobe-demo.csv"
    with folder.locked():
        level.write_bytes(files("playprobe.worlds.lab").joinpath("demo.csv").read_bytes())
    with progress_bar() as watcher:
        result = play(level, out=folder.path, seed=seed or 0, on_progress=watcher)
    summarise(result, folder)
    found = [(finding.kind, finding.entities) for finding in result.findings]
    missed = [bug for bug, finding in PLANTED.items() if finding not in found]
    score = f"{len(PLANTED) - len(missed)} of the {len(PLANTED)}"
    say(f"\nThe demo found {score} bugs planted in {level}.")
    for bug in missed:
        say(f"Missed: {bug}")
    if missed and result.doubts:
        return Exit.NO_ANSWER
    return Exit.FAILED if missed else Exit.PASSED
