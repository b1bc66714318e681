"""A game's files: what they say about the engine that they need, and a private copy of them."""

import glob
import mmap
import os
import re
import shutil
import struct
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from playprobe.core.errors import InputError, TargetError
from playprobe.worlds.godot import ENGINES, PROJECT_FILE

_PACK_HEADER = struct.Struct("<4s3I")
_FIRST_ENTRY = 88
_CONNECTION_FLAGS = re.compile(rb"^(\[connection .* flags=)(\d+)", re.MULTILINE)
_LARGEST_POINTER = 1024
_NEVER_COPIED = {".git", ".hg", ".svn", ".venv", "node_modules", "playprobe-out"}
_NOT_OWN = ".godot", "addons"
# A project does not say which Godot 3 saved it, but later ones leave these behind.
_MARKS_OF_MINORS = {
    "drop_mouse_on_gui_input_disabled": 5,
    "physical_scancode": 4,
    "enable_pause_aware_picking": 3,
}
_MAY_NEED_THE_INDEX = ".gd", ".tscn", ".tres", ".godot"
_NO_ASSETS = {*_MAY_NEED_THE_INDEX, ".cfg", ".md", ".txt", ".json", ".log", ".toml", ""}
_BLENDER_FILE = re.compile(r'path="res://(?:[^"]*/)?([^"/]+\.blend)"')


class Facts(NamedTuple):
    major: int
    minor: int
    """The least that may have saved it."""
    has_c_sharp: bool
    has_main_scene: bool


def inspect(game: Path) -> Facts:
    try:
        return _inspect_folder(game) if game.is_dir() else _inspect_pack(game)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}.") from error


def copy_folder(project: Path, copy: Path) -> None:
    """Contents alone: a link could lead back into the project, and the copy must be writable."""
    for folder, inner, files in os.walk(project, followlinks=True):
        here = Path(folder)
        above = {path.resolve() for path in (here, *here.parents)} | {copy.parent.resolve()}
        inner[:] = [
            name
            for name in inner
            if name not in _NEVER_COPIED and (here / name).resolve() not in above
        ]
        there = copy / here.relative_to(project)
        there.mkdir(exist_ok=True)
        for file in filter(Path.is_file, map(here.joinpath, files)):
            try:
                shutil.copyfile(file, there / file.name)
            except OSError as error:
                raise InputError(f"{file} could not be copied: {error.strerror}.") from error


def needs_import(copy: Path, major: int) -> bool:
    """Whether only the editor can make it run: it has assets or, in Godot 4, named classes."""
    files = [path for path in copy.rglob("*") if path.is_file()]
    if any(path.suffix not in _NO_ASSETS for path in files):
        return True
    texts = (path.read_bytes() for path in files if path.suffix in _MAY_NEED_THE_INDEX)
    return major == 4 and any(b"class_name" in text or b"uid://" in text for text in texts)


def refuse_lfs_pointers(project: Path, copy: Path) -> None:
    """A checkout in CI often has them, and the game would fail for lack of its assets."""
    for asset in sorted(path.with_suffix("") for path in copy.rglob("*.import")):
        is_small = asset.is_file() and asset.stat().st_size < _LARGEST_POINTER
        if is_small and asset.read_bytes().startswith(b"version https://git-lfs"):
            raise InputError(
                f"{project / asset.relative_to(copy)}: this is a Git LFS pointer, not the file. "
                "Run git lfs pull, or give actions/checkout the option lfs: true."
            )


def refuse_blender_files(project: Path, copy: Path) -> None:
    for scene in sorted(copy.rglob("*.t[sr][ce][ns]")):
        for name in _BLENDER_FILE.findall(scene.read_text("utf-8", errors="replace")):
            if not any(copy.glob(f".godot/imported/{glob.escape(name)}-*.scn")):
                raise TargetError(
                    f"{project / scene.relative_to(copy)} uses {name}, which only an editor with "
                    "Blender can import. Open the project in one first, or export it as glTF."
                )


def clear_inherited_flags(copy: Path) -> None:
    """A connection's flag 16 was the editor's own until 4.5, where it came to add an argument."""
    for scene in copy.rglob("*.tscn"):
        text = scene.read_bytes()
        cleared = _CONNECTION_FLAGS.sub(lambda m: b"%s%d" % (m[1], int(m[2]) & ~16), text)
        if cleared != text:
            scene.write_bytes(cleared)


def prepend_settings(copy: Path, section: str) -> None:
    """Put a section before all others, so that its autoload is the first."""
    file = copy / PROJECT_FILE
    settings = file.read_bytes().removeprefix(b"\xef\xbb\xbf")
    start = first.start() if (first := re.search(rb"(?m)^\[", settings)) else len(settings)
    file.write_bytes(settings[:start] + section.encode() + settings[start:])


def _inspect_folder(folder: Path) -> Facts:
    settings = (folder / PROJECT_FILE).read_text(encoding="utf-8-sig", errors="replace")
    version = re.search(r"^config_version\s*=\s*(\d+)", settings, re.MULTILINE)
    minors = (minor for mark, minor in _MARKS_OF_MINORS.items() if mark in settings)
    major, minor = 3, max(minors, default=0)
    if version and int(version[1]) >= 5:
        feature = re.search(r'^config/features\s*=.*"4\.(\d+)"', settings, re.MULTILINE)
        major, minor = 4, int(feature[1]) if feature else 0
    main_scene = re.search(r'^run/main_scene\s*=\s*"[^"]', settings, re.MULTILINE)
    return Facts(major, minor, _has_c_sharp(folder, major), bool(main_scene))


def _has_c_sharp(folder: Path, major: int) -> bool:
    """A .NET editor leaves a project file in games that have no such script, too."""
    scripts = (
        path for path in folder.rglob("*.cs") if path.relative_to(folder).parts[0] not in _NOT_OWN
    )
    return any(folder.glob("*.csproj")) and (major == 3 or any(scripts))


def _inspect_pack(pack: Path) -> Facts:
    with pack.open("rb") as file:
        header = file.read(_PACK_HEADER.size).ljust(_PACK_HEADER.size)
        magic, version, major, minor = _PACK_HEADER.unpack(header)
        if magic != b"GDPC" or major not in ENGINES:
            raise InputError(f"{pack}: not a pack of Godot 3 or 4. Export it with --export-pack.")
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if version == 1 and not _is_whole(content):
                raise InputError(f"{pack}: cut short or damaged. Copy or export it again.")
            marks = b"res://.mono/", b"application/run/main_scene"
            return Facts(major, minor, *(content.find(mark) >= 0 for mark in marks))


def _is_whole(pack: mmap.mmap) -> bool:
    """Of Godot 3, which would open its project manager instead, and wait there."""
    at = _FIRST_ENTRY
    with suppress(struct.error):
        (files,) = struct.unpack_from("<I", pack, at - 4)
        for _ in range(files):
            (name_length,) = struct.unpack_from("<I", pack, at)
            entry = struct.Struct(f"<{4 + name_length}x2Q16x")
            if not name_length or sum(entry.unpack_from(pack, at)) > len(pack):
                return False
            at += entry.size
        return bool(files)
    return False
