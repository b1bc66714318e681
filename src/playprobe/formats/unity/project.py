"""The files around a scene, found by the GUIDs in their `.meta` files."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from playprobe.core.errors import InputError

MOST_FILES = 1_000_000

_GUID = re.compile(rb"^guid: *(\w+)", re.MULTILINE)
_WANTED = re.compile(r"\.(prefab|cs|fbx|obj|blend|dae|3ds|max|ma|mb|glb|gltf|asset)\.meta$", re.I)
_ASSET_FOLDERS = "Assets", "Packages", "Library/PackageCache"


class Project:
    def __init__(self, scene: Path) -> None:
        """Outside a Unity project, the scene's own folder is searched."""
        folder = Path(os.path.normpath(scene.absolute())).parent
        tops = (up for up in (folder, *folder.parents) if up.name in _ASSET_FOLDERS)
        top = next(tops, None)
        self._folders = [top.parent / name for name in _ASSET_FOLDERS] if top else [folder]

    def find(self, guid: str) -> Path | None:
        """The asset itself may be absent, where only its `.meta` file was kept."""
        return self._assets.get(guid) if guid else None

    def name(self, guid: str) -> str:
        return path.name if (path := self.find(guid)) else f"GUID {guid}"

    @cached_property
    def _assets(self) -> dict[str, Path]:
        assets: dict[str, Path] = {}
        for meta in self._metas():
            with suppress(OSError), meta.open("rb") as file:
                if match := _GUID.search(file.read(200)):
                    assets.setdefault(match[1].decode(), meta.with_suffix(""))
        return assets

    def _metas(self) -> Iterator[Path]:
        count = 0
        for top in self._folders:
            for folder, below, names in os.walk(top):
                # Unity passes over these too.
                below[:] = sorted(n for n in below if not (n.startswith(".") or n.endswith("~")))
                if (count := count + len(names)) > MOST_FILES:
                    advice = "Keep the scene in its project's Assets folder."
                    raise InputError(
                        f"{top}: more files than the limit of {MOST_FILES:,}. {advice}"
                    )
                metas = (Path(folder, name) for name in sorted(names) if _WANTED.search(name))
                yield from filter(Path.is_file, metas)
