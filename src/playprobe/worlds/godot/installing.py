"""The commands that get a game's own Godot on Ubuntu, for the job that `init` writes."""

from pathlib import Path

from playprobe.worlds.godot import ENGINES, PROJECT_FILE, project

_RELEASES = "https://github.com/godotengine/godot/releases/download"
_OLDEST_4 = 3
"""Earlier ones take no input without a screen."""
_LAST_3 = "3.6"
"""A project does not say which Godot 3 saved it, and this one opens them all."""


def install_commands(target: str) -> str:
    path = Path(target)
    facts = project.inspect(path.parent if path.name == PROJECT_FILE else path)
    if facts.major == 4:
        version, build = f"4.{max(facts.minor, _OLDEST_4)}", "linux.x86_64"
    else:
        version, build = _LAST_3, "linux_headless.64"
    name = f"Godot_v{version}-stable_{build}"
    return "\n".join(
        [
            'cd "$RUNNER_TEMP"',
            f"curl --fail --location --remote-name {_RELEASES}/{version}-stable/{name}.zip",
            f"unzip {name}.zip",
            f"sudo install {name} /usr/local/bin/{ENGINES[facts.major][0]}",
        ]
    )
