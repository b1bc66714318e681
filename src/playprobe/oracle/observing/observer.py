"""Builds the cells of terms, and fills them from events."""

import unicodedata
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from playprobe.core.errors import InputError
from playprobe.core.event import Topic
from playprobe.oracle.language import terms
from playprobe.oracle.language.functions import UNKNOWN
from playprobe.oracle.language.terms import Term
from playprobe.oracle.observing import derivatives, filters
from playprobe.oracle.observing.cells import LOST, Board, Cell
from playprobe.oracle.observing.entities import Entities
from playprobe.oracle.observing.fields import parse_path
from playprobe.oracle.observing.frames import FrameTree, Origin
from playprobe.oracle.observing.routes import Route
from playprobe.oracle.observing.silence import Cadence, Watchdog
from playprobe.oracle.observing.summaries import Summarised
from playprobe.oracle.observing.timing import timer
from playprobe.oracle.observing.tracks import Lookahead

MOST_CELLS = 200_000

Binding = Mapping[str, str]
"""The id of the entity that each variable stands for."""


class Observer:
    def __init__(
        self, start_ns: int, *, played: bool, tf_topic: str, lookahead: Lookahead | None = None
    ) -> None:
        self.board = Board()
        self.routes: dict[str, Route] = {}
        self.entities = Entities(self.board, start_ns)
        self.lookalikes: dict[tuple[str, str], None] = {}
        """Texts that were compared and differ, though a reader would take them for the same."""
        self.cadences: dict[terms.Source, Cadence] = {}
        self._played, self._lookahead = played, lookahead
        self._tf_topic = tf_topic
        self._frames = FrameTree()
        self._cells: dict[tuple[Any, ...], Cell] = {}
        if played:
            self._route(Topic.ENTITY).handlers.append(self.entities.on_entity)
            self._route(Topic.AGENT).handlers.append(self.entities.on_agent)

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
            for cell in [cell for _, cell in route.keys] + [cell for _, _, cell in route.paths]:
                cell.set(time, LOST)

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
            case terms.Rate():
                return self._derivative(term, binding)
            case terms.Filter():
                return self._filter(term, self.cell(term.of, binding))
        inputs: list[Cell] = []
        compute = self._compiled(term, binding, inputs, top=True)
        asks_known = isinstance(term, terms.Call) and term.eager
        eager = self._played and asks_known
        return filters.Computed(
            self.board, term.height, inputs, compute, eager=eager, asks_known=asks_known
        )

    def _compiled(
        self, term: Term, binding: Binding, inputs: list[Cell], *, top: bool = False
    ) -> Callable[[], Any]:
        """Nested calls become one function, so that only their result is kept."""
        match term:
            case terms.Literal(value):
                return lambda: value
            case terms.Call(_, args) if top or not term.eager:
                parts = [self._compiled(arg, binding, inputs) for arg in args]
                return _applied(self._function(term), parts)
        inputs.append(cell := self.cell(term, binding))
        return lambda: cell.values[-1] if cell.values else UNKNOWN

    def _function(self, call: terms.Call) -> Callable[..., Any]:
        if any(isinstance(arg, terms.Literal) and type(arg.value) is str for arg in call.args):
            return partial(self._noting_lookalikes, call.function)
        return call.function

    def _noting_lookalikes(self, function: Callable[..., Any], *values: Any) -> Any:
        match values:
            case str(left), str(right) if left != right and _folded(left) == _folded(right):
                self.lookalikes[left, right] = None
        return function(*values)

    def _source(self, term: terms.Source) -> Cell:
        match term:
            case terms.Frame():
                return self._frame(term)
            case terms.Undeclared(parts=(name, *rest)) if self._played:
                return self.entities.cell(name, tuple(rest))
            case terms.Field():
                topic, text = term.topic, term.path
            case _:
                topic, text = "", term.label
        route, cell, path = self._route(topic), Cell(self.board), parse_path(text) or ()
        if not topic or path == (text,):
            route.keys.append((text, cell))
        else:
            route.paths.append((text, path, cell))
        stale = 0 if self._played and term.stale_ns is None else term.stale_ns
        self.cadences[term] = Cadence(stale, table=not topic)
        Watchdog(self.board, cell, self.cadences[term])
        return cell

    def _frame(self, term: terms.Frame) -> Cell:
        for static, suffix in () if self._frames.origins else ((False, ""), (True, "_static")):
            receive = partial(self._frames.receive, static=static)
            self._route(self._tf_topic + suffix).handlers.append(receive)
        self.cadences[term] = Cadence(term.stale_ns)
        return Origin(self.board, self._frames, term, self.cadences[term])

    def _derivative(self, rate: terms.Rate, binding: Binding) -> Cell:
        of = self.cell(rate.of, binding)
        if self._played:
            # A played run says nothing about what stands still, so each step counts as a sample.
            inputs = of, self.entities.step
            return derivatives.Derivative(self.board, rate, inputs, (), lambda: None)
        topics = {s.topic for s in rate.sources if isinstance(s, terms.Field) and s.topic}
        routes = [self._route(topic) for topic in topics]
        for route in routes:
            route.keep_stamps()
        if len(rate.leaves) > 1 or rate.spans_topics:
            leaves = {leaf: self._leaf(leaf, rate) for leaf in rate.leaves}
            fields = not rate.spans_topics and all(isinstance(t, terms.Source) for t in leaves)
            together = [self.cell(leaf, {}) for leaf in leaves] if fields else []
            return derivatives.Interpolated(self.board, rate, of, routes, leaves, together)
        stamp = self._stamp(rate.leaves[0] if rate.leaves else rate.of)
        return derivatives.Derivative(self.board, rate, (of,), routes, stamp)

    def _leaf(self, term: Term, rate: terms.Rate) -> derivatives.Leaf:
        cell, ahead = self.cell(term, {}), self._lookahead if rate.spans_topics else None
        if ahead and isinstance(cell, Origin):
            return derivatives.Linked(cell, ahead)
        if ahead and term in ahead.fields:
            return derivatives.Sampled(ahead.fields[term])
        return derivatives.Followed(cell, self._stamp(term), rate.over_ns)

    def _stamp(self, term: Term) -> derivatives.Stamp:
        if isinstance(term, terms.Field) and term.topic:
            route = self._route(term.topic)
            return lambda: route.stamp
        if isinstance(cell := self.cell(term, {}), derivatives.Derivative):
            return lambda: cell.stamp
        return lambda: None

    def _filter(self, term: terms.Filter, of: Cell) -> Cell:
        board, rank = self.board, term.height
        match term:
            case terms.Fresh(limit_ns=limit) if not self._held_until_changed(term):
                return filters.Expiring(board, rank, of, limit)
            case terms.Summary():
                return Summarised(board, term, of)
            case terms.Timing():
                route = self._route(term.of.topic) if isinstance(term.of, terms.Field) else Route()
                return timer(board, term, of, route, self.now)
            case terms.Debounced(span_ns=span):
                return filters.Debouncing(board, rank, of, span)
            case terms.Preset(initial=initial):
                sources = [self.cell(source, {}) for source in term.sources]
                return filters.Initialised(board, rank, of, initial, sources)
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
