"""A private copy of a game: its assets imported, its scripts counting, the probe an autoload."""

import json
import logging
import os
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playprobe.core.errors import InputError, TargetError
from playprobe.worlds.child import Child
from playprobe.worlds.godot import PROBE, PROJECT_FILE, REMEDIES, find_engine, openxr, project
from playprobe.worlds.godot.coverage import CodeCoverage
from playprobe.worlds.godot.forks import build_extension
from playprobe.worlds.godot.import_cache import import_once
from playprobe.worlds.godot.instrumenting import Scripts
from playprobe.worlds.godot.log import Log
from playprobe.worlds.godot.options import GodotOptions

_SECONDS_TO_IMPORT = 1800
_SECONDS_TO_ANSWER = 60
_FIRST_WITH_HEADLESS_INPUT = 4, 3
_UNREADABLE = re.compile(r"Error parsing .*project\.godot'? (.*)")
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
_AUTOLOAD = "\n[autoload]\nPlayprobeHooks={}\n"
_NO_BLENDER = "\n[filesystem]\nimport/blender/enabled=false\n"
# A game with no name keeps `user://` in its own folder. Threads would finish at any frame.
_OVERRIDES = """
[application]
config/name="game"
run/low_processor_mode=false
run/flush_stdout_on_print=true
[debug]
gdscript/warnings/enable=false
gdscript/warnings/treat_warnings_as_errors=false
file_logging/enable_file_logging=false
file_logging/enable_file_logging.pc=false
[logging]
file_logging/enable_file_logging=false
file_logging/enable_file_logging.pc=false
[navigation]
world/map_use_async_iterations=false
world/region_use_async_iterations=false
avoidance/thread_model/avoidance_use_multiple_threads=false
baking/thread_model/baking_use_multiple_threads=false
[physics]
2d/run_on_separate_thread=false
3d/run_on_separate_thread=false
"""


