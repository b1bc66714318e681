"""`playprobe serve`."""

from typing import Any

import click

from playprobe.api.probes import serve
from playprobe.cli import options
from playprobe.cli.saying import say
from playprobe.core.errors import Exit


@click.command()
@click.argument("target")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen at.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=7878,
    show_default=True,
    metavar="N",
    help="0 picks a free one.",
)
@options.assignments
def command(target: str, host: str, port: int, assignments: dict[str, Any]) -> Exit:
    """Offer TARGET over the open protocol, to one caller at a time, until Ctrl-C.

    Anyone who can reach the port can play it: there is no password and no encryption.
    """
    serve(target, host, port, assignments, lambda at: say(f"Serving {target} at {at}"))
    return Exit.PASSED
