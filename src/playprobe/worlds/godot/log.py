"""Turns what the engine prints into faults."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from playprobe.core.errors import TargetError
from playprobe.core.incident import Fault, Kind
from playprobe.worlds.godot import PROBE

_ERROR = re.compile(
    r"(?P<kind>(?:USER )?(?:SCRIPT )?ERROR): "
    r"(?P<text>.*(?:\n(?!\s*[Aa]t: |\S*ERROR|SCRIPT).*){,9})\n"
    r"\s*[Aa]t: (?:(?P<function>.+?) \()?(?P<file>.*):(?P<line>\d+)[.)]?\r?$"
    r"(?P<backtrace>\n\s*GDScript backtrace.*(?:\n\s+\[\d+\] .*)*)?",
    re.MULTILINE,
)
_FRAME = re.compile(r"\[\d+\] (?P<function>.+?) \((?P<file>res://.*):\d+\)")
_FATAL = re.compile(r"FATAL: .*")
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_NUMBERS = re.compile(r"\d+")
_QUOTED_NAME = re.compile(r"'(\w+)'")
_STARTS_FUNCTION = re.compile(r"\s*(static\s+)?func\b")
_RESOURCE = re.compile(r"""res://([^'"\n:]+\.\w+)""")
# What an engine without a screen or a sound card complains of, or any engine as it shuts down.
_HEADLESS = re.compile(
    r"drivers/|servers/(visual|rendering|audio|display)|core/(rid\.h|image\.|os/(os|memory)\.)"
    r"|core/(pool_|self_list|templates/(rid_owner|paged_allocator))|(in use|leaked) at exit"
    r"|resources/(texture|dynamic_font|sky)|main/viewport|by this display server"
)
_SAID_ALREADY = re.compile(
    r"Returning: ERR_PARSE_ERROR|Failed to compile depended scripts|Failed to load script .* error"
)
# The engine reports it, but it is a script that cannot take the call.
_UNCALLABLE = re.compile(r"Error calling (from signal|deferred method|method)")
_CALLEE = re.compile(r"\((?P<file>[^()]+\.gd)\)::(?P<function>\w+)")
_NO_EXTENSION = re.compile(r"(?:Error loading extension|Failed loading resource):.*\.gdextension")
_UNKNOWN_NAME = re.compile(r"Parse Error: .*(not declared|Could not (find|resolve|parse))")
_UNRESOLVED = re.compile(r'Parse Error: Could not \w+ .*"(res://[^"]+\.gd)"')
_MOST_COMPLAINTS = 4


