"""From text to a tree."""

import math
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from playprobe.core.errors import suggest
from playprobe.expressions.syntax import (
    Apply,
    Constant,
    Expression,
    ExpressionError,
    Filtered,
    Name,
    Quantified,
    Span,
)

LONGEST_TEXT = 20_000
DEEPEST = 60
LONGEST_SPAN_HOURS = 10_000

_UNITS = {"ns": 1, "us": 10**3, "µs": 10**3, "ms": 10**6, "s": 10**9, "min": 60 * 10**9}
_UNITS["h"] = 60 * _UNITS["min"]
_SPAN = re.compile(r"([0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(e[+-]?[0-9]{1,3})? ?(\D+)")
_SPELLINGS = {"=": "==", "≤": "<=", "≥": ">=", "≠": "!=", "**": "^"}
_SPELLINGS |= {"u": "until", "w": "weak_until", "r": "release"}
_LETTERS = {"G": "always", "F": "eventually", "X": "next"}
_OPERATORS = {
    "iff": "iff",
    "implies": "implies",
    "disjunction": "or",
    "conjunction": "and",
    "negation": "not",
    "minus": "negative",
}
_HINTS = (
    (
        r"(always|eventually|historically|once|until|since)(\s*\[[^]]*|\s*\(\d\w*|\s+within)\0",
        "Write a window with two bounds and their units, as in eventually[0s, 3s].",
    ),
    (r"\b[GFX](\0\[|\[[^]]*]\0)", "Write always or eventually."),
    (r"[(,]\0\[|,\s*\([-\d.]+\0,", "Write a point as vector(x, y, z)."),
    (r"\d\0,\d", "Write numbers with a decimal point."),
    (r"\w\0\[|\0[/:]", "Give a topic's field a name under [signals]."),
    (r"\0[&|]\s*\d", "Test bits with bit(flags, 3) or bitand(flags, 0x0C)."),
    (r"\b\d+\0([^\W\d_]{1,3}\b|°)", "Only times have units. Convert a signal with scale."),
    (r"\0[&|~]|\bif\0", "Join conditions with and, or, not and ->."),
    ("", "Check the operators; a name with odd characters goes in `backticks`."),
)
"""What to say, by the text around the place of an error, which NUL marks."""


def parse(text: str) -> Expression:
    if len(text) > LONGEST_TEXT:
        raise ExpressionError(f"It is longer than the limit of {LONGEST_TEXT} characters.")
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        raise _explained(error, text) from error
    return _Builder(text).build(tree, 0)


def parse_span(text: str, at: int = 0) -> int:
    """Nanoseconds, exactly, from text such as `0.1s`."""
    if (match := _SPAN.fullmatch(text.strip().lower())) and match[3] in _UNITS:
        ns = round(Fraction(match[1] + (match[2] or "")) * _UNITS[match[3]])
        if ns > LONGEST_SPAN_HOURS * _UNITS["h"]:
            raise ExpressionError(f"'{text}' is over the limit of {LONGEST_SPAN_HOURS} h.", at)
        return ns
    if text.strip() in ("0", "0.0"):
        return 0
    raise ExpressionError(
        f"'{text}' is not a length of time. Write a number and one of the units ns, us, ms, s, "
        "min and h, as in 3s.",
        at,
    )


@cache
def _parser() -> Lark:
    return Lark.open("grammar.lark", rel_to=__file__, parser="lalr", propagate_positions=True)


def _explained(error: UnexpectedInput, text: str) -> ExpressionError:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        missing = "A ')' is missing." if text.count("(") > text.count(")") else "Complete it."
        return ExpressionError(f"The expression ends too early. {missing}", len(text.rstrip()))
    at = error.pos_in_stream or 0
    word = re.split(r"(?<=\w)\b|(?<=\W)", text[at:], maxsplit=1)[0]
    keywords = [
        each.pattern.value for each in _parser().terminals if each.pattern.value.isidentifier()
    ]
    misspelt = re.split(r"\W", text[:at].rstrip())[-1] if word == "[" else word
    advice = (
        "" if misspelt.lower() in keywords or misspelt in _LETTERS else suggest(misspelt, keywords)
    )
    marked = f"{text[max(at - 80, 0) : at].rstrip()}\0{text[at:]}"
    advice = advice or next(f" {hint}" for sign, hint in _HINTS if re.search(sign, marked, re.I))
    place = f"after '{text[:at].strip()[-30:]}'" if text[:at].strip() else "at the start"
    return ExpressionError(f"'{word}' is not expected {place}.{advice}", at)


