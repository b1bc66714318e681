"""`playprobe replay`."""

from pathlib import Path
from typing import Any

import click

from playprobe.api.targets import DEFAULT_SECONDS
from playprobe.api.testing import replay
from playprobe.cli import options
from playprobe.cli.saying import say
from playprobe.core.errors import Exit
from playprobe.skills.plan import describe

_STEPS_TO_SHOW = 30


@click.command()
@click.argument("finding", type=click.Path(path_type=Path))
@click.option("--target", metavar="TARGET", help="Another build to try it on.")
@options.rules_instead
@options.seconds
@options.assignments
def command(
    finding: Path,
    target: str | None,
    rules: Path | None,
    seconds: float | None,
    assignments: dict[str, Any],
) -> Exit:
    """Play a FINDING's file again from a fresh start.

    Exits 1 while the bug is there, 0 once it is fixed, and 3 if the plan no longer applies.
    """
    seconds = seconds or DEFAULT_SECONDS
    retest = replay(finding, target=target, rules=rules, options=assignments, seconds=seconds)
    say(f"On {retest.target}:")
    for number, call in list(enumerate(retest.finding.calls, 1))[-_STEPS_TO_SHOW:]:
        say(f"{number:3}. {describe(call)}")
    for other in retest.others:
        say(f"Also seen: {other.message}")
    say(retest.message)
    return retest.exit
