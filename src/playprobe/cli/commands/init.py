"""`playprobe init`."""

from importlib.resources import files
from pathlib import Path
from string import Template

import click
import orjson

from playprobe.api.targets import kind_of
from playprobe.cli.saying import say
from playprobe.core.errors import Exit, InputError

_FILES = {
    "settings.toml": "playprobe.toml",
    "rules.toml": "playprobe-rules.toml",
    "job.yml": ".github/workflows/playprobe.yml",
}


@click.command()
@click.argument("target")
def command(target: str) -> Exit:
    """Write a playprobe.toml, a rule file and a CI job for TARGET. Files that exist are kept."""
    kind = kind_of(target)
    if not target.isprintable():
        raise InputError(f"{target!r} has control characters. Rename it.")
    values = {
        "target": orjson.dumps(target).decode(),
        "extras": f"[{kind.extra}]" if kind.extra else "",
        "set_up": kind.set_up or "playprobe doctor",
    }
    for source, name in _FILES.items():
        if (path := Path(name)).exists():
            say(f"Kept   {path}")
            continue
        template = Template((files("playprobe.cli") / "starters" / source).read_text("utf-8"))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(template.substitute(values), encoding="utf-8")
        say(f"Wrote  {path}")
    say("Now run: playprobe test")
    return Exit.PASSED
