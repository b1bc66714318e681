"""Builds the nodes of formulas. Rules share those that they have in common."""

from functools import partial, reduce
from typing import Any

from playprobe.oracle.language import formulas
from playprobe.oracle.language.formulas import Formula
from playprobe.oracle.logic import nodes, tables
from playprobe.oracle.logic.nodes import Node
from playprobe.oracle.observing.observer import Binding, Observer


class Network:
    def __init__(self, observer: Observer, *, online: bool) -> None:
        self.observer = observer
        self.nodes: list[Node] = []
        """Each after its inputs."""
        self.online = online
        self._built: dict[tuple[Any, ...], Node] = {}

    def node(self, formula: Formula, binding: Binding) -> Node:
        key = (formula, *(binding[variable] for variable in sorted(formula.free)))
        if (node := self._built.get(key)) is None:
            parts = [self.node(part, binding) for part in formula.parts]
            node = self._built[key] = self._build(formula, parts, binding)
        return node

    def prepare(self, formula: Formula, seen: set[Formula]) -> None:
        """Build what does not depend on entities, so that it has a past when they come."""
        if not formula.free:
            self.node(formula, {})
        elif formula not in seen:
            seen.add(formula)
            if isinstance(formula, formulas.Atom):
                self.observer.prepare(formula.term)
            for part in formula.parts:
                self.prepare(part, seen)

    def _build(self, formula: Formula, parts: list[Node], binding: Binding) -> Node:
        start = self.observer.now
        match formula:
            case formulas.Atom():
                return self._comparison(formula, binding)
            case formulas.Fixed(level):
                return self._added(nodes.Constant(start, level))
            case formulas.Junction(every):
                return reduce(partial(self._combined, tables.AND if every else tables.OR), parts)
            case formulas.Guard():
                return self._combined(tables.GUARD, parts[1], parts[0])
            case formulas.Window():
                return self._added(nodes.Sliding(start, formula, *parts))
            case formulas.Chain(ahead=True):
                return self._added(nodes.Until(start, formula, self._paired(parts)))
            case formulas.Chain(every):
                step = partial(tables.since, every)
                return self._added(nodes.Machine(start, step, self._paired(parts)))
            case formulas.Phase():
                return self._added(nodes.Machine(start, tables.phase, self._paired(parts)))
            case formulas.Plain(negated=True):
                return self._added(nodes.Machine(start, tables.negation, *parts))
        return parts[0]

    def _comparison(self, atom: formulas.Atom, binding: Binding) -> Node:
        cell = self.observer.cell(atom.term, binding)
        node = nodes.Comparison(self.observer.now, atom, cell)
        if self.online:
            cell.watchers.append(node.watch)
            cell.touch()
        return self._added(node)

    def _paired(self, parts: list[Node]) -> Node:
        return reduce(partial(self._combined, tables.PAIRED), parts)

    def _combined(self, table: tables.Table, left: Node, right: Node) -> Node:
        return self._added(nodes.Combination(self.observer.now, table, left, right))

    def _added(self, node: Node) -> Node:
        node.rank = len(self.nodes)
        self.nodes.append(node)
        return node


def needed_for(root: Node) -> list[Node]:
    """A node and all that it reads, in the order in which to run them."""
    found, stack = {root}, [root]
    while stack:
        new = [node for node in stack.pop().inputs if node not in found]
        found.update(new)
        stack += new
    return sorted(found, key=lambda node: node.rank)