class Build:
    def __init__(self, target: Path, options: GodotOptions) -> None:
        self.target = target.parent if target.name == PROJECT_FILE else target
        self._options = options
        self.major, minor, has_c_sharp, has_main_scene = project.inspect(self.target)
        self.scripts = Scripts(self.major)
        if not (has_main_scene or options.scene):
            raise InputError(
                f"{target}: the game's settings name no main scene. Name one with "
                "--set scene=res://FILE.tscn."
            )
        if has_c_sharp and not options.godot:
            raise InputError(
                f"{target}: this game has C# scripts, which a plain Godot cannot run. Build it, "
                "and name a .NET build of Godot with --set godot=PATH (never tried)."
            )
        self._engine = self._find_engine()
        self._scratch = TemporaryDirectory(prefix="playprobe-godot-", ignore_cleanup_errors=True)
        self._copy = Path(self._scratch.name, "game")
        self.exported = self._copy.with_suffix(".pck")
        """What importing leaves behind in Godot 3."""
        self._home = Path(self._scratch.name, "home")
        try:
            self._copy.mkdir()
            self._version = self._check_engine(minor)
            self._arguments = self._prepare(minor)
            may_fork = self.major == 4 and options.snapshots
            self._fork_extension = build_extension(self._copy.parent) if may_fork else None
        except BaseException:
            self.close()
            raise
        self.coverage = CodeCoverage(self.scripts)
        self.log = Log(self.scripts.sources, self._copy, self.major, self._parse)
        self.log.doubts |= dict.fromkeys(() if options.flat else openxr.doubts_about(self.target))

    def launch(self, port: int, seed: int) -> Child:
        """With nothing left of what the game saved in `user://`."""
        shutil.rmtree(self._home, ignore_errors=True)
        self.coverage.restart()
        scene = self._options.scene
        scenes = [f"res://{scene.removeprefix('res://')}"] if scene else []
        return self._run(
            *self._arguments,
            *("--fixed-fps", "60", *scenes),
            PLAYPROBE_PORT=str(port),
            PLAYPROBE_SEED=str(seed % 2**31),
            PLAYPROBE_BLOCKS=str(len(self.scripts.blocks)),
            PLAYPROBE_FORK=str(self._fork_extension or ""),
        )

    def saved_files(self) -> dict[Path, bytes | None]:
        """What the game has written to `user://`, with None for a folder."""
        paths = self._home.rglob("*")
        return {path: path.read_bytes() if path.is_file() else None for path in sorted(paths)}

    def restore(self, files: dict[Path, bytes | None]) -> None:
        self.coverage.restart()
        if files != self.saved_files():
            shutil.rmtree(self._home, ignore_errors=True)
            for path, content in files.items():
                path.mkdir(parents=True) if content is None else path.write_bytes(content)

    def close(self) -> None:
        self._scratch.cleanup()

    def _find_engine(self) -> str:
        named = self._options.godot
        if engine := shutil.which(named) if named else find_engine(self.major):
            return str(Path(engine).absolute())
        if named:
            raise InputError(f"Option godot: {named} is no program.")
        raise TargetError(f"{self.target} needs Godot {self.major}. {REMEDIES[self.major]}")

    def _check_engine(self, minor: int) -> str:
        output = self._finish(_SECONDS_TO_ANSWER, "--version")
        if not (version := re.search(r"^(\d+)\.(\d+)", output, re.MULTILINE)):
            raise TargetError(f"{self._engine} does not answer --version as Godot does.")
        if int(version[1]) != self.major:
            message = f"{self.target} needs Godot {self.major}, but {self._engine} is {version[0]}."
            raise TargetError(f"{message} {REMEDIES[self.major]}")
        if (4, 0) <= (self.major, int(version[2])) < _FIRST_WITH_HEADLESS_INPUT:
            raise TargetError(
                f"{self._engine} is Godot {version[0]}, which takes no input without a screen. "
                "Name Godot 4.3 or later with --set godot=PATH. The project is not changed."
            )
        if int(version[2]) < minor and not self._options.godot:
            raise TargetError(
                f"{self.target} was saved by Godot {self.major}.{minor} or later, and "
                f"{self._engine} is {version[0]}, which may report errors that are none. Name "
                "the game's own engine with --set godot=PATH, or this one to try it even so."
            )
        return output

    def _prepare(self, minor: int) -> list[str]:
        headless = ["--headless", "--xr-mode", "off"] if self.major == 4 else ["--no-window"]
        autoload = _AUTOLOAD.format(json.dumps((PROBE / "hooks.gd").as_posix(), ensure_ascii=False))
        if self.target.is_dir():
            project.copy_folder(self.target, self._copy)
            project.refuse_lfs_pointers(self.target, self._copy)
            arguments = [*headless, "--path", str(self._copy)]
            if project.needs_import(self._copy, self.major):
                import_once(self.target, self._copy, self._version, lambda: self._import(arguments))
                project.refuse_blender_files(self.target, self._copy)
            elif self.major == 3:
                self._check_settings(arguments)
            if (4, 0) <= (self.major, minor) < (4, 5):
                project.clear_inherited_flags(self._copy)
            self.scripts.instrument(self._copy)
            project.prepend_settings(self._copy, autoload)
        else:
            self.scripts.guess_the_controls()
            pack = shutil.copyfile(self.target, self._copy / "game.pck")
            arguments = [*headless, "--main-pack", str(pack)]
        with (self._copy / "override.cfg").open("a", encoding="utf-8") as overrides:
            overrides.write(autoload + _OVERRIDES + openxr.OFF * self._options.flat)
        return arguments

    def _check_settings(self, arguments: list[str]) -> None:
        """Godot 3 would open its project manager instead, and wait there."""
        script = str(PROBE / "nodes.gd")
        self._finish(_SECONDS_TO_ANSWER, *arguments, "--check-only", "-s", script)

    def _parse(self, script: str) -> str:
        return self._finish(_SECONDS_TO_ANSWER, *self._arguments, "--check-only", "-s", script)

    def _import(self, arguments: list[str]) -> None:
        """Only the editor imports, and in Godot 3 only an export makes it quit afterwards."""
        logging.getLogger("playprobe").info("Importing the assets of %s, once.", self.target)
        settings = (self._copy / PROJECT_FILE).read_bytes()
        if self.major == 4:
            (self._copy / PROJECT_FILE).write_bytes(settings + _NO_BLENDER.encode())
            self._finish(_SECONDS_TO_IMPORT, *arguments, "--import")
        else:
            self._check_settings(arguments)
            (self._copy / "export_presets.cfg").write_text(_PRESET)
            pack = str(self.exported)
            self._finish(_SECONDS_TO_IMPORT, *arguments, "--export-pack", "playprobe", pack)
        # The editor's plugins may have changed them, which a cached import would not.
        (self._copy / PROJECT_FILE).write_bytes(settings)

    def _finish(self, seconds: float, *arguments: str) -> str:
        child = self._run(*arguments)
        try:
            if child.wait(seconds) is None:
                problem = f"Godot took over {seconds:g} s for {' '.join(arguments)}."
                raise TargetError(f"{problem}\n{child.tail()}")
        finally:
            child.stop()
        if error := _UNREADABLE.search(output := child.output()):
            raise InputError(f"Godot cannot read {self.target / PROJECT_FILE} {error[1]}")
        return output

    def _run(self, *arguments: str, **variables: str) -> Child:
        self._home.mkdir(exist_ok=True)
        # A pack's scripts cannot be changed, so its links find a browser that does nothing.
        browser = self._home.with_name("xdg-open")
        browser.write_text("#!/bin/sh\n")
        browser.chmod(0o700)
        variables["PATH"] = os.pathsep.join([str(browser.parent), os.environ.get("PATH", "")])
        homes = "HOME", "APPDATA", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"
        # Godot logs errors about any locale that it does not know, such as C.
        variables |= dict.fromkeys(homes, str(self._home)) | {"LANG": "en_US.UTF-8"}
        return Child([self._engine, *arguments], variables, self._copy)
