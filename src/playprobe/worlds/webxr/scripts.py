"""Puts together the script that runs in the page before the app does."""

import json
import re
from collections.abc import Mapping
from graphlib import TopologicalSorter
from importlib.resources import files

from playprobe.worlds.webxr.packages import IWER, Packages

PROBE_URL = "playprobe:probe.js"
EMULATOR_URL = "playprobe:iwer.js"

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";$', re.MULTILINE)


def emulator_script(packages: Packages) -> str:
    source = (packages.get(*IWER) / "build/iwer.min.js").read_text(encoding="utf-8")
    return f"if (window === top) {{{source}\n}}\n//# sourceURL={EMULATOR_URL}"


def probe_script(settings: Mapping[str, object]) -> str:
    """Modules would run after the app's scripts, so the probe's are joined in a single scope."""
    modules = {
        file.name: file.read_text(encoding="utf-8")
        for file in sorted((files(__package__) / "probe").iterdir(), key=lambda file: file.name)
        if file.name.endswith(".js")
    }
    order = TopologicalSorter({name: _IMPORT.findall(text) for name, text in modules.items()})
    joined = "\n".join(_IMPORT.sub("", modules[name]) for name in order.static_order())
    body = re.sub(r"^export ", "", joined, flags=re.MULTILINE)
    return (
        f'"use strict"; if (window === top) {{\n{body}\ninstall({json.dumps(settings)});\n}}\n'
        f"//# sourceURL={PROBE_URL}"
    )
