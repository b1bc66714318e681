"""A private copy of a game, with its assets imported and the probe as one more autoload."""

import json
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playprobe.core.errors import InputError, TargetError
from playprobe.worlds.child import Child
from playprobe.worlds.godot import PROBE, PROJECT_FILE, REMEDIES, find_engine, project
from playprobe.worlds.godot.options import GodotOptions

_SECONDS_TO_IMPORT = 1800
_SECONDS_TO_ANSWER = 60
_NO_ASSETS = {".gd", ".tscn", ".tres", ".godot", ".cfg", ".md", ".txt", ".json", ".log", ""}
_UNREADABLE = re.compile(r"Error parsing .*project\.godot (.*)")
_PRESET = """\
[preset.0]
name="playprobe"
platform="Linux/X11"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""
patch_list=PoolStringArray()
[preset.0.options]
"""
# A game with no name keeps `user://` in its own folder.
_OVERRIDES = """
[application]
config/name="game"
[autoload]
PlayprobeProbe={probe}
[logging]
file_logging/enable_file_logging=false
file_logging/enable_file_logging.pc=false
"""


class Build:
    def __init__(self, target: Path, options: GodotOptions) -> None:
        self.target = target.parent if target.name == PROJECT_FILE else target
        self._options = options
        self.major, minor, has_c_sharp, has_main_scene = project.inspect(self.target)
        if not (has_main_scene or options.scene):
            raise InputError(
                f"{target}: the game's settings name no main scene. Name one with "
                "--set scene=res://FILE.tscn."
            )
        if has_c_sharp and not options.godot:
            raise InputError(
                f"{target}: this game has C# scripts, which a plain Godot cannot run. Build it, "
                "and name a headless Mono build of Godot with --set godot=PATH (never tried)."
            )
        self._engine = self._find_engine()
        self._scratch = TemporaryDirectory(prefix="playprobe-godot-", ignore_cleanup_errors=True)
        self._copy = Path(self._scratch.name, "game")
        self.exported = self._copy.with_suffix(".pck")
        """What importing leaves behind."""
        self._home = Path(self._scratch.name, "home")
        try:
            self._copy.mkdir()
            self._check_engine(minor)
            self._arguments = self._prepare()
        except BaseException:
            self.close()
            raise

    def launch(self, port: int, seed: int) -> Child:
        """With nothing left of what the game saved in `user://`."""
        shutil.rmtree(self._home, ignore_errors=True)
        scene = self._options.scene
        scenes = [f"res://{scene.removeprefix('res://')}"] if scene else []
        arguments = *self._arguments, "--fixed-fps", "60", *scenes
        return self._run(*arguments, PLAYPROBE_PORT=str(port), PLAYPROBE_SEED=str(seed % 2**31))

    def close(self) -> None:
        self._scratch.cleanup()

    def _find_engine(self) -> str:
        named = self._options.godot
        if engine := shutil.which(named) if named else find_engine(self.major):
            return str(Path(engine).absolute())
        if named:
            raise InputError(f"Option godot: {named} is no program.")
        raise TargetError(f"{self.target} needs Godot {self.major}. {REMEDIES[self.major]}")

    def _check_engine(self, minor: int) -> None:
        output = self._finish(_SECONDS_TO_ANSWER, "--version")
        if not (version := re.search(r"^(\d+)\.(\d+)", output, re.MULTILINE)):
            raise TargetError(f"{self._engine} does not answer --version as Godot does.")
        if int(version[1]) != self.major:
            message = f"{self.target} needs Godot {self.major}, but {self._engine} is {version[0]}."
            raise TargetError(f"{message} {REMEDIES[self.major]}")
        if int(version[2]) < minor and not self._options.godot:
            raise TargetError(
                f"{self.target} was saved by Godot {self.major}.{minor} or later, and "
                f"{self._engine} is {version[0]}, which may report errors that are none. Name "
                "the game's own engine with --set godot=PATH, or this one to try it even so."
            )

    def _prepare(self) -> list[str]:
        headless = ["--headless"] if self.major == 4 else ["--no-window"]
        if self.target.is_dir():
            project.copy_folder(self.target, self._copy)
            project.tie_to_the_seed(self._copy)
            arguments = [*headless, "--path", str(self._copy)]
            self._check_settings(arguments)
            self._import(arguments)
        else:
            pack = shutil.copyfile(self.target, self._copy / "game.pck")
            arguments = [*headless, "--main-pack", str(pack)]
        probe = json.dumps((PROBE / "session.gd").as_posix(), ensure_ascii=False)
        with (self._copy / "override.cfg").open("a", encoding="utf-8") as overrides:
            overrides.write(_OVERRIDES.format(probe=probe))
        return arguments

    def _check_settings(self, arguments: list[str]) -> None:
        """Godot would open its project manager instead, and wait there."""
        script = str(PROBE / "nodes.gd")
        output = self._finish(_SECONDS_TO_ANSWER, *arguments, "--check-only", "-s", script)
        if error := _UNREADABLE.search(output):
            raise InputError(f"Godot cannot read {self.target / PROJECT_FILE} {error[1]}")

    def _import(self, arguments: list[str]) -> None:
        """Only the editor imports, and in Godot 3 only an export makes it quit afterwards."""
        if self.major == 4:
            self._finish(_SECONDS_TO_IMPORT, *arguments, "--import")
        elif any(path.suffix not in _NO_ASSETS for path in self._copy.rglob("*")):
            (self._copy / "export_presets.cfg").write_text(_PRESET)
            pack = str(self.exported)
            self._finish(_SECONDS_TO_IMPORT, *arguments, "--export-pack", "playprobe", pack)

    def _finish(self, seconds: float, *arguments: str) -> str:
        child = self._run(*arguments)
        try:
            if child.wait(seconds) is None:
                problem = f"Godot took over {seconds:g} s for {' '.join(arguments)}."
                raise TargetError(f"{problem}\n{child.tail()}")
        finally:
            child.stop()
        return child.output()

    def _run(self, *arguments: str, **variables: str) -> Child:
        self._home.mkdir(exist_ok=True)
        homes = "HOME", "APPDATA", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"
        # Godot logs errors about any locale that it does not know, such as C.
        variables |= dict.fromkeys(homes, str(self._home)) | {"LANG": "en_US.UTF-8"}
        return Child([self._engine, *arguments], variables, self._copy)
