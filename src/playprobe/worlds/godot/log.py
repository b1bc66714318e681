"""Turns what the engine prints into faults."""

import re
from collections.abc import Iterator

from playprobe.core.errors import TargetError
from playprobe.core.incident import Fault, Kind
from playprobe.worlds.godot import PROBE

_ERROR = re.compile(
    r"(?P<kind>(?:USER )?(?:SCRIPT )?ERROR): "
    r"(?P<text>.*(?:\n(?!\s*[Aa]t: |\S*ERROR|SCRIPT).*){,9})\n"
    r"\s*[Aa]t: (?:(?P<function>\S+) \()?(?P<file>.*):(?P<line>\d+)[.)]?\r?$",
    re.MULTILINE,
)
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_NUMBERS = re.compile(r"\d+")
# What an engine without a screen or a sound card complains of, or any engine as it shuts down.
_HEADLESS = re.compile(
    r"drivers/|servers/(visual|rendering|audio)|core/(rid\.h|image\.|os/(os|memory)\.|self_list)"
    r"|core/pool_|resources/(texture|dynamic_font|sky)|main/viewport|(in use|leaked) at exit"
)
_SAID_ALREADY = "Returning: ERR_PARSE_ERROR"
_MOST_COMPLAINTS = 4


def faults_in(output: str) -> Iterator[Fault]:
    for error in _ERROR.finditer(_COLOURS.sub("", output)):
        text, file, function, detail = error["text"], error["file"], error["function"], error[0]
        if file.startswith(PROBE.as_posix()):
            raise TargetError(f"Playprobe's probe failed in this game:\n{detail}")
        if function is None and ": " in text:  # Godot 3 puts the function first.
            function, _, text = text.partition(": ")
        if "SCRIPT" in error["kind"]:
            key = f"{file}\n{function}\n{_NUMBERS.sub('#', text)}"
            yield Fault(Kind.EXCEPTION, key, f"{file}:{error['line']}: {text}", detail=detail)
        elif not _HEADLESS.search(detail) and _SAID_ALREADY not in text:
            yield Fault(Kind.CONSOLE_ERROR, _NUMBERS.sub("#", text), text, detail=detail)


def remarks_in(output: str) -> list[str]:
    """The lines that are no part of an error."""
    return [line for line in _ERROR.sub("", _COLOURS.sub("", output)).splitlines() if line.strip()]


def complaints(output: str) -> str:
    """The errors that name a file of the game, as the reason why it does not start."""
    named = (fault.message for fault in faults_in(output) if "res://" in fault.message)
    return "\n".join(list(dict.fromkeys(named))[:_MOST_COMPLAINTS])
