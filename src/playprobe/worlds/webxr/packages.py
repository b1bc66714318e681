"""Third-party JavaScript: fetched by npm on first use, checked, and kept in the user's cache."""

import base64
import hashlib
import os
import shutil
import subprocess
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from playprobe.core.errors import TargetError

IWER = "iwer", "2.5.0"
ROOM_SCANS = "@iwer/sem", "2.4.0"
LOCAL_COPIES = "PLAYPROBE_PACKAGES"
"""The environment variable that names a folder of archives made by `npm pack`."""

# npm checks every other package against its registry's hash.
_PINNED_SHA512 = {
    IWER: (
        "grq7iMyWo4s2DYnATKLPPoAByhcNuwLjMHHOILrFU9q8EGHIEzHyUuq1mz+9Xqy6+xrYPn3Ho8Z9eymZCE+D6w=="
    ),
    ROOM_SCANS: (
        "q/+H90tilIPICgzBqOSPqNnYHMhYW2mO0jPhLpeJrRyACR6Y8iO3Knw30k1g6buQ0QM3a2+TiS41XuvYWQcGnA=="
    ),
}
_FETCH_SECONDS = 300


class Packages:
    """Names and versions must be plain ones: npm also takes paths, URLs and options there."""

    def __init__(self) -> None:
        self._cache = platformdirs.user_cache_path("playprobe") / "npm"

    @staticmethod
    def remedy(name: str, version: str) -> str:
        return (
            f"Install npm, or run `npm pack {name}@{version}` on another machine "
            f"and set {LOCAL_COPIES} to the folder with the archive."
        )

    def is_at_hand(self, name: str, version: str) -> bool:
        return self._folder(name, version).is_dir() or _local_copy(name, version) is not None

    def get(self, name: str, version: str) -> Path:
        """The folder with a package's files."""
        folder = self._folder(name, version)
        if not folder.is_dir():
            try:
                self._install(name, version, folder)
            except (OSError, tarfile.TarError, EOFError, subprocess.TimeoutExpired) as error:
                raise TargetError(f"Could not unpack {name}@{version}: {error}") from error
        return folder

    def _folder(self, name: str, version: str) -> Path:
        return self._cache / f"{name.replace('/', '+')}@{version}"

    def _install(self, name: str, version: str, folder: Path) -> None:
        self._cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._cache) as scratch:
            archive = _local_copy(name, version) or self._fetch(name, version, Path(scratch))
            _check_hash(archive, name, version)
            unpacked = Path(scratch, "unpacked")
            _unpack(archive, unpacked)
            # Another run may have got there first.
            with suppress(OSError):
                unpacked.rename(folder)

    def _fetch(self, name: str, version: str, scratch: Path) -> Path:
        problem = "npm is not installed"
        if npm := shutil.which("npm"):
            command = [npm, "pack", "--ignore-scripts", "--loglevel=error", f"{name}@{version}"]
            done = subprocess.run(
                command, cwd=scratch, capture_output=True, text=True, timeout=_FETCH_SECONDS
            )
            if archives := sorted(scratch.glob("*.tgz")):
                return archives[-1]
            problem = " ".join(done.stderr.splitlines()[:2])
        raise TargetError(
            f"Could not fetch {name}@{version} ({problem}). {self.remedy(name, version)}"
        )


def _local_copy(name: str, version: str) -> Path | None:
    """A version such as 1.0 is met by any 1.0.x."""
    if not (folder := os.environ.get(LOCAL_COPIES)):
        return None
    stem = f"{name.lstrip('@').replace('/', '-')}-{'[0-9]*' if version == 'latest' else version}"
    return max(
        [*Path(folder).glob(f"{stem}.tgz"), *Path(folder).glob(f"{stem}.*.tgz")], default=None
    )


def _check_hash(archive: Path, name: str, version: str) -> None:
    digest = base64.b64encode(hashlib.sha512(archive.read_bytes()).digest()).decode()
    if _PINNED_SHA512.get((name, version), digest) != digest:
        raise TargetError(
            f"{archive.name} is not the published {name}@{version}: its SHA-512 differs. "
            f"Fetch it again with `npm pack {name}@{version}`."
        )


def _unpack(archive: Path, folder: Path) -> None:
    """Plain files only, without the archive's top folder, and never outside `folder`."""
    folder.mkdir()
    with tarfile.open(archive) as tar:
        for member in tar:
            path = folder.joinpath(*Path(member.name).parts[1:]).resolve()
            is_inside = folder.resolve() in path.parents
            if member.isfile() and is_inside and (content := tar.extractfile(member)):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.read())
