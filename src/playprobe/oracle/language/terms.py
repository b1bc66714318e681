"""Terms: how each value of the observation level is obtained. They are compared by identity."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from playprobe.core.entity import Value


@dataclass(frozen=True, eq=False)
class Term:
    @property
    def inputs(self) -> tuple["Term", ...]:
        return ()

    @cached_property
    def height(self) -> int:
        return 1 + max((term.height for term in self.inputs), default=0)

    @cached_property
    def free(self) -> frozenset[str]:
        """The variables that stand for entities in it."""
        return frozenset().union(*(term.free for term in self.inputs))

    @cached_property
    def kinds(self) -> frozenset[str]:
        """Those that the quantifiers in it range over."""
        own = [self.kind] if isinstance(self, Over) else []
        return frozenset(own).union(*(term.kinds for term in self.inputs))

    @cached_property
    def sources(self) -> tuple["Source", ...]:
        return tuple({source: None for term in self.inputs for source in term.sources})

    @cached_property
    def computed(self) -> bool:
        """Whether its values went through any arithmetic."""
        return isinstance(self, Call | Rate | Summary) or any(t.computed for t in self.inputs)

    @cached_property
    def interpolated(self) -> frozenset["Rate"]:
        """The derivatives in it whose sources do not come together."""
        own = [self] if isinstance(self, Rate) and self.spans_topics else []
        return frozenset(own).union(*(term.interpolated for term in self.inputs))

    @cached_property
    def presets(self) -> frozenset["Source"]:
        """The sources that an initial value stands in for."""
        own = self.sources if isinstance(self, Preset) else ()
        return frozenset(own).union(*(term.presets for term in self.inputs))

    @cached_property
    def awaited(self) -> frozenset["Source"]:
        """The sources that must be heard of. To some terms, silence is a value."""
        if isinstance(self, Source):
            return frozenset([self])
        if isinstance(self, Preset) or (isinstance(self, Timing) and self.op != "arrival"):
            return frozenset()
        return frozenset().union(*(term.awaited for term in self.inputs))


@dataclass(frozen=True, eq=False)
class Literal(Term):
    value: Any


@dataclass(frozen=True, eq=False)
class Source(Term):
    """A term that events give."""

    label: str
    line: int
    stale_ns: int | None = field(default=None, kw_only=True)
    """How long it may be silent. 0 is for ever, and None for as long as its own pace suggests."""

    @cached_property
    def sources(self) -> tuple["Source", ...]:
        return (self,)


@dataclass(frozen=True, eq=False)
class Field(Source):
    """A part of a topic's messages. A column is a field of the empty topic."""

    topic: str
    path: str


@dataclass(frozen=True, eq=False)
class Frame(Source):
    """The origin of one tf frame in the coordinates of another, or its orientation there."""

    frame: str
    base: str
    orientation: bool = False


@dataclass(frozen=True, eq=False)
class Undeclared(Source):
    """A column in a table, and an entity or its property in a played run."""

    parts: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Variable(Term):
    variable: str
    path: tuple[str, ...]

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset([self.variable])


class Bound(_Variable):
    """A property of the entity that a quantifier's variable stands for."""


class Item(_Variable):
    """A part of the item of a list that a variable stands for. Only `lists` ever reads one."""


@dataclass(frozen=True, eq=False)
class Call(Term):
    function: Callable[..., Any]
    args: tuple[Term, ...]
    eager: bool = field(default=False, kw_only=True)
    """Whether it has a value before the entities that it reads have come."""
    foreign: bool = field(default=False, kw_only=True)
    """Whether it is the user's own, which may count on being called for each sample."""

    @property
    def inputs(self) -> tuple[Term, ...]:
        return self.args


@dataclass(frozen=True, eq=False)
class Filter(Term):
    """A term that depends on the past of another."""

    of: Term

    @property
    def inputs(self) -> tuple[Term, ...]:
        return (self.of,)


@dataclass(frozen=True, eq=False)
class Named(Filter):
    """A signal of the file. It is worked out once, however many terms use it."""

    name: str
    source: Source | None = None
    """Whose messages it is read from, unless it is worked out from other signals."""


@dataclass(frozen=True, eq=False)
class Rate(Filter):
    over_ns: int
    full_turn: float = 0.0
    """Of an angle, whose jump by that much is no change."""

    @cached_property
    def calculation(self) -> tuple[Term, ...]:
        """The terms that `of` is worked out from at one instant, and itself. Each follows its
        inputs."""
        found: dict[Term, None] = {}

        def visit(term: Term) -> None:
            if term not in found:
                for each in term.inputs if isinstance(term, Call | Named | Fresh) else ():
                    visit(each)
                found[term] = None

        visit(self.of)
        return tuple(found)

    @cached_property
    def leaves(self) -> tuple[Term, ...]:
        """Those of `calculation` that have samples of their own."""
        passive = Call | Named | Fresh | Literal
        return tuple(term for term in self.calculation if not isinstance(term, passive))

    @cached_property
    def spans_topics(self) -> bool:
        topics = {source.topic for source in self.sources if isinstance(source, Field)}
        framed = any(isinstance(source, Frame) for source in self.sources)
        if any(isinstance(leaf, Frame) for leaf in self.leaves):
            return True
        return len(self.leaves) > 1 and len(topics) + framed > 1


@dataclass(frozen=True, eq=False)
class Summary(Filter):
    """The mean, the integral or an extreme over the last span. 0 is the whole run so far."""

    op: str
    span_ns: int


@dataclass(frozen=True, eq=False)
class Timing(Filter):
    """When a source's messages come, whatever they say: an event, rate, count, age or arrival."""

    op: str
    span_ns: int


@dataclass(frozen=True, eq=False)
class Fresh(Filter):
    limit_ns: int


@dataclass(frozen=True, eq=False)
class Debounced(Filter):
    span_ns: int


@dataclass(frozen=True, eq=False)
class Preset(Filter):
    initial: Value


@dataclass(frozen=True, eq=False)
class Over(Filter):
    """The lead of a condition over the entities of a kind."""

    every: bool
    variable: str
    kind: str

    @cached_property
    def free(self) -> frozenset[str]:
        return self.of.free - {self.variable}


def call(function: Callable[..., Any], *args: Term) -> Term:
    values = [arg.value for arg in args if isinstance(arg, Literal)]
    return Literal(function(*values)) if len(values) == len(args) else Call(function, args)
