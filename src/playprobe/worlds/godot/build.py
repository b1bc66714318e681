"""A private copy of a game, with its assets imported and the probe as one more autoload."""

import json
import mmap
import os
import re
import shutil
import struct
from pathlib import Path
from tempfile import TemporaryDirectory

from playprobe.core.errors import InputError, TargetError
from playprobe.worlds.child import Child
from playprobe.worlds.godot import PROJECT_FILE, REMEDIES, find_engine
from playprobe.worlds.godot.options import GodotOptions

PROBE = Path(__file__).parent / "probe"

_SECONDS_TO_IMPORT = 1800
_SECONDS_TO_ANSWER = 60
_PACK_HEADER = struct.Struct("<4s3I")
_NO_ASSETS = {".gd", ".tscn", ".tres", ".godot", ".cfg", ".md", ".txt", ".json", ""}
_NEVER_COPIED = {".git", ".hg", ".svn", ".venv", "node_modules", "playprobe-out"}
# A project does not say which Godot 3 saved it, but later ones leave these behind.
_MARKS_OF_MINORS = {
    "drop_mouse_on_gui_input_disabled": 5,
    "physical_scancode": 4,
    "enable_pause_aware_picking": 3,
}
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
_OVERRIDES = """
[autoload]
PlayprobeProbe={probe}
[logging]
file_logging/enable_file_logging=false
"""


class Build:
    def __init__(self, target: Path, options: GodotOptions) -> None:
        self.target = target.parent if target.name == PROJECT_FILE else target
        self._options = options
        try:
            self.major, minor, is_c_sharp = _inspect(self.target)
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}.") from error
        if is_c_sharp and not options.godot:
            raise InputError(
                f"{target}: this game has C# scripts, which a plain Godot cannot run. Build it, "
                "and name a headless Mono build of Godot with --set godot=PATH (never tried)."
            )
        self._engine = self._find_engine()
        self._scratch = TemporaryDirectory(prefix="playprobe-godot-", ignore_cleanup_errors=True)
        self._copy = Path(self._scratch.name, "game")
        self._home = Path(self._scratch.name, "home")
        try:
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
        message = f"{self.target} needs Godot {self.major}. {REMEDIES[self.major]}"
        raise TargetError(f"{message} {EXPERIMENTAL}" if self.major == 4 else message)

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
            _copy_project(self.target, self._copy)
            arguments = [*headless, "--path", str(self._copy)]
            self._import(arguments)
        else:
            pack = shutil.copyfile(self.target, self._copy / "game.pck")
            arguments = [*headless, "--main-pack", str(pack)]
        probe = json.dumps((PROBE / "session.gd").as_posix(), ensure_ascii=False)
        with (self._copy / "override.cfg").open("a", encoding="utf-8") as overrides:
            overrides.write(_OVERRIDES.format(probe=probe))
        return arguments

    def _import(self, arguments: list[str]) -> None:
        """Only the editor imports, and in Godot 3 only an export makes it quit afterwards."""
        if self.major == 4:
            self._finish(_SECONDS_TO_IMPORT, *arguments, "--import")
        elif any(path.suffix not in _NO_ASSETS for path in self._copy.rglob("*")):
            (self._copy / "export_presets.cfg").write_text(_PRESET)
            pack = str(self._copy.with_suffix(".pck"))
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
        self._copy.mkdir(exist_ok=True)
        homes = "HOME", "APPDATA", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"
        # Godot logs errors about any locale that it does not know, such as C.
        variables |= dict.fromkeys(homes, str(self._home)) | {"LANG": "en_US.UTF-8"}
        return Child([self._engine, *arguments], variables, self._copy)


EXPERIMENTAL = "The probe for Godot 4 is experimental: it was never run in Godot 4."


def _inspect(target: Path) -> tuple[int, int, bool]:
    """The engine's major version, its least minor one, and whether the game has C#."""
    if target.is_dir():
        settings = (target / PROJECT_FILE).read_text(encoding="utf-8-sig", errors="replace")
        version = re.search(r"^config_version\s*=\s*(\d+)", settings, re.MULTILINE)
        is_c_sharp = any(target.glob("*.csproj"))
        if version and int(version[1]) >= 5:
            return 4, 0, is_c_sharp
        minors = (minor for mark, minor in _MARKS_OF_MINORS.items() if mark in settings)
        return 3, max(minors, default=0), is_c_sharp
    with target.open("rb") as file:
        header = file.read(_PACK_HEADER.size).ljust(_PACK_HEADER.size)
        magic, _, major, minor = _PACK_HEADER.unpack(header)
        if magic != b"GDPC" or major not in REMEDIES:
            raise InputError(f"{target}: not a pack of Godot 3 or 4. Export it with --export-pack.")
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return major, minor, content.find(b"res://.mono/") >= 0


def _copy_project(project: Path, copy: Path) -> None:
    """Contents alone: a link could lead back into the project, and the copy must be writable."""
    for folder, inner, files in os.walk(project, followlinks=True):
        here = Path(folder)
        above = {path.resolve() for path in (here, *here.parents)} | {copy.parent.resolve()}
        inner[:] = [
            n for n in inner if n not in _NEVER_COPIED and (here / n).resolve() not in above
        ]
        there = copy / here.relative_to(project)
        there.mkdir(exist_ok=True)
        for file in filter(Path.is_file, map(here.joinpath, files)):
            try:
                shutil.copyfile(file, there / file.name)
            except OSError as error:
                raise InputError(f"{file} could not be copied: {error.strerror}.") from error
