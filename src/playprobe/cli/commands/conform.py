"""`playprobe conform`."""

from typing import Any

import click

from playprobe.api.probes import conform
from playprobe.cli import options
from playprobe.cli.saying import say
from playprobe.core.errors import Exit

_COLOURS = {"ok": "green", "FAILED": "red", "undecided": "yellow", "skipped": None}


@click.command()
@click.argument("target")
@options.seed
@click.option(
    "--steps",
    type=click.IntRange(min=1),
    default=500,
    show_default=True,
    metavar="N",
    help="How long an agent plays, after the drills.",
)
@options.assignments
def command(target: str, seed: int | None, steps: int, assignments: dict[str, Any]) -> Exit:
    """Check that TARGET's adapter keeps the world contract, and list every problem.

    Bugs of the game itself are for `playprobe test`. Exits 1 if there is a problem, and 3 if
    something could not be checked.

    The probes for Unity and Godot 4 are experimental: they were never run in those engines.
    """
    audit = conform(target, seed or 0, steps, assignments)
    for topic, status, lines in audit.summary():
        click.echo(f"{click.style(f'{status:9}', fg=_COLOURS[status])}  {topic}")
        for line in lines:
            say(f"{'':11}  {line}")
    for note in audit.notes:
        say(f"Note: {note}")
    say(audit.verdict)
    return audit.exit
