"""The basic blocks of a script, each with a statement in front of it that counts its runs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import tree_sitter_gdscript
from tree_sitter import Language, Node, Parser

from playprobe.worlds.godot.gdscript import Edit

COUNTER = 'Engine.get_meta("playprobe_hits")[{}] += 1; '

_FUNCTIONS = {
    "function_definition": "",
    "constructor_definition": "_init",
    "set_body": "set",
    "get_body": "get",
    "lambda": "(lambda)",
}
_COMPOUND = "if_statement", "for_statement", "while_statement", "match_statement"
_ARMS = "elif_clause", "else_clause", "pattern_section"
_SUSPENDS = re.compile(rb"\b(?:await|yield)\b")
_ACCUMULATES = re.compile(rb"[-+]=|\.(?:append|push_back|erase|pop_\w+|queue_free|add_child)\(")
_PER_FRAME = re.compile(rb"\bdelta\b")


@dataclass(slots=True)
class Block:
    script: str
    lines: list[int]
    function: str = ""
    """Its name, for the block with which one starts."""
    function_line: int = 0
    accumulates: bool = False
    """Whether it adds to something, so that running it more often may be progress."""

    @property
    def name(self) -> str:
        if self.function:
            return f"{self.script}:{self.function_line} {self.function}"
        return f"{self.script}:{self.lines[0]}"


@dataclass(slots=True)
class Branch:
    """It was taken if `block` has run more often than all of `unless` together."""

    name: str
    block: int
    unless: list[int] = field(default_factory=list)


class Instrumenter:
    """Numbers the blocks of all the scripts that it is shown."""

    def __init__(self, major: int) -> None:
        self.major = major
        self.blocks: list[Block] = []
        self.branches: list[Branch] = []
        self._parser = Parser(Language(tree_sitter_gdscript.language()))
        self._script = ""

    def counters(self, script: str, code: bytes) -> list[Edit]:
        """`code` is masked. A function that cannot be parsed gets none, and is not measured."""
        self._script = script
        return list(self._functions(self._parser.parse(code).root_node))

    def _functions(self, node: Node) -> Iterator[Edit]:
        if node.type not in _FUNCTIONS:
            for child in node.named_children:
                yield from self._functions(child)
            return
        body, name = node.child_by_field_name("body"), node.child_by_field_name("name")
        if body and self._takes_a_counter(body, node) and not node.has_error:
            first = len(self.blocks)
            yield from self._body(body)
            self.blocks[first].function = _text(name) if name else _FUNCTIONS[node.type]
            self.blocks[first].function_line = node.start_point.row + 1

    def _body(self, body: Node) -> Iterator[Edit]:
        block = None
        for statement in body.named_children:
            if block is None:
                number, block = len(self.blocks), Block(self._script, [])
                self.blocks.append(block)
                start = statement.start_byte
                yield Edit(start, start, COUNTER.format(number).encode())
            block.lines.append(statement.start_point.row + 1)
            if statement.type in _COMPOUND:
                yield from self._compound(statement, number)
                block = None
                continue
            text = statement.text or b""
            block.accumulates |= bool(_ACCUMULATES.search(text)) and not _PER_FRAME.search(text)
            if b"func" in text:
                yield from self._functions(statement)
            block = None if _SUSPENDS.search(text) else block

    def _compound(self, statement: Node, before: int) -> Iterator[Edit]:
        own = statement.child_by_field_name("body")
        parts = own.named_children if own and own.type == "match_body" else statement.named_children
        arms = [statement] * (statement.type != "match_statement")
        arms += [part for part in parts if part.type in _ARMS]
        entries = []
        for arm in arms:
            if (body := arm.child_by_field_name("body")) and self._takes_a_counter(body, arm):
                entries.append(len(self.blocks))
                self.branches.append(Branch(self._branch(arm, "entered"), entries[-1]))
                yield from self._body(body)
        is_open = statement.type == "if_statement" and arms[-1].type != "else_clause"
        if is_open and len(entries) == len(arms):
            self.branches.append(Branch(self._branch(statement, "skipped"), before, entries))

    def _takes_a_counter(self, body: Node, owner: Node) -> bool:
        """A `;` ends a lambda that stands on one line and, in Godot 3, any body that does."""
        if not body.named_children:
            return False
        before = (owner.text or b"")[: body.named_children[0].start_byte - owner.start_byte]
        is_inline = bool(before.rpartition(b"\n")[2].strip())
        return not is_inline or (self.major > 3 and owner.type != "lambda")

    def _branch(self, node: Node, way: str) -> str:
        row, column = node.start_point
        return f"{self._script}:{row + 1}:{column + 1} never {way}"


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
