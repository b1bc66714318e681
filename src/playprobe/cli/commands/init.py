"""`playprobe init`."""

import os
import shlex
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from string import Template

import click
import orjson

from playprobe.api.targets import kind_of
from playprobe.api.unmasking import TARGET_VARIABLE
from playprobe.cli.origin import origin_of, wheel_of
from playprobe.cli.saying import say
from playprobe.core.errors import Exit, InputError
from playprobe.core.paths import path_from
from playprobe.core.secrets import hide_in_urls
from playprobe.findings.finding import file_in

_JOB = Path(".github/workflows/playprobe.yml")
_WHEELS = Path(".github/playprobe")
_SECRET = f"\n        env:\n          {TARGET_VARIABLE}: ${{{{ secrets.{TARGET_VARIABLE} }}}}"


@click.command()
@click.argument("target")
def command(target: str) -> Exit:
    """Write a playprobe.toml, a rule file and a CI job for TARGET. Files that exist are kept."""
    kind_of(target)
    if not target.isprintable():
        raise InputError(f"{target!r} has control characters. Rename it.")
    has_secrets = hide_in_urls(target) != target
    values = {
        "target": orjson.dumps(_for_any_checkout(hide_in_urls(target))).decode(),
        "install": "" if _JOB.exists() else "\n          ".join(_install_commands(target)),
        "secrets": _SECRET * has_secrets,
    }
    _write("settings.toml", Path("playprobe.toml"), values)
    _write("rules.toml", Path("playprobe-rules.toml"), values)
    _write("job.yml", _JOB, values)
    if has_secrets:
        say(
            f"The target is stored masked. Put it whole in {TARGET_VARIABLE}, here and as a secret."
        )
    say("Now run: playprobe test")
    return Exit.PASSED


def _for_any_checkout(target: str) -> str:
    path = file_in(target)
    if os.path.exists(path) and Path(path).resolve().is_relative_to(Path.cwd()):  # noqa: PTH110
        is_portable = not Path(path).is_absolute() and "\\" not in path
        return target if is_portable else target.replace(path, path_from(Path(), path), 1)
    return target


def _install_commands(target: str) -> list[str]:
    kind, installed = kind_of(target), distribution("playprobe")
    others = kind.set_up(target).splitlines()
    extras = f"[{kind.extra}]" if kind.extra else ""
    if origin := origin_of(installed):
        requirement = f"playprobe{extras}{origin}"
    else:
        wheel = wheel_of(installed, _WHEELS)
        say(f"Wrote  {wheel}, since only this machine has this copy of Playprobe. Commit it too.")
        requirement = f"./{wheel.as_posix()}{extras}"
    return [shlex.join(["pip", "install", requirement]), *others]


def _write(source: str, path: Path, values: dict[str, str]) -> None:
    if path.exists():
        say(f"Kept   {path}")
        return
    template = Template((files("playprobe.cli") / "starters" / source).read_text("utf-8"))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(template.substitute(values), encoding="utf-8")
    say(f"Wrote  {path}")
