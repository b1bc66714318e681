"""`playprobe run`."""

from pathlib import Path
from typing import Any

import click

from playprobe.api.suites import as_pytest, class_pytest, run_suite
from playprobe.cli import options
from playprobe.cli.exporting import seen_from, write_test
from playprobe.cli.finish import summarise
from playprobe.cli.progress import progress_bar
from playprobe.core.errors import Exit
from playprobe.oracle import load_rules
from playprobe.run.folder import Folder


@click.command()
@click.argument("suite", type=click.Path(path_type=Path))
@click.argument("target", required=False)
@click.option(
    "--classes",
    type=click.Path(path_type=Path),
    help="In place of a TARGET: Python test classes in AltWalker's convention.",
)
@click.option(
    "--export",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Run nothing, and write the suite as pytest tests to this file.",
)
@options.rules
@options.out
@options.seed
@options.steps
@options.seconds
@options.shrink_time
@options.fail_on
@options.assignments
def command(suite: Path, target: str | None, export: Path | None, out: Path, **flags: Any) -> Exit:
    """Play the tests of SUITE on TARGET, and report where it differs from the model.

    SUITE is what `generate` or `verify` wrote. Exits 0 if all tests pass, 1 if one fails, and 3 if
    one could not be carried out.
    """
    flags["options"], flags["shrink_seconds"] = flags.pop("assignments"), flags.pop("shrink_time")
    given = options.given(flags)
    if export:
        write_test(export, _source(suite, target, export, given))
        return Exit.PASSED
    with progress_bar() as watcher:
        result = run_suite(suite, target, out=out, on_progress=watcher, **given)
    return summarise(result, Folder(out))


def _source(suite: Path, target: str | None, file: Path, given: dict[str, Any]) -> str:
    if (target is None) == ("classes" not in given):
        raise click.UsageError("--export needs either a TARGET or --classes.")
    if target is None:
        return class_pytest(suite, seen_from(file, str(given["classes"])))
    names = ("options", "seed", "steps", "seconds", "fail_on")
    settings = {name: given[name] for name in names if name in given}
    if rules := given.get("rules"):
        load_rules(rules)
        settings["rules"] = seen_from(file, str(rules))
    return as_pytest(suite, target, seen_from(file, target), settings)
