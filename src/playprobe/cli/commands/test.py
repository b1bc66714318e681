"""`playprobe test`."""

from pathlib import Path
from typing import Any

import click

from playprobe.api.testing import play
from playprobe.cli import options
from playprobe.cli.finish import summarise
from playprobe.cli.progress import progress_bar
from playprobe.cli.settings import FILE, settings
from playprobe.core.errors import Exit
from playprobe.run.folder import Folder


@click.command()
@click.argument("target", required=False)
@click.option("--agent", metavar="NAME", help="Who plays.  [default: auto]")
@click.option(
    "--agents",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many of the world's agents play, as a team.  [default: 1]",
)
@options.workers
@options.cluster
@options.rules
@click.option(
    "--baseline",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The --out folder of an earlier run. Behaviour that differs from it is an error.",
)
@options.out_unless_set
@options.seed
@options.steps
@options.seconds
@options.shrink_time
@options.fail_on
@click.option(
    "--min-coverage",
    type=click.FloatRange(0, 100),
    metavar="PERCENT",
    help="Pass once so much of the code has run or, where none is measured, so many of the "
    "interactables were used. It replaces the usual conditions; 0 asks for a smoke test.",
)
@click.option(
    "--reach",
    multiple=True,
    metavar="NAME",
    callback=lambda context, option, names: names or None,
    help="A function, a scene or a condition that play must get to. May be repeated.",
)
@options.assignments
def command(seconds: float | None, assignments: dict[str, Any], **flags: Any) -> Exit:
    """Play TARGET and report the bugs, each with a short replay.

    TARGET is a WebXR app (.html, its folder or its URL), a Godot project or .pck, a Unity scene,
    a Lab Recruits level (.csv), or doom:MAP, gym:ID, tcp:HOST:PORT or python:module:factory;
    `playprobe doctor` lists all kinds.
    Exploring ends when nothing new turns up, or after 600 seconds unless --time says otherwise.
    Flags may also stand in playprobe.toml.
    """
    chosen = settings(time=seconds, set=assignments, **flags)
    if chosen.target is None:
        raise click.UsageError(f"Give a TARGET, or name one in {FILE}.")
    with progress_bar() as watcher:
        result = play(
            chosen.target,
            out=chosen.out,
            agent=chosen.agent,
            agents=chosen.agents,
            workers=chosen.workers,
            cluster=chosen.cluster,
            rules=chosen.rules,
            baseline=chosen.baseline,
            accepted=chosen.accepted,
            seed=chosen.seed,
            steps=chosen.steps,
            seconds=chosen.time,
            shrink_seconds=chosen.shrink_time,
            fail_on=chosen.fail_on,
            min_coverage=chosen.min_coverage,
            reach=chosen.reach,
            options=chosen.set,
            on_progress=watcher,
        )
    return summarise(result, Folder(chosen.out))
