"""Where this copy of Playprobe came from, in a form that another machine can install."""

import base64
import hashlib
import json
import re
import subprocess
from contextlib import suppress
from importlib.metadata import Distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname
from zipfile import ZIP_DEFLATED, ZipFile

import playprobe

_WHEEL = "Wheel-Version: 1.0\nGenerator: playprobe\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def origin_of(installed: Distribution) -> str | None:
    """What follows the name in a requirement. None if only this machine has the copy."""
    if (text := installed.read_text("direct_url.json")) is None:
        return f"=={installed.version}"
    direct = json.loads(text)
    url, vcs = direct["url"], direct.get("vcs_info", {})
    if url.startswith("file:") and (vcs or "dir_info" in direct):
        clone = Path(url2pathname(urlsplit(url).path))
        url, vcs = _published(clone, vcs.get("commit_id"))
    if not (url := _for_anyone(url)):
        return None
    folder = f"#subdirectory={direct['subdirectory']}" if "subdirectory" in direct else ""
    return f" @ {vcs['vcs']}+{url}@{vcs['commit_id']}{folder}" if vcs else f" @ {url}{folder}"


def wheel_of(installed: Distribution, folder: Path) -> Path:
    """Pack this very copy. Nothing is built, so it needs no tools and no network."""
    package, name = Path(playprobe.__file__).parent, f"playprobe-{installed.version}"
    contents = {
        file.relative_to(package.parent).as_posix(): file.read_bytes()
        for file in sorted(package.rglob("*"))
        if file.is_file() and "__pycache__" not in file.parts
    }
    texts = {each: installed.read_text(each) or "" for each in ("METADATA", "entry_points.txt")}
    for each, text in (texts | {"WHEEL": _WHEEL}).items():
        contents[f"{name}.dist-info/{each}"] = text.encode()
    record = f"{name}.dist-info/RECORD"
    lines = [f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in contents.items()]
    contents[record] = "".join([*lines, f"{record},,\n"]).encode()
    folder.mkdir(parents=True, exist_ok=True)
    with ZipFile(file := folder / f"{name}-py3-none-any.whl", "w", ZIP_DEFLATED) as wheel:
        for path, data in contents.items():
            wheel.writestr(path, data)
    return file


def _published(clone: Path, commit: str | None) -> tuple[str, dict[str, str]]:
    """A clone's remote stands for it only if it has the same code."""

    def git(*words: str) -> str:
        command = ["git", "-C", str(clone), *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    with suppress(OSError, subprocess.CalledProcessError):
        is_changed = not commit and git("status", "--porcelain", "--", "src", "pyproject.toml")
        commit = commit or git("rev-parse", "HEAD")
        is_pushed = git("branch", "--remotes", "--contains", commit, "--list", "origin/*")
        if is_pushed and not is_changed and not git("rev-parse", "--show-prefix"):
            return git("remote", "get-url", "origin"), {"vcs": "git", "commit_id": commit}
    return "", {}


def _for_anyone(url: str) -> str:
    """Without an account or a key, which a CI runner lacks and a repository must not hold."""
    over_the_web = re.fullmatch(r"(https?://)(?:[^/]*@)?([^?#]+)", url)
    over_ssh = re.fullmatch(r"(?:ssh://)?[\w.-]+@([\w.-]+)(?::\d+/|[:/])(.+)", url)
    if over_the_web:
        return over_the_web[1] + over_the_web[2]
    return f"https://{over_ssh[1]}/{over_ssh[2]}" if over_ssh else ""


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
