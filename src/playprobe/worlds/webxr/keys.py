"""The keys that are worth pressing in a page: the usual ones, and those that its code names."""

import re
from collections.abc import Iterable, Iterator

USUAL_KEYS = "Up", "Down", "Left", "Right", "W", "A", "S", "D", "Space", "Enter", "Escape"

_NUMBERED = {8: "Backspace", 9: "Tab", 13: "Enter", 16: "Shift", 17: "Ctrl", 27: "Escape"}
_NUMBERED |= {32: "Space", 37: "Left", 38: "Up", 39: "Right", 40: "Down", 46: "Delete"}
_NUMBERED |= {ord(each): each for each in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"}
_SPELLED = {name.lower(): name for name in _NUMBERED.values()} | {
    " ": "Space",
    "spacebar": "Space",
    "esc": "Escape",
    "control": "Ctrl",
    **{f"{name}{side}".lower(): name for name in ("Shift", "Ctrl") for side in ("Left", "Right")},
    "controlleft": "Ctrl",
}
_KEY_TALK = re.compile(r"(?i)key")
_CODE = re.compile(r"\b(?:Key([A-Z])|Digit(\d)|Arrow(Up|Down|Left|Right)|(ShiftLeft))\b")
_CONSTANT = re.compile(r"(?:Keyboard\.|KeyCodes?\.|KEY_|key(?:down|up)-|\bkeys?\.)(\w+)\b(?!\()")
_LITERAL = re.compile(r"""(["'`])([\w ]{1,12})\1""")
_NUMBER = re.compile(r"(?:==\s*|case\s+|[\[(]\s*|[A-Za-z]\s*[:=]\s*)(\d\d?)\b(?!\.)")
_NEAR_BEFORE, _NEAR_AFTER = 40, 400


def key_named(word: str) -> str | None:
    """From a `key` or a `code` of an event, or an engine's name for one."""
    return _SPELLED.get(re.sub(r"^(key|digit|arrow)(?=.)", "", word.lower()))


def _words_in(text: str) -> Iterator[str]:
    yield from (found[found.lastindex or 0] for found in _CODE.finditer(text))
    yield from _CONSTANT.findall(text)
    has_numbers = "keyCode" in text or ".which" in text
    # A short string or a number is a key only near where keys are spoken of.
    end = 0
    for talk in _KEY_TALK.finditer(text):
        start, end = max(end, talk.start() - _NEAR_BEFORE), talk.end() + _NEAR_AFTER
        near = text[max(0, start - _NEAR_BEFORE) : end]
        yield from (word for _, word in _LITERAL.findall(near))
        if has_numbers:
            yield from (_NUMBERED.get(int(number), "") for number in _NUMBER.findall(near))


def keys_in(text: str) -> set[str]:
    return set(filter(None, map(key_named, set(_words_in(text)))))


def as_controls(keys: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"key:{key}" for key in sorted(keys))
