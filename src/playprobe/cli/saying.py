"""Lines for the terminal."""

import re

import click

from playprobe.core.text import fit_to_show


def say(line: str, *, err: bool = False) -> None:
    """Names in it stay text: they steer no terminal, and give a CI runner no `::command`."""
    click.echo(re.sub(r"\n(?=\s*::)", r"\\n", fit_to_show(line)), err=err)
