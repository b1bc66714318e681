"""The signals, steps and situations of a rule file, each translated once and on demand."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from playprobe.core.errors import suggest
from playprobe.expressions import Expression, ExpressionError, Name, parse
from playprobe.oracle.language import functions
from playprobe.oracle.language.formulas import FALSE, TRUE, Fixed, Formula, Phase
from playprobe.oracle.language.lowering import Lowering
from playprobe.oracle.language.python_functions import PythonFunctions
from playprobe.oracle.language.schema import Key, Lines, RuleFile, SignalTable
from playprobe.oracle.language.terms import (
    Call,
    Debounced,
    Field,
    Frame,
    Fresh,
    Literal,
    Named,
    Preset,
    Source,
    Term,
    Timing,
    Undeclared,
    call,
)
from playprobe.oracle.language.values import AXES, Values
from playprobe.oracle.observing.fields import parse_path

DEEPEST = 150
"""Of a formula with all its names written out."""
LONGEST_CHAIN = 30
"""Of definitions that use one another."""
ROS_LOGS = "/rosout", "/rosout_agg", "/parameter_events"
"""ROS's own topics that speak when something happens, in bursts that may look like a pace."""


class Definitions:
    def __init__(self, file: RuleFile, lines: Lines, code: Path | None) -> None:
        self._file = file
        self._lines = lines
        self._python = PythonFunctions(code)
        self._signals: dict[str, Term] = {}
        self._phases: dict[str, Formula] = {}
        self._undeclared: dict[tuple[str, ...], Term] = {}
        self._reading: list[tuple[Key, str]] = []
        self.values = Values(self._lookup, self._is_list, file.clock)
        self._reads_topics = any(
            table.frame or table.event or ":" in (table.source or "")
            for table in file.signals.values()
        )
        for group, others in (
            ("steps", "situations"),
            ("steps", "signals"),
            ("situations", "signals"),
        ):
            for name in sorted(getattr(file, group).keys() & getattr(file, others).keys()):
                message = f"'{name}' also stands under [{others}]. Rename one of the two."
                raise lines.error((group, name), message)

    @contextmanager
    def reading(self, key: Key, text: str) -> Iterator[Expression]:
        """Parse the value of a key, and give its line to every error in the block."""
        keys = [each for each, _ in self._reading]
        if key in keys:
            circle = " -> ".join(str(each[1]) for each in [*keys[keys.index(key) :], key])
            raise self._lines.error(key, f"It is defined by itself: {circle}. Break the circle.")
        if len(keys) > LONGEST_CHAIN:
            message = f"More than the limit of {LONGEST_CHAIN} definitions build on one another."
            raise self._lines.error(key, message)
        self._reading.append((key, text))
        try:
            yield parse(text)
        except ExpressionError as error:
            raise self._lines.error(key, str(error), text[: error.at + 1]) from error
        except RecursionError as error:
            raise self._too_deep(key) from error
        finally:
            self._reading.pop()

    def lowering(self, variables: tuple[str, ...] = (), scope: tuple[str, ...] = ()) -> Lowering:
        return Lowering(replace(self.values, variables=variables), self.phase, scope)

    def check_depth(self, key: Key, formula: Formula) -> None:
        if max([formula.height, *(atom.term.height for atom in formula.atoms)]) > DEEPEST:
            raise self._too_deep(key)

    def _too_deep(self, key: Key) -> Exception:
        message = f"With its names written out, it is nested deeper than the limit of {DEEPEST}."
        return self._lines.error(key, message)

    def phase(self, name: str) -> Formula | None:
        group = "steps" if name in self._file.steps else "situations"
        table = (self._file.steps if group == "steps" else self._file.situations).get(name)
        if table is None or name in self._phases:
            return self._phases.get(name)
        parts: dict[str, Formula] = {}
        for part, text in (("start", table.start), ("while", table.hold), ("end", table.end)):
            if text is not None:
                with self.reading((group, name, part), text) as tree:
                    parts[part] = self.lowering().formula(tree)
                    self.check_depth((group, name, part), parts[part])
        if not parts:
            message = f"'{name}' has no constraint. Give it while, start or end."
            raise self._lines.error((group, name), message)
        self._phases[name] = parts.get("while", Fixed(TRUE))
        if parts.keys() != {"while"}:
            start, end = parts.get("start"), parts.get("end", Fixed(FALSE))
            self._phases[name] = Phase(start or Fixed(TRUE), self._phases[name], end)
        return self._phases[name]

    def signal(self, name: str) -> Term:
        if name not in self._signals:
            table = self._file.signals[name]
            term, source = self._origin(name, table), None
            if table.value is None and isinstance(term, Source):
                source = replace(term, stale_ns=0 if table.event else self._stale(table))
                term = Timing(source, "event", 0) if table.event else source
            elif table.stale:
                term = Fresh(term, table.stale)
            for op, number, neutral in (("*", table.scale, 1), ("+", table.offset, 0)):
                if number != neutral:
                    term = call(functions.ARITHMETIC[op].call, term, Literal(number))
            if table.initial is not None:
                term = Preset(term, table.initial)
            if table.debounce:
                term = Debounced(term, table.debounce)
            self._signals[name] = term if isinstance(term, Literal) else Named(term, name, source)
        return self._signals[name]

    def _stale(self, table: SignalTable) -> int | None:
        """An initial value says that the topic speaks only when something happens."""
        is_log = (table.source or "").partition(":")[0].strip() in ROS_LOGS
        on_change = is_log or table.initial is not None
        limits = table.stale, self._file.stale, 0 if on_change else None
        return next((limit for limit in limits if limit is not None), None)

    def _origin(self, name: str, table: SignalTable) -> Term:
        key = ("signals", name)
        line = self._lines.of(key)
        given = (table.source, table.column, table.event, table.frame, table.value, table.python)
        if sum(each is not None for each in given) != 1:
            message = f"'{name}' needs exactly one of from, column, event, frame, value and python."
            raise self._lines.error(key, message)
        if bool(table.frame) != bool(table.relative_to) or bool(table.python) != bool(table.of):
            message = 'frame goes with relative_to = "FRAME", and python with of = ["SIGNAL"].'
            raise self._lines.error(key, message)
        if table.orientation and not table.frame:
            raise self._lines.error(key, 'orientation goes with frame = "FRAME".')
        if table.frame and table.relative_to:
            frames = table.frame.lstrip("/"), table.relative_to.lstrip("/")
            return Frame(name, line, *frames, table.orientation)
        if table.event:
            return Field(name, line, table.event.strip(), "")
        if table.value is not None:
            return self._value((*key, "value"), table.value)
        if table.python is not None:
            function = self._python.load(table.python, f"{self._lines.origin}, line {line}")
            args = tuple(self._value((*key, "of"), text) for text in table.of)
            return Call(function, args, foreign=True)
        topic, colon, path = (table.source or "").partition(":")
        if not colon:
            return Field(name, line, "", (table.column or topic).strip())
        if parse_path(path.strip()) is None:
            message = f"'{path}' is not a path such as pose.position.x, ranges[0] or position[up]."
            raise self._lines.error(key, message)
        return Field(name, line, topic.strip(), path.strip())

    def _value(self, key: Key, text: str) -> Term:
        with self.reading(key, text) as tree:
            term = self.values.value(tree)
            if term.height > DEEPEST:
                raise self._too_deep(key)
            return term

    def _is_list(self, name: str) -> bool:
        """A signal that is worked out from entities may share its name with their kind."""
        if name not in self._file.signals:
            return False
        if self._file.signals[name].value is None:
            return True
        term = self.signal(name)
        return not (term.kinds or any(isinstance(each, Undeclared) for each in term.sources))

    def _lookup(self, name: Name) -> Term:
        file, label = self._file, ".".join(name.parts)
        first, *rest = name.parts
        if label in file.signals:
            return self.signal(label)
        if first in file.steps or first in file.situations:
            raise ExpressionError(
                f"'{first}' is a condition over time. Use {first}, {first}.start or {first}.end on "
                "its own, outside signals, calculations and inner quantifiers.",
                name.at,
            )
        if first in file.signals:
            if len(rest) > 1 or rest[0] not in AXES:
                message = (
                    f"A signal has only the parts x, y, z and w. Name '{label}' under [signals]."
                )
                raise ExpressionError(message, name.at)
            return call(functions.part_of, self.signal(first), Literal(AXES.index(rest[0])))
        if self._reads_topics and not rest:
            advice = suggest(label, [*file.signals, *file.steps, *file.situations])
            message = f"There is no signal '{label}'.{advice or ' Add it under [signals].'}"
            raise ExpressionError(message, name.at)
        if name.parts not in self._undeclared:
            key, text = self._reading[-1]
            line = self._lines.of(key, text[: name.at + 1])
            self._undeclared[name.parts] = Undeclared(label, line, name.parts, stale_ns=file.stale)
        return self._undeclared[name.parts]
