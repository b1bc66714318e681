"""The keys of a rule file, and the lines on which they stand."""

import re
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from playprobe.core.errors import InputError, suggest
from playprobe.core.options import Options
from playprobe.core.toml import parse_toml
from playprobe.expressions import ExpressionError, parse_span

FORMAT = 1

Key = tuple[str | int, ...]
Unfinished = Literal["inconclusive", "fail", "ignore"]


def _span(text: object) -> int:
    try:
        return parse_span(str(text))
    except ExpressionError as error:
        raise ValueError(str(error)) from error


def _signal(entry: object) -> object:
    if isinstance(entry, int | float):
        return {"value": entry}
    return {"from": entry} if isinstance(entry, str) else entry


Nanoseconds = Annotated[int, BeforeValidator(_span)]
Written = Annotated[str, BeforeValidator(lambda v: str(v) if isinstance(v, int | float) else v)]
"""An expression. A number, `true` and `false` need no quotes."""


class SignalTable(Options):
    source: str | None = Field(None, alias="from")
    column: str | None = None
    event: str | None = None
    frame: str | None = None
    value: Written | None = None
    python: str | None = None
    relative_to: str | None = None
    orientation: bool = False
    of: list[str] = Field([])
    scale: float = 1.0
    offset: float = 0.0
    stale: Nanoseconds | None = None
    debounce: Nanoseconds = 0
    initial: bool | float | str | None = None


class PhaseTable(Options):
    start: Written | None = None
    hold: Written | None = Field(None, alias="while")
    end: Written | None = None


class RuleTable(Options):
    name: str = Field(min_length=1)
    require: Written
    situation: str | None = None
    step: str | None = None
    weight: float = Field(1.0, ge=0, le=1e9)
    penalty: float = Field(1.0, ge=0)
    principle: str | None = None
    required: bool | None = None
    unfinished: Unfinished | None = None
    merge: bool | None = None


class UseTable(Options):
    """Its other keys are the pack's parameters."""

    model_config = ConfigDict(extra="allow")

    pack: str
    name: str | None = None
    situation: str | None = None


class RuleFile(Options):
    format: int = FORMAT
    clock: str = "receive"
    lateness: Nanoseconds = 100_000_000
    lead_in: Nanoseconds | None = None
    stale: Nanoseconds | None = None
    required: bool = False
    unfinished: Unfinished | None = None
    merge: bool = False
    tf_topic: str = "/tf"
    parameters: dict[str, Written] = Field({})
    use: list[UseTable] = Field([])
    signals: dict[str, Annotated[SignalTable, BeforeValidator(_signal)]] = Field({})
    situations: dict[str, PhaseTable] = Field({})
    steps: dict[str, PhaseTable] = Field({})
    rules: list[RuleTable] = Field([])


_TABLES = {
    "signals": SignalTable,
    "situations": PhaseTable,
    "steps": PhaseTable,
    "rules": RuleTable,
}
_WORD = re.compile(r"""[\w-]+|"[^"]*"|'[^']*'""")
_DOTTED = rf"(?:{_WORD.pattern})(?:\s*\.\s*(?:{_WORD.pattern}))*"
_HEADER = re.compile(rf"\s*(\[\[?)\s*({_DOTTED})\s*\]")
_ASSIGNMENT = re.compile(rf"\s*({_DOTTED})\s*=")


class Lines:
    """Finds the line of a key, which `tomllib` does not keep."""

    def __init__(self, text: str, origin: str) -> None:
        self.origin = origin
        self._lines: dict[Key, int] = {}
        self._opens_below: set[Key] = set()
        table: Key = ()
        counts: dict[Key, int] = {}
        in_text = False
        for number, line in enumerate(text.split("\n"), 1):
            key: Key = ()
            if not in_text and (header := _HEADER.match(line)):
                key = table = _words(header[2])
                if header[1] == "[[":
                    counts[key] = counts.get(key, -1) + 1
                    key = table = (*key, counts[key])
            elif not in_text and (assignment := _ASSIGNMENT.match(line)):
                key = (*table, *_words(assignment[1]))
                if line.rstrip().endswith(('= """', "= '''")):
                    self._opens_below.add(key)
            for length in range(1, len(key) + 1):
                self._lines.setdefault(key[:length], number)
            if key or in_text:
                in_text ^= (line.count('"""') + line.count("'''")) % 2 == 1

    def of(self, key: Key, before: str = "") -> int:
        """`before` is the part of the key's value that comes before the place in question."""
        below = before.count("\n") + (key in self._opens_below) if before else 0
        while key and key not in self._lines:
            key = key[:-1]
        return self._lines.get(key, 1) + below

    def alias(self, key: Key, like: Key) -> None:
        """Give a key that is not written in the file the line of one that is."""
        self._lines[key] = self.of(like)

    def error(self, key: Key, message: str, before: str = "") -> InputError:
        return InputError(f"{self.origin}, line {self.of(key, before)}: {message}")


def read_tables(text: str, origin: str) -> tuple[RuleFile, Lines]:
    advice = 'Put text in straight "quotes", give each key once, and start a rule with [[rules]].'
    data, lines = parse_toml(text, origin, advice), Lines(text, origin)
    if data.get("format", FORMAT) != FORMAT:
        message = f"This Playprobe reads format = {FORMAT}. Upgrade it to read a later one."
        raise lines.error(("format",), message)
    try:
        return RuleFile.model_validate(data), lines
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the cause.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise lines.error(first["loc"], _explained(first)) from error


def _explained(problem: Any) -> str:
    key: Key = problem["loc"][:3]
    name = str(key[-1])
    match problem["type"]:
        case "extra_forbidden":
            known = _keys(_TABLES.get(str(key[0]), RuleFile) if len(key) > 1 else RuleFile)
            if name in _keys(RuleFile) and len(key) > 1:
                return f"'{name}' belongs at the top of the file, above every [table]."
            advice = f"{suggest(name, known)} The keys are {', '.join(known)}."
            return f"There is no key '{name}' here.{advice}"
        case "missing":
            table = "rule" if key[0] == "rules" else f"[[{key[0]}]]"
            return f"This {table} has no '{name}'. Add {name} = \"...\"."
        case "value_error":
            return f"{name}: {problem['ctx']['error']}"
        case "list_type" if key in (("rules",), ("use",)):
            return f"Start each one with [[{name}]], in double brackets."
        case "model_type" | "dict_type" if key[0] == "signals":
            return f'Write {name} as "topic:field", or as a table such as {{ value = "1" }}.'
        case "model_type" | "dict_type" if key[0] in ("situations", "steps"):
            return f"Write it as a table [{key[0]}.NAME] with the keys while, start and end."
        case "literal_error":
            return (
                f"{name}: {problem['msg']}.{suggest(str(problem['input']), get_args(Unfinished))}"
            )
    return f"{name}: {problem['msg']}."


def _keys(table: Any) -> list[str]:
    return [field.alias or name for name, field in table.model_fields.items()]


def _words(dotted: str) -> Key:
    return tuple(word.strip("\"'") for word in _WORD.findall(dotted))
