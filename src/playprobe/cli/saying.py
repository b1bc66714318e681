"""Lines for the terminal."""

import re

import click

from playprobe.core.secrets import hide_in_urls
from playprobe.core.text import printable


def say(line: str, *, err: bool = False) -> None:
    """Names in it stay text: they steer no terminal, and give a CI runner no `::command`."""
    click.echo(re.sub(r"\n(?=\s*::)", r"\\n", printable(hide_in_urls(line))), err=err)
