"""`playprobe learn`."""

from pathlib import Path
from typing import Any

import click

from playprobe.cli.commands.check import reads_recording, recordings
from playprobe.cli.saying import say
from playprobe.core.errors import NO_ROOM, Exit, InputError
from playprobe.formats.recordings import find_recordings, open_recording
from playprobe.mining import DEFAULT_MOST, learn_rules, left_out


@click.command()
@recordings
@reads_recording
@click.option("--topic", "topics", multiple=True, help="Read only this topic. May be repeated.")
@click.option(
    "--most",
    type=click.IntRange(1, 1000),
    default=DEFAULT_MOST,
    metavar="N",
    help=f"The most rules to write.  [default: {DEFAULT_MOST}]",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="learned.toml",
    show_default=True,
    help="The new rule file.",
)
def command(
    recordings: tuple[Path, ...], topics: tuple[str, ...], most: int, out: Path, **hints: Any
) -> Exit:
    """Write a rule file from recordings or traces of runs that are known to be good.

    Give ten runs or more, as for `playprobe check`. Three give only the rates of topics.
    """
    if out.exists():
        raise InputError(f"{out} exists already. Remove it, or give another --out.")
    runs = [open_recording(*parts, **hints) for parts in find_recordings(recordings)]
    learned = learn_rules(runs, topics, most)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(learned.text, encoding="utf-8")
    except OSError as error:
        if error.errno in NO_ROOM:
            raise
        raise InputError(f"{out}: {error.strerror}. Give another --out.") from error
    kinds = ", ".join(f"{title.lower()}: {count}" for title, count in learned.counts.items())
    say(f"Wrote {out}: {sum(learned.counts.values())} rule(s) from {len(runs)} runs ({kinds}).")
    if advice := left_out(len(runs)):
        say(advice)
    return Exit.PASSED