class _Builder:
    def __init__(self, text: str) -> None:
        self._text = text

    def build(self, tree: Tree[Token], depth: int) -> Expression:
        at = tree.meta.start_pos
        if depth > DEEPEST:
            message = f"It is nested deeper than the limit of {DEEPEST}. Give its parts names."
            raise ExpressionError(message, at)
        place: dict[str, Any] = {"text": self._text[at : tree.meta.end_pos], "at": at}
        items: Sequence[Any] = tree.children

        def built(*children: Tree[Token]) -> tuple[Expression, ...]:
            return tuple(self.build(child, depth + 1) for child in children)

        match tree.data:
            case rule if rule in _OPERATORS:
                return Apply(_OPERATORS[rule], built(*items), **place)
            case "binary" | "relation":
                return Apply(_word(items[1]), built(items[0], items[2]), **place)
            case "comparison":
                return _comparison(built(*items[::2]), [*map(_word, items[1::2])], place)
            case "chain":
                return Apply(_word(items[1]), built(items[0], items[3]), _window(items[2]), **place)
            case "temporal":
                return Apply(_word(items[0]), built(items[2]), _window(items[1]), **place)
            case "letter":
                return Apply(_LETTERS[items[0]], built(items[1]), **place)
            case "every" | "some":
                over, body = built(*items[1:])
                return Quantified(tree.data == "every", str(items[0]), over, body, **place)
        return _operand(tree.data, items, place, built)


def _operand(
    rule: str,
    items: Sequence[Any],
    place: dict[str, Any],
    built: Callable[..., tuple[Expression, ...]],
) -> Expression:
    match rule:
        case "call":
            return Apply(items[0].lower(), built(*items[1:]), **place)
        case "group":
            return built(*items)[0]
        case "item":
            path = ".".join(token.strip("`") for token in items[1:])
            return Apply("[]", (*built(items[0]), Constant(path)), **place)
        case "filter":
            element, over = built(items[0], items[2])
            (condition,) = built(items[3]) if items[3] else (Constant(True),)
            return Filtered(element, str(items[1]), over, condition, **place)
    return _leaf(rule, items, place)


def _leaf(rule: str, tokens: Sequence[Token], place: dict[str, Any]) -> Expression:
    match rule:
        case "number":
            return Constant(float(tokens[0]), **place)
        case "bits":
            return Constant(float(int(tokens[0], 0)), **place)
        case "span":
            return Span(parse_span(tokens[0], place["at"]), **place)
        case "text":
            return Constant(tokens[0][1:-1], **place)
        case "name" if tokens == ["inf"]:
            return Constant(math.inf, **place)
        case "name":
            return Name(tuple(token.strip("`") for token in tokens), **place)
    return Constant(rule == "true", **place)


def _word(tree: Any) -> str:
    word: str = tree.children[0].lower()
    return _SPELLINGS.get(word, word)


def _comparison(sides: Sequence[Expression], words: list[str], place: dict[str, Any]) -> Apply:
    """`0 < x < 1` is `0 < x and x < 1`."""
    if any(isinstance(node, Apply) and node.op == "and" for s in sides[1:-1] for node in s.walk()):
        raise ExpressionError("The middle of a comparison must be a number.", place["at"])
    pairs = [Apply(word, (sides[i], sides[i + 1]), **place) for i, word in enumerate(words)]
    return pairs[0] if len(pairs) == 1 else Apply("and", tuple(pairs), **place)


def _window(tree: Any) -> tuple[int, int | None]:
    if tree is None:
        return 0, None
    first, last = tree.children
    low = parse_span(first, first.start_pos)
    high = None if last.lower() == "inf" else parse_span(last, last.start_pos)
    if high is not None and high < low:
        message = f"The window [{first}, {last}] ends before it starts. Swap its bounds."
        raise ExpressionError(message, first.start_pos)
    return low, high
