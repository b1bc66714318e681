"""`playprobe rules`."""

import click

from playprobe.core.errors import Exit
from playprobe.oracle.packs import pack_names, pack_text


@click.command()
@click.argument("pack", required=False)
def command(pack: str | None) -> Exit:
    """List the rule packs that --rules takes by name, or print one to read or copy."""
    if pack:
        click.echo(pack_text(pack), nl=False)
    else:
        for name in pack_names():
            click.echo(f"{name}  {pack_text(name).splitlines()[0].removeprefix('# ')}")
    return Exit.PASSED
