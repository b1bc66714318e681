"""The one meaning of `avoid`, in every world.

A pattern matches any part of a name. Case, spaces and punctuation are ignored, `*` stands for
anything, and `|` separates choices.
"""

import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator

from playprobe.core.options import Texts


def simplified(text: str) -> str:
    """In lower case, and cut down to letters and digits."""
    return re.sub(r"[\W_]", "", text.lower())


def avoid_expression(pattern: str) -> str:
    """A regular expression to search `simplified` text with, in Python, JavaScript or PCRE."""
    choices = (
        ".*".join(filter(None, map(simplified, choice.split("*")))) for choice in pattern.split("|")
    )
    return "|".join(filter(None, choices))


def is_avoided(patterns: Iterable[str], *names: str) -> bool:
    """Whether a pattern matches one of a thing's names, such as its id or its label."""
    return any(re.search(avoid_expression(p), simplified(name)) for p in patterns for name in names)


def _have_words(patterns: tuple[str, ...]) -> tuple[str, ...]:
    for pattern in patterns:
        if not avoid_expression(pattern):
            raise ValueError(f"'{pattern}' has no letter or digit to match")
    return patterns


Patterns = Annotated[Texts, AfterValidator(_have_words)]
"""The type of the option."""
