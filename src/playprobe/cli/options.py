"""The flags that several commands share."""

import math
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import click

from playprobe.api.request import DEFAULT_SHRINK_SECONDS
from playprobe.cli.settings import MAX_SEED, MAX_WORKERS
from playprobe.run.folder import DEFAULT_OUT


class Seconds(click.ParamType[float]):
    name = "seconds"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        seconds: float = click.FLOAT.convert(value, param, ctx)
        if not 0 < seconds < math.inf:
            self.fail(f"{value} is not a number of seconds above 0.", param, ctx)
        return seconds


def _by_key(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    values: dict[str, list[str]] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"'{pair}' has no value. Write it like view_distance=4.")
        values.setdefault(key.strip(), []).append(value.strip())
    return {key: texts if len(texts) > 1 else texts[0] for key, texts in values.items()}


def given(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that were left out, so that each default stands in one place."""
    return {name: value for name, value in flags.items() if value is not None}


_out = partial(
    click.option,
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help=f"Folder for the result, report and replays.  [default: {DEFAULT_OUT}]",
)
out = _out(default=DEFAULT_OUT)
out_unless_set = _out()
"""For the commands that read playprobe.toml."""
blocked = click.option(
    "--blocked/--no-blocked",
    default=True,
    help="Whether GraphWalker's blocked elements are left out, as they are by default.",
)
rules_instead = click.option(
    "--rules",
    type=click.Path(path_type=Path),
    help="A rule file in place of the stored rules. Needed if they name Python code.",
)
fail_on = click.option(
    "--fail-on",
    type=click.Choice(["error", "warning"], case_sensitive=False),
    help="The least severity that gives exit status 1.  [default: error]",
)
seconds = click.option(
    "--time",
    "seconds",
    type=Seconds(),
    help="Stop after this much wall-clock time.",
)
assignments = click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_by_key,
    help="An option of the world or the agent. May be repeated.",
)
seed = click.option(
    "--seed",
    type=click.IntRange(0, MAX_SEED),
    metavar="N",
    help="One seed gives one run.  [default: 0]",
)
steps = click.option(
    "--steps", type=click.IntRange(min=1), metavar="N", help="Stop playing after this many steps."
)
shrink_time = click.option(
    "--shrink-time",
    type=Seconds(),
    help=f"Wall-clock time to shorten each plan.  [default: {DEFAULT_SHRINK_SECONDS:g}]",
)
workers = click.option(
    "--workers",
    type=click.IntRange(1, MAX_WORKERS),
    metavar="N",
    help="How many worlds to play at once, each in a process of its own.",
)
cluster = click.option(
    "--cluster", metavar="ADDRESS", help="Run the workers on this Dask scheduler's cluster."
)
rules = click.option(
    "--rules", type=click.Path(path_type=Path), help="A rule file to judge the run by."
)
