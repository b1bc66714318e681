"""`playprobe solve`."""

from typing import Any

import click

from playprobe.api.solving import solve
from playprobe.cli import options
from playprobe.cli.finish import summarise
from playprobe.cli.progress import progress_bar
from playprobe.cli.settings import settings
from playprobe.core.errors import Exit
from playprobe.run.folder import Folder


@click.command()
@click.argument("target")
@click.argument("goal")
@click.option(
    "--agent",
    metavar="NAME",
    default="auto",
    help="auto (the default), sa1, sa2, curiosity or random; diverse or qd-rl for many routes.",
)
@options.rules
@options.out_unless_set
@options.seed
@options.steps
@options.seconds
@options.shrink_time
@options.assignments
def command(
    target: str,
    goal: str,
    agent: str,
    seconds: float | None,
    assignments: dict[str, Any],
    **flags: Any,
) -> Exit:
    """Play TARGET until GOAL holds, such as 'door3.open', and give the plan.

    Exits 0 if it is met, 1 if it is unreachable, and 3 if the budget is spent: 600 seconds, unless
    --time says otherwise.
    """
    chosen = settings(time=seconds, set=assignments, **flags)
    with progress_bar() as watcher:
        result = solve(
            target,
            goal,
            out=chosen.out,
            agent=agent,
            rules=chosen.rules,
            seed=chosen.seed,
            steps=chosen.steps,
            seconds=chosen.time,
            shrink_seconds=chosen.shrink_time,
            options=chosen.set,
            on_progress=watcher,
        )
    return summarise(result, Folder(chosen.out))
