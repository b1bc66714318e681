"""What the text of a script says about a place in a stack trace."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

from tree_sitter import Node

from playprobe.worlds.webxr.counts import Span
from playprobe.worlds.webxr.script import LONGEST_MINIFIED_NAME, Script
from playprobe.worlds.webxr.syntax import ALL_FUNCTIONS, UNIT, name_of

_CALLS = {"call_expression", "new_expression"}
_OPERATIONS = {
    *_CALLS,
    *("member_expression", "subscript_expression", "assignment_expression"),
    *("augmented_assignment_expression", "variable_declarator", "spread_element"),
}
_SEQUENCES = {"statement_block", "program", "switch_case", "switch_default", "sequence_expression"}
_VARIABLES = {
    "identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
}
_MOST_TOKENS = 30
_LONGEST_TOKEN = 40
_NEIGHBOURHOOD = 1000


class Spot:
    def __init__(self, script: Script, offset: int) -> None:
        self.script, self.offset = script, offset

    @cached_property
    def is_minified(self) -> bool:
        """People put a space or a new line after most of these."""
        start = max(0, self.offset - _NEIGHBOURHOOD)
        spaces = re.findall(r"[,;{](\s?)", self.script.source[start : self.offset + _NEIGHBOURHOOD])
        return spaces.count("") > 2 * len(spaces) / 3

    @cached_property
    def operation(self) -> Node:
        """The call, access or `throw` that failed, or that led further up the stack."""
        node = next(
            (n for n in self._lineage if n.type in _OPERATIONS or n.type.endswith("_statement")),
            self._lineage[0],
        )
        holder = node.parent
        if holder and holder.type in _CALLS and _callee(holder) == node:
            return holder
        return holder if holder and holder.type == "throw_statement" else node

    @property
    def function(self) -> Node | None:
        return next((node for node in self._lineage if node.type in ALL_FUNCTIONS), None)

    @cached_property
    def name(self) -> str:
        """That of its function, as its author wrote it."""
        name = self.function and name_of(self.function)
        return self.script.name_at(name.start_byte // UNIT, self.text(name)) if name else ""

    @property
    def is_throw(self) -> bool:
        return self.operation.type == "throw_statement"

    @property
    def is_async(self) -> bool:
        return bool(self.function and self.function.children[0].type == "async")

    def is_in(self, kind: str) -> bool:
        """Within its own function."""
        return any(node.type == kind for node in self._inside)

    @cached_property
    def catch(self) -> int | None:
        """The start of the block in its function that gets what is thrown here."""
        for node in self._inside:
            holder = node.parent
            is_tried = holder and holder.type == "try_statement" and node.type == "statement_block"
            if holder and is_tried and (clause := holder.child_by_field_name("handler")):
                return clause.children[-1].start_byte // UNIT
        return None

    @property
    def callee(self) -> str:
        return self.text(_callee(self.operation))

    @cached_property
    def rest(self) -> Span | None:
        """What would have run next in its block."""
        for node in self._inside:
            block = node.parent
            if block and block.type in _SEQUENCES and _is_followed(node):
                return node.end_byte // UNIT, block.end_byte // UNIT
        return None

    @property
    def has_sequel(self) -> bool:
        """Whether it is a step of a chain of promises that goes on."""
        calls = (node for node in self._lineage if node.type == "call_expression")
        return any(
            self.text(callee := _callee(call)).endswith(".then")
            and callee is not None
            and self.offset * UNIT < callee.end_byte
            for call in calls
        )

    @cached_property
    def words(self) -> str:
        """The operation, in terms that outlast a new layout and a minifier's choice of names."""
        return self._words(self.operation)

    @cached_property
    def label(self) -> str:
        """The function's name, or else what it is handed to: `addButton door`."""
        if (function := self.function) is None or len(self.name) > self._shortest_name:
            return self.name
        holder = function.parent
        if not (holder and holder.type == "arguments" and holder.parent):
            return ""
        strings = [node for node in holder.named_children if node.type == "string"]
        return " ".join(map(self._words, filter(None, [_callee(holder.parent), *strings[:1]])))

    @property
    def is_failure_callback(self) -> bool:
        """As in `.catch(() => ...)`, `onerror = ...` or `addEventListener("error", ...)`."""
        holder = self.function and self.function.parent
        call = holder.parent if holder and holder.type == "arguments" else None
        is_caught = bool(call) and self.text(call and _callee(call)).endswith(".catch")
        return is_caught or self.is_in("catch_clause") or self.label.lower().endswith("error")

    def is_called_at(self, other: "Spot") -> bool:
        """Whether `other` calls its function by name, as a helper is called and no handler is."""
        name = self.text(self.function and name_of(self.function))
        called = other.callee.rpartition(".")[2]
        is_renamed = other.script is not self.script and other.is_minified and called.isidentifier()
        return bool(name) and (called == name or is_renamed)

    @cached_property
    def uses_arguments(self) -> bool:
        """Whether the operation works on what its function was given, or is a `throw` due to it."""
        if (function := self.function) is None:
            return False
        field = function.child_by_field_name
        given = self._variables(field("parameters") or field("parameter"))
        used = self._variables(self.operation)
        earlier = takewhile(lambda n: n.start_byte < self.offset * UNIT, _walk(field("body")))
        for node in earlier:
            part = node.child_by_field_name
            if node.type in ("variable_declarator", "assignment_expression", "for_in_statement"):
                if given & self._variables(part("value") or part("right")):
                    given |= self._variables(part("name") or part("left"))
            elif self.is_throw and node.type in ("if_statement", "switch_statement"):
                used |= self._variables(part("condition") or part("value"))
        return bool(given & used)

    def text(self, node: Node | None) -> str:
        return self.script.text(node.start_byte // UNIT, node.end_byte // UNIT) if node else ""

    @cached_property
    def _lineage(self) -> list[Node]:
        """From the innermost node outwards."""
        root, start = self.script.tree, self.offset * UNIT
        nodes = [root.descendant_for_byte_range(start, start + UNIT) or root]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes

    @property
    def _inside(self) -> Iterator[Node]:
        return takewhile(lambda node: node.type not in ALL_FUNCTIONS, self._lineage)

    @property
    def _shortest_name(self) -> int:
        return LONGEST_MINIFIED_NAME if self.is_minified else 0

    def _variables(self, node: Node | None) -> set[str]:
        return {self.text(each) for each in _walk(node) if each.type in _VARIABLES}

    def _words(self, node: Node) -> str:
        leaves = (each for each in _walk(node) if not each.child_count and each.type != "comment")
        words = []
        for leaf in islice(leaves, _MOST_TOKENS):
            text = self.text(leaf).strip("'\"`;")[:_LONGEST_TOKEN]
            is_made_up = leaf.type in _VARIABLES and len(text) <= self._shortest_name
            words.append("_" if is_made_up else text)
        return "".join(words).replace(",)", ")")


def _callee(call: Node) -> Node | None:
    return call.child_by_field_name("function") or call.child_by_field_name("constructor")


def _is_followed(statement: Node) -> bool:
    node = statement.next_named_sibling
    while node and (node.type == "comment" or node.type in ALL_FUNCTIONS):
        node = node.next_named_sibling
    return node is not None


def _walk(root: Node | None) -> Iterator[Node]:
    """In the order of the text, without the functions inside."""
    pending = [root] if root else []
    while pending:
        if (node := pending.pop()).type not in ALL_FUNCTIONS:
            yield node
            pending += reversed(node.children)
