"""Finds passwords and tokens, and masks them in text."""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote

MASK = "***"

_SHORTEST = 4
"""A shorter value of a parameter with a doubtful name is a setting."""
_SHORTEST_WITHIN_A_WORD = 6
_PIECE = 12
"""So much of a token is masked too, since long messages are cut short."""
_IN_A_URL = re.compile(
    r"://(?:[^\s/?#:@]*:)?(?P<login>[^\s/?#]+)@"
    r"|[?&#](?P<name>[\w.%\[\]-]{1,100})=(?P<value>[^\s?&#\"'<>()]+)"
)
_AFTER_A_URL = re.compile(r"(?::\d+){0,2}[.,:;]?$")
_SECRET_NAME = re.compile(
    r"(pass(word|wd|phrase)|pwd|secret|token|(api|access|secret)_?key|jwt|^(pass|pw|pin|otp))$"
)
_DOUBTFUL_NAME = re.compile(
    r"(^|_)(auth|authorization|bearer|code|credentials?|hmac|key|otp|pass|pin|pw|sid|sig|signature"
    r"|ticket)$|sess(ion)?(_?id)?$"
)
_RANDOM = re.compile(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[a-z0-9]{20,}")


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(_in_snake_case(name)))


def hide_in_urls(text: str) -> str:
    """With the passwords and tokens of all URLs masked."""
    return _masked(text, _spans_in_urls(text))


def secrets_in_urls(text: str) -> list[str]:
    return [text[start:end] for start, end in _spans_in_urls(text)]


class Secrets:
    """The values that one run was given, in the forms in which an app may repeat them.

    >>> Secrets.of(["https://ann:s3cret!@host/"]).hide("No user ann:s3cret%21")
    'No user ann:***'
    """

    def __init__(self, values: Iterable[str] = ()) -> None:
        self._values = [*dict.fromkeys(value for value in values if value.strip(" *"))]
        known = {value for value in self._values if len(value) >= _SHORTEST}
        self._short = [
            re.compile(f"{_expression(value)}|{_expression(_base64(value))}", re.IGNORECASE)
            for value in self._values
            if value not in known
        ]
        known |= {*map(_base64, known)}
        self._patterns = [re.compile(_expression(value), re.IGNORECASE) for value in known]
        tokens = [token for value in known for token in re.findall(r"[\w-]{20,}", value)]
        self._pieces = {t[i : i + _PIECE] for t in tokens for i in range(len(t) - _PIECE + 1)}

    @classmethod
    def of(cls, texts: Iterable[str], values: Iterable[str] = ()) -> "Secrets":
        """Those in the URLs of `texts`, and `values`."""
        found = []
        for text in texts:
            found += secrets_in_urls(text)
            # As a browser sends a name with its password.
            found += (_base64(unquote(login)) for login in re.findall(r"://([^\s/?#]+)@", text))
        return cls([*found, *map(unquote, found), *values])

    def __bool__(self) -> bool:
        return bool(self._values)

    def only_long(self) -> "Secrets":
        """Without those that may match by chance, as a line's number would."""
        return Secrets(value for value in self._values if len(value) >= _SHORTEST_WITHIN_A_WORD)

    def hide(self, text: str) -> str:
        spans = [match.span() for pattern in self._patterns for match in pattern.finditer(text)]
        starts = range(len(text) if self._pieces else 0)
        spans += [(i, i + _PIECE) for i in starts if text[i : i + _PIECE] in self._pieces]
        text = _masked(text, [*spans, *_spans_in_urls(text)])
        # Each has a mask of its own, so that `box_2` and `box_3` stay two things.
        for number, pattern in enumerate(self._short):
            text = pattern.sub(MASK + "*" * number, text)
        return text


def _spans_in_urls(text: str) -> Iterator[tuple[int, int]]:
    for match in _IN_A_URL.finditer(text):
        if match["login"]:
            yield match.span("login")
        elif (value := _AFTER_A_URL.sub("", match["value"])) and _is_secret(match["name"], value):
            yield match.start("value"), match.start("value") + len(value)


def _is_secret(name: str, value: str) -> bool:
    """`session=immersive-ar` and `key=3` are settings, which a replay should not ask for."""
    if value in ("true", "false"):
        return False
    is_plain = len(value) < _SHORTEST or re.fullmatch(r"[a-z_-]{,15}", value)
    is_doubtful = _DOUBTFUL_NAME.search(_in_snake_case(name))
    if value == MASK or is_secret_name(name) or (is_doubtful and not is_plain):
        return True
    inner = unquote(value)
    return _looks_random(inner) or (inner != value and bool(secrets_in_urls(inner)))


def _looks_random(text: str) -> bool:
    return any(not (m[0].isalpha() or m[0].isdigit()) for m in _RANDOM.finditer(text))


def _base64(text: str) -> str:
    return base64.b64encode(text.encode(errors="replace")).decode().rstrip("=")


def _in_snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", name).lower()


def _expression(value: str) -> str:
    body = "".join(c if c.isascii() and c.isalnum() else _spellings(c) for c in value)
    return body if len(value) >= _SHORTEST_WITHIN_A_WORD else rf"(?<![^\W_]){body}(?![^\W_])"


def _spellings(character: str) -> str:
    """As it is, in a URL, in JSON, and in an id that was made of a label."""
    encoded = "".join(f"%{byte:02X}" for byte in character.encode(errors="replace"))
    forms = {character, encoded, quote(encoded), json.dumps(character)[1:-1], "+", "_", "-", " "}
    return f"(?:{'|'.join(map(re.escape, sorted(forms, key=len, reverse=True)))})"


def _masked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    parts, done = list[str](), 0
    for start, end in sorted(spans):
        if start > done or not parts:
            parts += text[done:start], MASK
        done = max(done, end)
    return "".join([*parts, text[done:]])
