"""`playprobe doctor`."""

from importlib.util import find_spec

import click

from playprobe.api.targets import world_kinds
from playprobe.core.errors import Exit, install_command
from playprobe.core.world import Need

_EXTRAS = {
    "a ROS bag, or a rosbridge or Foxglove stream": (
        "ros",
        ["rosbags", "websockets", "cbor2", "yaml"],
    ),
    "Protobuf messages": ("protobuf", ["mcap_protobuf"]),
    "a PX4 ULog": ("px4", ["pyulog"]),
    "Parquet, and large tables at full speed": ("tables", ["pyarrow"]),
    "an MQTT stream": ("mqtt", ["paho", "amqtt", "msgpack", "yaml"]),
    "the robot cell in examples/": ("physics", ["mujoco"]),
    "playprobe compare": ("plots", ["matplotlib"]),
    "--cluster": ("cluster", ["distributed"]),
    "--agent grid": ("grids", ["ribs"]),
    "--agent qd-rl": ("rl", ["stable_baselines3"]),
}


@click.command()
def command() -> Exit:
    """Say what each kind of target still needs, and how to get it."""
    for kind in world_kinds():
        _show(kind.targets, list(kind.needs()))
    for purpose, (extra, modules) in _EXTRAS.items():
        present = all(map(find_spec, modules))
        _show(purpose, [Need(f"the '{extra}' extra", present, install_command(extra))])
    return Exit.PASSED


def _show(purpose: str, needs: list[Need]) -> None:
    ready = all(need.present for need in needs)
    status = (
        click.style("ready    ", fg="green") if ready else click.style("not ready", fg="yellow")
    )
    click.echo(f"{status}  {purpose}")
    for need in needs:
        state = f"has {need.name}" if need.present else f"needs {need.name}: {need.remedy}"
        click.echo(f"{'':11}  {state}")
