"""Finds the files and the map that a target names, and takes the map's lumps out."""

import re
import struct
from pathlib import Path
from typing import NamedTuple

from playprobe.core.errors import InputError, suggest

GAMES = "freedoom1", "freedoom2"

_MOST_LUMPS = 500_000
_LARGEST_LUMP = 64_000_000
_HEADER, _ENTRY = struct.Struct("<4sii"), struct.Struct("<ii8s")
_AFTER_A_MAP = {"THINGS", "TEXTMAP"}
_OF_A_MAP = {
    *("THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES", "SEGS", "SSECTORS", "NODES", "SECTORS"),
    *("REJECT", "BLOCKMAP", "BEHAVIOR", "SCRIPTS", "TEXTMAP", "ZNODES", "DIALOGUE"),
}
_SAVE_AGAIN = "Copy the file again, or save it anew in a map editor."


class Source(NamedTuple):
    game: Path
    addition: Path | None
    map: str
    lumps: dict[str, bytes]

    @property
    def origin(self) -> str:
        return f"{self.addition or self.game}, {self.map}"


class _Entry(NamedTuple):
    start: int
    size: int
    name: str


def find_map(name: str, iwad: str | None, bundled: Path) -> Source:
    """`name` is a game or a file, and may go on with a slash and a map."""
    file, _, wanted = name.rpartition("/")
    if not (file.lower() in GAMES or file.lower().endswith(".wad")) or Path(name).is_file():
        file, wanted = name, ""
    path = _path(file, bundled)
    is_game, entries = _directory(path)
    maps = {
        entry.name: index
        for index, entry in enumerate(entries[:-1])
        if entries[index + 1].name in _AFTER_A_MAP and entry.name not in _OF_A_MAP
    }
    if not maps:
        raise InputError(f"{path}: holds no map. Give the WAD that has the levels.")
    chosen = wanted.upper() or next(iter(maps))
    if chosen not in maps:
        raise InputError(f"{file}: no map '{wanted}'. There are: {', '.join(maps)}.")
    lumps = _lumps(path, entries[maps[chosen] + 1 :])
    if is_game and not iwad:
        return Source(path, None, chosen, lumps)
    game = _path(iwad or GAMES[not re.fullmatch(r"E\dM\d", chosen)], bundled)
    if not _directory(game)[0]:
        raise InputError(f"{game}: no whole game (IWAD). Set iwad to {', '.join(GAMES)} or one.")
    return Source(game, path, chosen, lumps)


def _path(name: str, bundled: Path) -> Path:
    if name.lower() in GAMES:
        return bundled / f"{name.lower()}.wad"
    if not name.lower().endswith(".wad"):
        hint = suggest(name.partition("/")[0], GAMES)
        raise InputError(f"'{name}' is neither {' nor '.join(GAMES)} nor a .wad file.{hint}")
    return Path(name)


def _directory(path: Path) -> tuple[bool, list[_Entry]]:
    """Whether it is a whole game, and its lumps. omgifol would read a damaged one in silence."""
    try:
        with path.open("rb") as file:
            length = path.stat().st_size
            magic, count, start = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size))
            if magic not in (b"IWAD", b"PWAD"):
                raise InputError(f"{path}: not a WAD file. If it is an archive, unpack it first.")
            if min(count, start) < 0 or start + count * _ENTRY.size > length:
                problem = f"its directory lies beyond its {length:,} bytes"
                raise InputError(f"{path}: cut short or damaged, for {problem}. {_SAVE_AGAIN}")
            if count > _MOST_LUMPS:
                raise InputError(f"{path}: more than the limit of {_MOST_LUMPS:,} lumps.")
            file.seek(start)
            table = file.read(count * _ENTRY.size)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    entries = [
        _Entry(start, size, name.partition(b"\0")[0].decode("latin-1").upper())
        for start, size, name in _ENTRY.iter_unpack(table)
    ]
    for start, size, name in entries:
        if size and (min(start, size) < 0 or start + size > length):
            problem = f"the lump {name!r} lies beyond its {length:,} bytes"
            raise InputError(f"{path}: cut short or damaged, for {problem}. {_SAVE_AGAIN}")
    return magic == b"IWAD", entries


def _lumps(path: Path, entries: list[_Entry]) -> dict[str, bytes]:
    lumps: dict[str, bytes] = {}
    with path.open("rb") as file:
        for start, size, name in entries:
            if name not in _OF_A_MAP or name in lumps:
                break
            if size > _LARGEST_LUMP:
                raise InputError(f"{path}: {name} is over the limit of {_LARGEST_LUMP:,} bytes.")
            file.seek(max(start, 0))
            lumps[name] = file.read(size)
    return lumps
