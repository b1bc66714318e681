"""Builds the cells of terms, and fills them from events."""

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from playprobe.core.errors import InputError
from playprobe.core.event import Topic
from playprobe.oracle.language import terms
from playprobe.oracle.language.functions import UNKNOWN
from playprobe.oracle.language.terms import Term
from playprobe.oracle.observing import filters
from playprobe.oracle.observing.cells import Board, Cell
from playprobe.oracle.observing.entities import Entities
from playprobe.oracle.observing.fields import MISSING, dig, parse_path, plain, read_field
from playprobe.oracle.observing.frames import FrameTree, Origin

MOST_CELLS = 200_000

Binding = Mapping[str, str]
"""The id of the entity that each variable stands for."""


@dataclass(slots=True)
class Route:
    """What is read from one topic."""

    keys: list[tuple[str, Cell]] = field(default_factory=list)
    """Fields that are most likely a key of the message."""
    paths: list[tuple[str, Cell]] = field(default_factory=list)
    handler: Callable[[int, Any], None] | None = None
    last_ns: int | None = None

    def receive(self, time: int, data: Any) -> None:
        for key, cell in self.keys:
            try:
                value = data[key]
            except (LookupError, TypeError):
                value = read_field(data, key)
            if type(value) is float and cell.low <= value <= cell.high:
                # `Cell.set` for most samples. The call would cost a fifth of the whole time.
                cell.times.append(time)
                cell.values.append(value)
            elif (value := plain(value)) is not MISSING:
                cell.set(time, value)
        if self.paths or self.handler:
            self._receive_rest(time, data)

    def _receive_rest(self, time: int, data: Any) -> None:
        for text, cell in self.paths:
            value = plain(dig(data, parse_path(text) or ()))
            if value is not MISSING or (value := read_field(data, text)) is not MISSING:
                cell.set(time, value)
        if self.handler is not None:
            self.handler(time, data)


class Observer:
    def __init__(self, start_ns: int, *, played: bool, tf_topic: str) -> None:
        self.board = Board()
        self.routes: dict[str, Route] = {}
        self.entities = Entities(self.board, start_ns)
        self.lookalikes: dict[tuple[str, str], None] = {}
        """Texts that were compared and differ, though a reader would take them for the same."""
        self._played = played
        self._tf_topic = tf_topic
        self._frames = FrameTree()
        self._cells: dict[tuple[Any, ...], Cell] = {}
        if played:
            self._route(Topic.ENTITY).handler = self.entities.on_entity
            self._route(Topic.AGENT).handler = self.entities.on_agent

    @property
    def now(self) -> int:
        """Where what is being built starts: only the coming of an entity builds anything late."""
        return self.entities.now

    def cell(self, term: Term, binding: Binding) -> Cell:
        key = (term, *(binding[variable] for variable in sorted(term.free)))
        if (cell := self._cells.get(key)) is None:
            if len(self._cells) > MOST_CELLS:
                raise InputError(
                    f"The rules need more than the limit of {MOST_CELLS} signals for the entities "
                    "of this world. Nest fewer quantifiers, or use narrower kinds."
                )
            cell = self._cells[key] = self._build(term, binding)
        return cell

    def prepare(self, term: Term) -> None:
        """Build what does not depend on entities, so that it has a past when they come."""
        if not term.free and not isinstance(term, terms.Literal):
            self.cell(term, {})
        if term.free or isinstance(term, terms.Over):
            for each in term.inputs:
                self.prepare(each)

    def lose_all(self, time: int) -> None:
        self._frames.lose()
        for route in self.routes.values():
            for _, cell in (*route.keys, *route.paths):
                cell.set(time, UNKNOWN)

    def _route(self, topic: str) -> Route:
        return self.routes.setdefault(str(topic), Route())

    def _build(self, term: Term, binding: Binding) -> Cell:
        match term:
            case terms.Bound(variable, path):
                return self.entities.cell(binding[variable], path)
            case terms.Source():
                return self._source(term)
            case terms.Over():
                return self._quantifier(term, binding)
            case terms.Filter():
                return self._filter(term, self.cell(term.of, binding))
        inputs: list[Cell] = []
        compute = self._compiled(term, binding, inputs, top=True)
        eager = self._played and isinstance(term, terms.Call) and term.eager
        return filters.Computed(self.board, term.height, inputs, compute, eager)

    def _compiled(
        self, term: Term, binding: Binding, inputs: list[Cell], *, top: bool = False
    ) -> Callable[[], Any]:
        """Nested calls become one function, so that only their result is kept."""
        match term:
            case terms.Literal(value):
                return lambda: value
            case terms.Call(function, args) if top or not term.eager:
                if any(isinstance(a, terms.Literal) and type(a.value) is str for a in args):
                    function = partial(self._noting_lookalikes, function)
                return _applied(function, [self._compiled(arg, binding, inputs) for arg in args])
        inputs.append(cell := self.cell(term, binding))
        return lambda: cell.values[-1] if cell.values else UNKNOWN

    def _noting_lookalikes(self, function: Callable[..., Any], *values: Any) -> Any:
        match values:
            case str(left), str(right) if left != right and _folded(left) == _folded(right):
                self.lookalikes[left, right] = None
        return function(*values)

    def _source(self, term: terms.Source) -> Cell:
        match term:
            case terms.Frame():
                for static, suffix in ((False, ""), (True, "_static")):
                    receive = partial(self._frames.receive, static=static)
                    self._route(self._tf_topic + suffix).handler = receive
                return Origin(self.board, self._frames, term.frame, term.base)
            case terms.Undeclared(parts=(name, *path)) if self._played:
                return self.entities.cell(name, tuple(path))
            case terms.Field():
                topic, text = term.topic, term.path
            case _:
                topic, text = "", term.label
        route, cell = self._route(topic), Cell(self.board)
        is_key = not topic or parse_path(text) == (text,)
        (route.keys if is_key else route.paths).append((text, cell))
        return cell

    def _filter(self, term: terms.Filter, of: Cell) -> Cell:
        board, rank = self.board, term.height
        match term:
            case terms.Rate(over_ns=over):
                return filters.Derivative(board, rank, of, self.entities.step, over)
            case terms.Fresh(limit_ns=limit) if not self._held_until_changed(term):
                return filters.Expiring(board, rank, of, limit)
            case terms.Debounced(span_ns=span):
                return filters.Debouncing(board, rank, of, span)
            case terms.Preset(initial=initial):
                return filters.Initialised(board, rank, of, initial)
        return of

    def _held_until_changed(self, term: Term) -> bool:
        """A played run sends only changes, so its values do not go stale."""
        return self._played and all(isinstance(each, terms.Undeclared) for each in term.sources)

    def _quantifier(self, term: terms.Over, binding: Binding) -> Cell:
        quantifier = filters.Quantifier(self.board, term.height, term.every)

        def admit(name: str) -> None:
            lead = self.cell(term.of, {**binding, term.variable: name})
            quantifier.admit(self.entities.cell(name, ("id",)), lead)

        self.entities.each(term.kind, admit)
        return quantifier


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip(" .\0")


def _applied(function: Callable[..., Any], parts: list[Callable[[], Any]]) -> Callable[[], Any]:
    """A list of arguments costs more than most functions do."""
    match parts:
        case [only]:
            return lambda: function(only())
        case [left, right]:
            return lambda: function(left(), right())
    return lambda: function(*[part() for part in parts])