class Log:
    def __init__(
        self,
        sources: Mapping[str, Sequence[str]],
        folder: Path,
        major: int,
        parse: Callable[[str], str],
    ) -> None:
        """`parse` gives what the engine prints about one script alone."""
        self._parse, self._parse_errors = parse, dict[str, list[Fault]]()
        self.doubts: dict[str, None] = {}
        self._sources, self._folder, self._major = sources, folder, major
        self._missing_extension = ""

    def faults(self, output: str) -> list[Fault]:
        """An error in every frame is printed many times, and given once."""
        errors = {error[0]: error for error in _ERROR.finditer(_COLOURS.sub("", output))}
        return [fault for error in errors.values() for fault in self._fault(error)]

    def complaints(self, output: str) -> str:
        """The errors that name a file of the game, as the reason why it does not start."""
        named = (f.message for f in self.faults(output) if re.search(r"res://|\.godot", f.message))
        return "\n".join([*list(dict.fromkeys(named))[:_MOST_COMPLAINTS], *self.doubts])

    def _fault(self, error: re.Match[str]) -> Iterator[Fault]:
        text, file, function, detail = error["text"], error["file"], error["function"], error[0]
        if file.startswith(PROBE.as_posix()):
            raise TargetError(f"Playprobe's probe failed in this game:\n{detail}")
        if function is None and ": " in text:  # Godot 3 puts the function first.
            function, _, text = text.partition(": ")
        frames = _FRAME.findall(error["backtrace"] or "")
        is_ours = PROBE.as_posix() in (error["backtrace"] or "") and not frames
        if extension := _NO_EXTENSION.search(text):
            self._missing_extension = extension[0].rpartition("res://")[2]
        elif self._missing_extension and _UNKNOWN_NAME.search(text):
            doubt = (
                f"The native extension {self._missing_extension} does not load, and {file} does "
                "not compile. Build the extension for this system, and test again."
            )
            self.doubts[doubt] = None
        elif is_ours or _SAID_ALREADY.search(text):
            return
        elif "SCRIPT" in error["kind"]:
            plain = f"{file}\n{function}\n{_NUMBERS.sub('#', text)}"
            key = "\n".join([plain, *self._cause(file, int(error["line"]), text, frames[1:2])])
            message = f"{file}:{error['line']}: {text}{self._letter_case(text)}"
            yield Fault(Kind.EXCEPTION, key, message, detail=detail, former_keys=(plain,))
            if (broken := _UNRESOLVED.search(text)) and broken[1] in self._sources:
                yield from self._first_parse_error(broken[1])
        elif _UNCALLABLE.match(text) and self._major == 4 and ".gd)" in text:
            message = self._place_of_the_callee(text) + text
            yield Fault(Kind.EXCEPTION, _NUMBERS.sub("#", text), message, detail=detail)
        elif not _HEADLESS.search(detail):
            message = text + self._letter_case(text)
            yield Fault(Kind.CONSOLE_ERROR, _NUMBERS.sub("#", text), message, detail=detail)

    def _first_parse_error(self, script: str) -> list[Fault]:
        """A game logs only that the scripts which need this one do not compile, and never why."""
        if script not in self._parse_errors:
            self._parse_errors[script] = []
            faults = self.faults(self._parse(script))
            self._parse_errors[script] = [f for f in faults if "Parse Error" in f.message][:1]
        return self._parse_errors[script]

    def _cause(
        self, file: str, line: int, text: str, callers: Sequence[tuple[str, str]]
    ) -> Iterator[str]:
        """What tells two bugs in one function apart, and does not change with other lines."""
        lines = self._sources.get(file, ())
        if 0 < line <= len(lines) and (self._major == 4 or _is_ambiguous(lines, line - 1, text)):
            yield "".join(lines[line - 1].partition("#")[0].split())
        yield from (f"{source} {function}" for function, source in callers)

    def _place_of_the_callee(self, text: str) -> str:
        """The engine gives no more than the names of its file and function."""
        callee = _CALLEE.search(text)
        places = [
            f"{file}:{number}: "
            for file, lines in self._sources.items()
            if callee and file.endswith(f"/{callee['file']}")
            for number, line in enumerate(lines, 1)
            if re.match(rf"\s*func {callee['function']}\b", line)
        ]
        return places[0] if len(places) == 1 else ""

    def _letter_case(self, text: str) -> str:
        for name in _RESOURCE.findall(text):
            path = self._folder
            with suppress(OSError, StopIteration):
                for part in name.split("/"):
                    path = next(p for p in path.iterdir() if p.name.casefold() == part.casefold())
                if not (self._folder / name).exists():
                    real = path.relative_to(self._folder).as_posix()
                    return f" The file is spelt {real}, which matters only on Linux."
        return ""


def _is_ambiguous(lines: Sequence[str], index: int, text: str) -> bool:
    """Whether another line of the function could give the same message."""
    starts = [at for at, line in enumerate(lines) if _STARTS_FUNCTION.match(line)]
    first = max((at for at in starts if at <= index), default=0)
    end = min((at for at in starts if at > index), default=len(lines))
    name = match[1] if (match := _QUOTED_NAME.search(text)) else ""
    sign = name if name in lines[index] else "[" if "index" in text else ""
    return sum(sign in line and bool(line.strip()) for line in lines[first + 1 : end]) > 1


def remarks_in(output: str) -> list[str]:
    """The lines that are no part of an error."""
    return [line for line in _ERROR.sub("", _COLOURS.sub("", output)).splitlines() if line.strip()]


def cause_of_crash(output: str) -> str:
    """What a dying engine said of where it was, without numbers."""
    said, _, dump = output.rpartition("handle_crash")
    frame, fatal = _FRAME.search(dump), _FATAL.search(said)
    signs = [" ".join(frame.groups()) if frame else "", fatal[0] if fatal else ""]
    return _NUMBERS.sub("#", " ".join(filter(None, signs)))
