"""Turns what the engine prints into faults."""

import re
from collections.abc import Iterator

from playprobe.core.errors import TargetError
from playprobe.core.incident import Fault, Kind
from playprobe.worlds.godot.build import PROBE

_ERROR = re.compile(
    r"(?P<kind>(?:USER )?(?:SCRIPT )?ERROR): (?P<text>.*)\n"
    r"\s*[Aa]t: (?:(?P<function>\S+) \()?(?P<file>.*):(?P<line>\d+)[.)]?\r?$",
    re.MULTILINE,
)
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_NUMBERS = re.compile(r"\d+")
# What an engine without a screen or a sound card complains of, or any engine as it shuts down.
_HEADLESS = re.compile(
    r"drivers/|servers/(visual|rendering|audio)|core/(rid\.h|image\.|os/os\.|self_list|pool_)"
    r"|resources/(texture|dynamic_font|sky)|main/viewport|still in use at exit|leaked at exit"
)


def faults_in(output: str) -> Iterator[Fault]:
    for error in _ERROR.finditer(_COLOURS.sub("", output)) if "ERROR" in output else ():
        text, file, detail = error["text"], error["file"], error[0]
        if file.startswith(PROBE.as_posix()):
            raise TargetError(f"Playprobe's probe failed in this game:\n{detail}")
        # Godot 3 puts the function first.
        function, _, text = (error["function"], "", text) if error["function"] else _split(text)
        if "SCRIPT" in error["kind"]:
            key = f"{file}\n{function}\n{_NUMBERS.sub('#', text)}"
            yield Fault(Kind.EXCEPTION, key, f"{file}:{error['line']}: {text}", detail=detail)
        elif not _HEADLESS.search(detail):
            yield Fault(Kind.CONSOLE_ERROR, _NUMBERS.sub("#", text), text, detail=detail)


def _split(text: str) -> tuple[str, str, str]:
    return text.partition(": ") if ": " in text else ("", "", text)
