"""`playprobe export`."""

from pathlib import Path
from typing import Any

import click

from playprobe.api.consent import trusted_options
from playprobe.api.testing import replay
from playprobe.cli import options
from playprobe.cli.exporting import seen_from, write_test
from playprobe.core.errors import Exit, TargetError
from playprobe.core.secrets import hide_in_urls
from playprobe.findings.finding import Finding
from playprobe.oracle import load_rules, parse_rules
from playprobe.report.regression import name_of_test, regression_test
from playprobe.session.setup import without_secrets


@click.command()
@click.argument("finding", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default=".",
    help="The folder for the test, or its file.  [default: the current folder]",
)
@click.option("--target", metavar="TARGET", help="Another build for the test to play.")
@options.rules_instead
@options.assignments
def command(
    finding: Path, out: Path, target: str | None, rules: Path | None, assignments: dict[str, Any]
) -> Exit:
    """Write a FINDING's file as a pytest test that fails until the bug is fixed."""
    stored = Finding.read(finding)
    stored.options = without_secrets(
        trusted_options(finding, stored, target, assignments) | assignments
    )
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
        seen_from(file, hide_in_urls(target or stored.locate_target(finding))),
        seen_from(file, str(rules)) if rules else None,
    )
    write_test(file, source)
    return Exit.PASSED
