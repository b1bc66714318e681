"""`playprobe export`."""

import os
import shlex
from pathlib import Path
from typing import Any

import click

from playprobe.api.testing import replay
from playprobe.cli import options
from playprobe.cli.saying import say
from playprobe.core.errors import Exit, InputError, TargetError
from playprobe.oracle import load_rules, parse_rules
from playprobe.report.regression import name_of_test, regression_test
from playprobe.run.findings import Finding, file_in


@click.command()
@click.argument("finding", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default=".",
    help="The folder for the test, or its file.  [default: the current folder]",
)
@click.option("--target", metavar="TARGET", help="Another build for the test to play.")
@click.option(
    "--rules",
    type=click.Path(path_type=Path),
    help="A rule file to name instead of the stored rules. Needed if they name Python code.",
)
@options.assignments
def command(
    finding: Path, out: Path, target: str | None, rules: Path | None, assignments: dict[str, Any]
) -> Exit:
    """Write a FINDING's file as a pytest test that fails until the bug is fixed."""
    stored = Finding.read(finding)
    stored.options |= assignments
    if rules:
        load_rules(rules)
    elif stored.rules is not None:
        parse_rules(stored.rules, f"{finding}, rules")
    if not stored.reproduced:
        own = target if target == stored.locate_target(finding) else None
        if replay(finding, target=own, rules=rules, options=assignments).exit is not Exit.FAILED:
            raise TargetError(
                f"No replay of {finding} has failed, so a test of it would prove nothing."
            )
        stored.reproduced, stored.replays = 1, stored.replays + 1
    file = out if out.suffix == ".py" else out / f"{name_of_test(stored)}.py"
    source = regression_test(
        stored,
        seen_from(file, target or stored.locate_target(finding)),
        seen_from(file, str(rules)) if rules else None,
    )
    write_new(file, source.encode())
    say(f"Wrote {file}. Run it with: {shlex.join(['pytest', str(file)])}")
    return Exit.PASSED


def seen_from(file: Path, target: str) -> str:
    """So that the test and its target can move together."""
    path = file_in(target)
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a long URL
        return target
    return target.replace(path, Path(os.path.relpath(path, file.parent)).as_posix(), 1)


def write_new(file: Path, source: bytes) -> None:
    try:
        if file.exists() and file.read_bytes() != source:
            raise InputError(f"{file} exists and differs. Delete it, or choose another file.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(source)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Choose another file.") from error
