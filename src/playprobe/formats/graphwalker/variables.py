"""Gives the variables of GraphWalker's scripts a scope and a type, and the scripts our form.

JavaScript's variables have no type and its statements run in turn. Ours have one type each, and all
effects read the values from before. So each statement is written into those that follow it.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from playprobe.core.entity import Value
from playprobe.core.errors import suggest
from playprobe.expressions import Apply, Constant, Expression, ExpressionError, Name, parse
from playprobe.expressions.parser import LONGEST_TEXT
from playprobe.formats.graphwalker.script import Assignment, Statement
from playprobe.models.efsm import Type, Variable
from playprobe.models.printing import text_of
from playprobe.models.terms import Term, compile_term, name_of, substitute, type_of

GLOBAL = "global."
_UNSET: dict[Type, Value] = {"boolean": False, "number": 0, "text": ""}
_LOGIC = ("and", "or", "not")
_EQUALITY = ("==", "!=", "===", "!==")
_ORDER = ("<", "<=", ">", ">=")

Scope = Callable[[str], str]
"""From a name in a script to the name of the model's variable."""


class Script(NamedTuple):
    part: str
    statements: list[Statement]


class Variables:
    def __init__(self, scripts: Iterable[Script]) -> None:
        """Learns them from all actions of all models."""
        scripts = list(scripts)
        self._globals = {n for s in scripts for n in _names(s.statements) if n.startswith(GLOBAL)}
        owners = {(s.part, name) for s in scripts for name in _names(s.statements)}
        self._parts_using = Counter(name for _, name in owners)
        self.known: dict[str, Variable] = {}
        pending = [
            (script.part, self._scope(script), assignment)
            for script in scripts
            for assignment in _assignments(script.statements)
        ]
        # A plain value says more than `x += y` does, so each round takes what is certain.
        while pending:
            before, pending = pending, [each for each in pending if not self._learn(*each)]
            if len(before) == len(pending):
                part, scope, (name, _) = pending.pop(0)
                self._learn(part, scope, Assignment(name, Constant(0.0)))

    def guard(self, part: str, tree: Expression) -> str:
        scope = self._scope(Script(part, [Assignment("", tree)]))
        return text_of(self._as("boolean", tree, scope))

    def effects(self, scripts: Iterable[Script]) -> dict[str, str]:
        trees: dict[str, Expression] = {}
        for script in scripts:
            trees = self._run(script.statements, self._scope(script), trees)
        return {name: text_of(tree) for name, tree in trees.items()}

    def begin_with(self, script: Script) -> None:
        """Sets initial values."""
        effects = self.effects([script])
        used = {
            name: self.known[name] for name in map(self._scope(script), _names(script.statements))
        }
        terms = {name: Term(each.type, _constant(each.initial)) for name, each in used.items()}
        for name, text in effects.items():
            self.known[name].initial = compile_term(text, terms[name].type, terms)(())

    def _scope(self, script: Script) -> Scope:
        # GraphWalker runs all of a script in the shared scope if any of it says `global.`.
        is_shared = any(name.startswith(GLOBAL) for name in _names(script.statements))

        def resolve(name: str) -> str:
            if name.startswith(GLOBAL):
                return name
            if is_shared and GLOBAL + name in self._globals:
                return GLOBAL + name
            is_own = name in self.known and self.known[name].part == script.part
            is_free = name not in self.known and self._parts_using[name] <= 1
            return name if is_own or is_free else f"{script.part}.{name}".replace("`", "_")

        return resolve

    def _learn(self, part: str, scope: Scope, assignment: Assignment) -> bool:
        name = scope(assignment.name)
        if name not in self.known and (kind := self._type(assignment.value, scope)):
            owner = "" if name.startswith(GLOBAL) else part
            self.known[name] = Variable(type=kind, initial=_UNSET[kind], part=owner)
        return name in self.known

    def _type(self, node: Expression, scope: Scope) -> Type | None:
        match node:
            case Constant(value=value):
                return type_of(value)
            case Name():
                return known.type if (known := self.known.get(scope(name_of(node)))) else None
            case Apply(op="if", args=(_, then, otherwise)):
                return self._type(then, scope) or self._type(otherwise, scope)
            case Apply(op="+", args=args):
                kinds = [self._type(part, scope) for part in args]
                return "text" if "text" in kinds else "number" if all(kinds) else None
            case Apply(op=op) if op in (*_LOGIC, *_EQUALITY, *_ORDER):
                return "boolean"
        return "number"

    def _run(
        self, statements: list[Statement], scope: Scope, before: dict[str, Expression]
    ) -> dict[str, Expression]:
        trees = dict(before)
        for statement in statements:
            if isinstance(statement, Assignment):
                new = {scope(statement.name): substitute(self._value(statement, scope), trees)}
            else:
                condition = substitute(self._as("boolean", statement.condition, scope), trees)
                arms = [self._run(arm, scope, trees) for arm in statement[1:]]
                new = {
                    name: Apply("if", (condition, *(arm.get(name, Name((name,))) for arm in arms)))
                    for name in arms[0] | arms[1]
                    if arms[0].get(name) is not arms[1].get(name)
                }
            trees |= {name: _within_limits(tree) for name, tree in new.items()}
        return trees

    def _value(self, assignment: Assignment, scope: Scope) -> Expression:
        wanted = self.known[scope(assignment.name)].type
        tree = self._as(wanted, assignment.value, scope)
        if (kind := self._type(assignment.value, scope)) != wanted:
            raise ExpressionError(
                f"'{assignment.name}' is given a {kind} here and a {wanted} elsewhere. "
                "Keep each variable to one type."
            )
        return tree

    def _as(self, wanted: Type | None, node: Expression, scope: Scope) -> Expression:
        """With JavaScript's conversions spelt out."""
        tree, kind = self._resolved(node, scope), self._type(node, scope)
        if wanted == "boolean" and kind and kind != wanted:
            return Apply("!=", (tree, Constant(_UNSET[kind])))
        if (wanted, kind) == ("number", "boolean"):
            return Apply("if", (tree, Constant(1.0), Constant(0.0)))
        return tree

    def _resolved(self, node: Expression, scope: Scope) -> Expression:
        if isinstance(node, Name):
            if (name := scope(name_of(node))) not in self.known:
                hint = suggest(name, self.known)
                raise ExpressionError(f"no action gives '{name_of(node)}' a value.{hint}")
            return Name((name,))
        if not isinstance(node, Apply):
            return node
        wanted: list[Type | None] = ["boolean" if node.op in _LOGIC else "number"] * len(node.args)
        if node.op == "if":
            wanted = ["boolean", None, None]
        elif node.op in _EQUALITY:
            left, right = (self._type(part, scope) for part in node.args)
            if left == right or len(node.op) == len("==="):
                wanted = [None, None]
        args = (self._as(kind, part, scope) for kind, part in zip(wanted, node.args, strict=True))
        return Apply(node.op[:2] if node.op in _EQUALITY else node.op, tuple(args))


def _constant(value: Value) -> Callable[[object], Value]:
    return lambda _: value


def _within_limits(tree: Expression) -> Expression:
    """Statements that read each other's results may double in size at each step."""
    if next(islice(tree.walk(), LONGEST_TEXT, None), None):
        raise ExpressionError("its actions, written as one, are too long. Spread them over edges.")
    parse(text_of(tree))
    return tree


def _assignments(statements: list[Statement]) -> Iterator[Assignment]:
    for statement in statements:
        if isinstance(statement, Assignment):
            yield statement
        else:
            yield from _assignments(statement.then + statement.otherwise)


def _names(statements: list[Statement]) -> Iterator[str]:
    for statement in statements:
        if isinstance(statement, Assignment):
            tree = statement.value
            yield statement.name
        else:
            tree = statement.condition
            yield from _names(statement.then + statement.otherwise)
        yield from (name_of(node) for node in tree.walk() if isinstance(node, Name))
