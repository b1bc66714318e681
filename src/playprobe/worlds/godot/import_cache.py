"""Keeps what Godot makes of a project's assets, since importing them takes up to minutes."""

import hashlib
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

_SECONDS_TO_KEEP = 14 * 24 * 3600
_IMPORTED = ".godot", ".import"
_BESIDE_ASSETS = ".import", ".uid", ".translation"
_DIGEST = "digest"


def import_once(project: Path, copy: Path, engine: str, run_import: Callable[[], None]) -> None:
    """Bring the imported assets into the project's copy. After an edit, Godot imports the rest."""
    root = user_cache_path("playprobe") / "godot"
    entry = root / hashlib.sha256(f"{project.resolve()}\n{engine}".encode()).hexdigest()[:16]
    digest = _digest(copy)
    try:
        root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(entry.with_suffix(".lock"))
        lock.acquire()
    except OSError:  # A home that cannot be written to costs only the time.
        return run_import()
    try:
        stamp = entry / _DIGEST
        if stamp.is_file() and stamp.read_text() == digest:
            shutil.copytree(entry / "files", copy, dirs_exist_ok=True)
        else:
            for name in _IMPORTED:
                if stamp.is_file() and (entry / "files" / name).is_dir():
                    shutil.copytree(entry / "files" / name, copy / name, dirs_exist_ok=True)
            run_import()
            _store(copy, entry)
            _prune(root)
        stamp.write_text(digest)
    finally:
        lock.release()


def _digest(copy: Path) -> str:
    """Of contents, since a checkout changes every file's time."""
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, copy.rglob("*"))):
        with path.open("rb") as file:
            digest.update(bytes(path.relative_to(copy)) + hashlib.file_digest(file, "md5").digest())
    return digest.hexdigest()


def _store(copy: Path, entry: Path) -> None:
    shutil.rmtree(entry, ignore_errors=True)
    (entry / "files").mkdir(parents=True)
    for path in filter(Path.is_file, copy.rglob("*")):
        name = path.relative_to(copy)
        if name.parts[0] in _IMPORTED or name.suffix in _BESIDE_ASSETS:
            (entry / "files" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, entry / "files" / name)


def _prune(root: Path) -> None:
    for stamp in root.glob(f"*/{_DIGEST}"):
        with suppress(OSError, Timeout):
            if stamp.stat().st_mtime < time.time() - _SECONDS_TO_KEEP:
                with FileLock(stamp.parent.with_suffix(".lock"), timeout=0):
                    shutil.rmtree(stamp.parent)
