"""The tree of an expression. Nodes are compared by identity."""

from collections.abc import Iterator
from dataclasses import dataclass

from playprobe.core.entity import Value
from playprobe.core.errors import InputError


class ExpressionError(InputError):
    """The caller knows the file and adds it. `at` is an index into the expression's text."""

    def __init__(self, message: str, at: int = 0) -> None:
        super().__init__(message)
        self.at = at


@dataclass(frozen=True, eq=False, kw_only=True)
class Expression:
    text: str = ""
    """As it was written."""
    at: int = 0

    @property
    def children(self) -> tuple["Expression", ...]:
        return ()

    def walk(self) -> Iterator["Expression"]:
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack.extend(reversed(node.children))


@dataclass(frozen=True, eq=False)
class Constant(Expression):
    value: Value


@dataclass(frozen=True, eq=False)
class Span(Expression):
    """A length of time, such as `250ms`."""

    ns: int


@dataclass(frozen=True, eq=False)
class Name(Expression):
    parts: tuple[str, ...]
    """`door3.open` has two."""


@dataclass(frozen=True, eq=False)
class Apply(Expression):
    """An operator or a function, in lower case and in one spelling: `&&` is `and`.

    `a[0].x` is the operator `[]` on `a` and the text `[0].x`.
    """

    op: str
    args: tuple[Expression, ...]
    window: tuple[int, int | None] = (0, None)
    """Of a temporal operator, in nanoseconds. None is no bound."""

    @property
    def children(self) -> tuple[Expression, ...]:
        return self.args


@dataclass(frozen=True, eq=False)
class Quantified(Expression):
    every: bool
    """`for all`, or else `exists`."""
    variable: str
    over: Expression
    """A list, or the name of a kind of entity."""
    body: Expression

    @property
    def kind(self) -> str:
        return ".".join(self.over.parts) if isinstance(self.over, Name) else self.over.text

    @property
    def children(self) -> tuple[Expression, ...]:
        is_word = isinstance(self.over, Name) and len(self.over.parts) == 1
        return (self.body,) if is_word else (self.over, self.body)


@dataclass(frozen=True, eq=False)
class Filtered(Expression):
    """`element for variable in over if condition`."""

    element: Expression
    variable: str
    over: Expression
    condition: Expression

    @property
    def children(self) -> tuple[Expression, ...]:
        return self.element, self.over, self.condition
