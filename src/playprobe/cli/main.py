"""The `playprobe` command."""

import ast
import errno
import importlib
import pkgutil
import signal
import sys
import traceback
from importlib.resources import files
from typing import Any

import click

from playprobe.cli import commands
from playprobe.cli.saying import say
from playprobe.core.errors import NO_ROOM, Exit, PlayprobeError


class Commands(click.Group):
    """Each module of `commands` offers a `command` that returns its exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """From their source, since importing them all takes a second."""
        rows = [(name, _summary(name)) for name in self.list_commands(ctx)]
        with formatter.section("Commands"):
            formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            ctx.exit(super().invoke(ctx) or Exit.PASSED)
        except PlayprobeError as error:
            say(f"Error: {error}", err=True)
            ctx.exit(error.exit)
        except OSError as error:
            if error.errno == errno.ENAMETOOLONG:
                say(f"Error: {error.filename}: {error.strerror}. Check the path.", err=True)
                ctx.exit(Exit.BAD_INPUT)
            if error.errno not in NO_ROOM:
                raise
            say(f"Error: {error.strerror}. Make room, or choose another --out.", err=True)
            ctx.exit(Exit.NO_ANSWER)
        except KeyboardInterrupt:
            say("Interrupted.", err=True)
            ctx.exit(Exit.NO_ANSWER)


def _summary(name: str) -> str:
    module = ast.parse((files(commands) / f"{name}.py").read_bytes())
    functions = (each for each in module.body if isinstance(each, ast.FunctionDef))
    command = next(each for each in functions if each.name == "command")
    return " ".join(str(ast.get_docstring(command)).partition("\n\n")[0].split())


@click.group(cls=Commands)
@click.version_option(package_name="playprobe")
def cli() -> None:
    """Test games, VR/AR apps and human-robot cells by playing them."""


def main() -> None:
    # CI runners stop a job with SIGTERM, which deserves the same clean-up as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Redirected output on Windows is not UTF-8, and apps put emoji in their messages.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        cli(prog_name="playprobe")
    except Exception:
        # Python's own status for this is 1, which would blame the target.
        traceback.print_exc()
        say("Playprobe itself failed, so there is no answer. Please report this.", err=True)
        sys.exit(Exit.NO_ANSWER)
