"""The key of an error: equal for one cause in any build of the page, and different for another.

It starts with the message and the function that threw. More is added only where those may be
shared: the failing expression, and the call that handed a helper what it failed on.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from urllib.parse import urlsplit

from playprobe.worlds.webxr.errors import Frame, PageError
from playprobe.worlds.webxr.script import LONGEST_MINIFIED_NAME
from playprobe.worlds.webxr.sources import Sources
from playprobe.worlds.webxr.spots import Spot

_UNIQUE_PARTS = re.compile(r"(?i)\b[0-9a-f]{8}-[0-9a-f-]{27}\b|(?<!\w)-?\d+(\.\d+)?(e-?\d+)?")
_LAST_HASH = re.compile(r"[-.](?=[\w-]*[A-Z\d])[\w-]{8,}(?=\.m?js$)")
_HEX_HASH = re.compile(r"(^|[-.~])(?=[a-f]*\d)[0-9a-f]{6,}(?=\.)")
_BUILT_FILE = re.compile(r"(/(?:assets|static|_next|_nuxt|_app)/[\w/.~-]*?)[-.][\w-]{8,}(\.\w+)\b")
_QUOTES_CODE = re.compile(
    r"is not (a function|a constructor|(async )?iterable|defined)|before initialization"
    r"|Cannot destructure|Class constructor"
)
_CODE = re.compile(
    r"(?<=Error: ).+?(?= is not )|(?<=access ')\S+|(?<=of ')\S+|(?<=constructor )\S+"
)
_MADE_UP_NAME = re.compile(r"(?<=\(0 , )[\w$.]+(?=\))|(?<![\w$.])[A-Za-z_$][\w$]{0,2}(?![\w$])")
_PROPERTY = re.compile(r"\((?:reading|setting) '(.*?)'\)")
_NAMES_NO_CULPRIT = re.compile(r"Cannot (read|set|convert)|(undefined|null|object) is not")
_MOST_CALLERS = 3


def former_key(message: str, error: PageError, sources: Sources) -> str:
    """As version 1 of the findings has it."""
    frame = _own_frame(error, sources)
    return _key(message, frame and _LAST_HASH.sub("", _file_of(frame)), frame)


def key_of(message: str, error: PageError, sources: Sources) -> str:
    spots, frame = error.suspects(sources), _own_frame(error, sources)
    is_minified = bool(spots) and spots[0][1].is_minified
    steady = _BUILT_FILE.sub(r"\1\2", message)
    if _QUOTES_CODE.search(message) and "is not defined" not in message and is_minified:
        steady = _CODE.sub(lambda code: _MADE_UP_NAME.sub("_", code[0]), steady)
    site = _key(steady, frame and _without_hash(_file_of(frame), is_minified), frame)
    # All of a module's traps read alike, and reach JavaScript at the same call.
    return " < ".join([site, *error.in_wasm, *_causes(error, spots)])


def _key(message: str, file: str | None, frame: Frame | None) -> str:
    site = f"@ {file}:{_name_of(frame)}" if frame else ""
    return f"{_UNIQUE_PARTS.sub('#', message)} {site}".strip()


def _own_frame(error: PageError, sources: Sources) -> Frame | None:
    return next((frame for frame in error.reported_at if sources.is_own(frame.url)), None)


def _name_of(frame: Frame) -> str:
    name = frame.name.partition(" [")[0].rpartition(".")[2]
    return name if len(name) > LONGEST_MINIFIED_NAME else ""


def _file_of(frame: Frame) -> str:
    file = urlsplit(frame.url).path.rpartition("/")[2]
    return file if file.endswith("js") else ""


def _without_hash(file: str, is_minified: bool) -> str:
    """Some bundlers name a chunk by a number or a hash alone."""
    file = _HEX_HASH.sub("", _LAST_HASH.sub("", file))
    return re.sub(r"^(\d+|(?=.*[\dA-Z_-])[\w-]{8})(?=\.)", "", file) if is_minified else file


def _causes(error: PageError, spots: Sequence[tuple[Frame, Spot]]) -> Iterator[str]:
    # A name that is not declared is one bug, wherever it is used.
    if not spots or error.text.endswith(" is not defined"):
        return
    frame, top = spots[0]
    if _may_be_shared(error, frame, top):
        yield f"{top.label} {top.words}".strip()
    for inner, outer in islice(pairwise(spot for _, spot in spots), _MOST_CALLERS):
        if inner is outer or not (inner.uses_arguments and inner.is_called_at(outer)):
            return
        yield f"{outer.label} {outer.words}".strip()


def _may_be_shared(error: PageError, frame: Frame, spot: Spot) -> bool:
    """Whether another place may fail with the same message, under the same function's name."""
    is_named = (
        bool(spot.name)
        and error.reported_at == error.stack
        and _name_of(frame) == spot.name
        and spot.script.functions_named(spot.name) == 1
    )
    scope = spot.text(spot.function) if is_named else spot.script.source
    is_in_library = frame != error.stack[0]
    if not is_named and (is_in_library or _NAMES_NO_CULPRIT.search(error.text)):
        return True
    if not is_in_library and (found := _PROPERTY.search(error.text)):
        owners = re.findall(rf"([\w$.?()\[\]]{{1,80}})\.{re.escape(found[1])}\b", scope)
        return len(set(owners)) != 1
    if spot.is_minified:
        return not spot.is_throw or _is_repeated(spot, scope)
    return _is_repeated(spot, scope)


def _is_repeated(spot: Spot, scope: str) -> bool:
    needle = f"{spot.callee}(" if spot.callee else spot.text(spot.operation)
    return scope.count(needle) > 1
