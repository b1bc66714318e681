"""`playprobe record`."""

import os
from contextlib import suppress
from pathlib import Path
from typing import get_args

import click

from playprobe.cli.saying import say
from playprobe.core.errors import Exit, InputError, TargetError
from playprobe.worlds.webxr.ar.options import DEFAULT_ROOM, RoomName


@click.command()
@click.argument("target")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="path.json",
    show_default=True,
    help="The new file for the path.",
)
@click.option(
    "--room",
    type=click.Choice(get_args(RoomName), case_sensitive=False),
    help=f"Where the emulated phone is.  [default: {DEFAULT_ROOM}]",
)
@click.option("--device", is_flag=True, help="Record the browser's own WebXR device instead.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port on localhost.  [default: a free one]",
)
def command(target: str, out: Path, room: RoomName | None, device: bool, port: int) -> Exit:
    """Record a path through a room, and taps, for `playprobe test TARGET --set path=FILE`.

    It serves TARGET, an AR app, on localhost. Open the address in a browser and start AR. The
    file is written when the AR session ends, or on Ctrl-C.
    """
    from playprobe.worlds.webxr.ar.recorder import recording

    if device and room:
        raise click.UsageError("A real device is in a real room. Drop --room or --device.")
    _check_writable(out)
    room = None if device else room or DEFAULT_ROOM
    with recording(target, port, room) as recorder, suppress(KeyboardInterrupt):
        say(f"Open {recorder.address} and start AR.")
        if device:
            forward = f"tcp:{recorder.server_port}"
            say(f"For a device on USB, first run: adb reverse {forward} {forward}")
        recorder.done.wait()
    recorded = recorder.recorded
    if len(recorded.poses) < 2:
        raise TargetError("No AR session was recorded, so no file was written.")
    out.write_text(recorded.model_dump_json() + "\n", encoding="utf-8")
    seconds = recorded.poses[-1][0] - recorded.poses[0][0]
    say(f"Wrote {out}: {seconds:.1f} s, taps: {len(recorded.taps)}.")
    return Exit.PASSED


def _check_writable(out: Path) -> None:
    """Before anyone has walked in vain."""
    if out.suffix.lower() != ".json":
        raise InputError(f"{out}: the name must end in .json. Give another --out.")
    if out.exists():
        raise InputError(f"{out} exists already. Remove it, or give another --out.")
    if not (out.parent.is_dir() and os.access(out.parent, os.W_OK)):
        raise InputError(f"{out.parent}: no folder that can be written to. Give another --out.")
