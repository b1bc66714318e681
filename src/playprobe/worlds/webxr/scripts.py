"""Puts together the scripts that run in the page before the app does."""

import json
import posixpath
import re
from collections.abc import Mapping
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files

from playprobe.worlds.webxr.packages import IWER, Packages

PROBE_URL = "playprobe:probe.js"
EMULATOR_URL = "playprobe:iwer.js"

_IN_THE_APP = 'window === top && location.protocol !== "about:"'
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\.[\w./]+\.js)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:const|class|(?:async )?function\*?) (\w+))", re.MULTILINE)


def emulator_script(packages: Packages) -> str:
    source = (packages.get(*IWER) / "build/iwer.min.js").read_text(encoding="utf-8")
    return f"if ({_IN_THE_APP}) {{{source}\n}}\n//# sourceURL={EMULATOR_URL}"


def probe_script(settings: Mapping[str, object]) -> str:
    settings = {**settings, "workerPrelude": worker_prelude()}
    of_ar = [*["ar/play.js"] * ("ar" in settings), "ar/wishes.js"]
    return bundle(settings, "main.js", "signals.js", "workers.js", *of_ar)


def worker_prelude() -> str:
    text = (files(__package__) / "probe/in_worker.js").read_text(encoding="utf-8")
    return " ".join(line.strip() for line in text.splitlines() if not line.startswith("//"))


def bundle(settings: Mapping[str, object], *entries: str) -> str:
    """One script that calls each entry's `install`. Modules would run after the app's scripts."""
    bodies: dict[str, str] = {}
    imports: dict[str, list[str]] = {}
    pending = list(entries)
    while pending:
        if (name := pending.pop()) not in bodies:
            bodies[name], imports[name] = _module(name)
            pending += imports[name]
    modules = "\n".join(bodies[name] for name in TopologicalSorter(imports).static_order())
    calls = "\n".join(f'$modules["{name}"].install($settings);' for name in entries)
    return (
        f'"use strict"; if ({_IN_THE_APP}) {{\n'
        f"const $modules = {{}};\nconst $settings = {json.dumps(settings)};\n{modules}\n{calls}\n"
        f"}}\n//# sourceURL={PROBE_URL}"
    )


@cache
def _module(name: str) -> tuple[str, list[str]]:
    """Its code in a scope of its own, and the modules that it imports."""
    text = (files(__package__) / "probe" / name).read_text(encoding="utf-8")
    imported: list[str] = []

    def take(match: re.Match[str]) -> str:
        imported.append(posixpath.normpath(posixpath.join(posixpath.dirname(name), match[2])))
        return f'const {match[1].replace(" as ", ": ")} = $modules["{imported[-1]}"];'

    exported = ", ".join(each for _, each in _EXPORT.findall(text))
    body = _EXPORT.sub(r"\1", _IMPORT.sub(take, text))
    return f'$modules["{name}"] = (() => {{\n{body}\nreturn {{ {exported} }};\n}})();', imported
