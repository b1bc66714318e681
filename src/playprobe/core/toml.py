"""The TOML of the files that people write by hand."""

import re
import tomllib
import unicodedata
from typing import Any

from playprobe.core.errors import InputError

DEEPEST_KEY = 100

_DEEP_KEY = re.compile(rf"""(?:\. *+["']?[\w-]++["']? *+){{{DEEPEST_KEY}}}""")
"""`tomllib` needs memory that grows with the square of a key's parts."""
_PLACE = re.compile(r"line (\d+), column (\d+)")
_ADVICE = 'Put text in straight "quotes", close each bracket, and give each key once.'


def parse_toml(text: str, origin: object, advice: str = _ADVICE) -> dict[str, Any]:
    if deep := _DEEP_KEY.search(text):
        line = text.count("\n", 0, deep.start()) + 1
        raise InputError(f"{origin}, line {line}: a key is over the limit of {DEEPEST_KEY} parts.")
    try:
        return tomllib.loads(text)
    except RecursionError as error:
        raise InputError(f"{origin}: its brackets are nested too deep. Use fewer.") from error
    except ValueError as error:
        cause, _, place = str(error).removesuffix(")").partition(" (at ")
        where = ", ".join(filter(None, [str(origin), place]))
        advice = _odd_character(text, place) or advice
        raise InputError(f"{where}: this is not TOML: {cause}. {advice}") from error


def _odd_character(text: str, place: str) -> str:
    """Text from a web page or a word processor has spaces and quotes that only look right."""
    if not (match := _PLACE.fullmatch(place)):
        return ""
    line, column = (int(number) - 1 for number in match.groups())
    if (character := text.split("\n")[line][column : column + 1]).isascii():
        return ""
    name = unicodedata.name(character, "unknown").lower()
    return f'The character there ({name}) may stand only in straight "quotes". Type it again.'
