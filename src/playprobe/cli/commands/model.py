"""`playprobe model`."""

import os
from pathlib import Path

import click

from playprobe.api.converting import convert, describe
from playprobe.api.models import open_model
from playprobe.cli import options
from playprobe.cli.saying import say
from playprobe.core.errors import Exit, InputError

_FORMATS = ("json", "graphwalker", "dot", "level", "offline", "offline-verbose", "altwalker")


@click.command()
@click.argument("model", nargs=-1, required=True)
@click.option(
    "--to",
    type=click.Choice(_FORMATS, case_sensitive=False),
    metavar="FORMAT",
    help="For a model: json, graphwalker or dot. For evombt:PRESET: level. For a suite: offline, "
    "offline-verbose or altwalker.",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path, dir_okay=False),
    help="The file to write. Several tests go into numbered files.  [default: standard output]",
)
@options.blocked
def command(model: tuple[str, ...], to: str | None, out: Path | None, blocked: bool) -> Exit:
    """Check a MODEL, or write it or its suite in another format.

    A model is a .toml or .json file, one or more of GraphWalker's files, a level's .csv file, the
    output folder of a run, evombt:PRESET or python:module:name.
    """
    if to is None:
        if out:
            raise InputError(f"--out needs --to, with one of {', '.join(_FORMATS)}.")
        say("\n".join(describe(open_model(model, blocked=blocked))))
        return Exit.PASSED
    texts = convert(model, to, blocked=blocked)
    if out is None:
        if len(texts) != 1:
            raise InputError(
                f"The suite has {len(texts)} tests, and each needs a file. Give --out."
            )
        click.echo(texts[0].encode(), nl=False)
        return Exit.PASSED
    for number, text in enumerate(texts, 1):
        _write(out.with_stem(f"{out.stem}-{number}") if len(texts) > 1 else out, text, model)
    return Exit.PASSED


def _write(file: Path, text: str, sources: tuple[str, ...]) -> None:
    try:
        if file.exists() and any(map(file.samefile, filter(os.path.exists, sources))):
            raise InputError(f"{file} is the model itself. Choose another --out.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Choose another --out.") from error
    say(f"Wrote {file}.")
