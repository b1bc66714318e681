"""The functions, statements and branches in a script.

The browser tells only of blocks that ran more or less often than what holds them, and nothing of
what lies inside a function that never ran. So the totals must come from the text.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser, Query, QueryCursor

_PATTERNS = """
[(function_declaration) (function_expression) (generator_function_declaration)
 (generator_function) (arrow_function) (method_definition)] @function
[(expression_statement) (variable_declarator) (return_statement) (throw_statement)
 (break_statement) (continue_statement) (if_statement) (switch_statement) (try_statement)
 (for_statement) (for_in_statement) (while_statement) (do_statement)] @statement
(sequence_expression (expression) @statement)
(arrow_function body: (expression) @statement)
[(if_statement) (ternary_expression) (switch_case) (switch_default)] @fork
(binary_expression operator: ["&&" "||" "??"]) @fork
(arguments [(identifier) (member_expression) (call_expression)] @reference)
(assignment_expression right: [(identifier) (member_expression) (call_expression)] @reference)
(pair value: [(identifier) (member_expression)] @reference)
[(for_statement body: (_) @block) (for_in_statement body: (_) @block)
 (while_statement body: (_) @block) (catch_clause body: (_) @block)]
(update_expression argument: (_) @tally)
(augmented_assignment_expression left: (_) @tally operator: ["+=" "-="])
(call_expression function: (member_expression) @method)
"""
_FUNCTIONS = {"function_expression", "generator_function", "arrow_function"}
ALL_FUNCTIONS = {
    *_FUNCTIONS,
    *("function_declaration", "generator_function_declaration", "method_definition"),
}
_MAY_LEAVE = {"if_statement", "switch_statement", "try_statement"}
_LOOK_BACK = 2000
_LISTENS = re.compile(
    r"(?:^|\.)(?:addEventListener|addListener|on|once|subscribe|registerAction)$"
    r"|Observable\.add(?:Once)?$"
)
_HANDLER_NAME = re.compile(
    r"_?(?:on|handle)[A-Z_]\w*|\w+(?:Handler|Listener)"
    r"|on(?:click|select|squeeze|pointer|mouse|key|touch|message|change|input|error|load|end)\w*"
)
_TABLES_OF_HANDLERS = {"events", "handlers", "listeners"}
_LONGEST_LABEL = 60
UNIT = 2
"""The bytes in a unit of UTF-16."""


class Site(NamedTuple):
    """Offsets count UTF-16 units, as the browser does."""

    start: int
    counted_at: int
    """Where the browser's count is that of this site."""
    label: str = ""
    named_at: int | None = None
    """Where the label stands in the text, if it is an identifier."""
    fork_at: int | None = None
    """For the way past a branch, which has no text: it was taken if the count here is higher."""


class Outline(NamedTuple):
    functions: list[Site]
    handlers: list[Site]
    lines: list[Site]
    branches: list[Site]
    blocks: list[Site]
    """Where a run of statements begins, other than at the start of a function."""
    tallies: list[Site]
    """What adds up from one run to the next, as `score += 1` does."""


def parse(text: bytes) -> Node:
    """`text` is in UTF-16."""
    return Parser(_grammar()[0]).parse(text, encoding="utf16le").root_node


def outline(source: str, stretches: Iterable[tuple[int, int]]) -> Outline:
    """Of the given stretches of a script, and a little around them."""
    text = source.encode("utf-16-le", "replace")
    root, query = parse(text), _grammar()[1]
    found: dict[str, dict[Node, None]] = defaultdict(dict)
    for start, end in stretches:
        cursor = QueryCursor(query)
        cursor.set_byte_range(start * UNIT, end * UNIT)
        for name, nodes in cursor.captures(root).items():
            found[name].update(dict.fromkeys(nodes))
    reader = _Reader(text)
    functions = {node: reader.function(node) for node in found["function"]}
    references = [node for node in found["reference"] if reader.event_of(node)]
    listening = {reader.last_name(node) for node in references}
    takers = {
        (site.label, index)
        for node, site in functions.items()
        for index in reader.parameters_that_listen(node, references)
    }
    branches = [site for node in found["fork"] for site in _branches(node)]
    lines = [Site(_at(n), _at(n)) for n in found["statement"] if n.type not in _FUNCTIONS]
    arms = [site for site in branches if site.fork_at is None]
    sequels = [n.next_named_sibling for n in found["statement"] if n.type in _MAY_LEAVE]
    pushes = [n.children[0] for n in found["method"] if reader.is_push(n)]
    return Outline(
        functions=list(functions.values()),
        handlers=[
            site
            for node, site in functions.items()
            if site.label in listening - {""}
            or _HANDLER_NAME.fullmatch(site.label)
            or reader.event_of(node)
            or reader.place_in_call(node) in takers
        ],
        # A minifier turns statements into the arms of expressions.
        lines=lines + arms,
        branches=branches,
        blocks=arms + [Site(_at(n), _at(n)) for n in (*found["block"], *_statements(sequels))],
        tallies=[Site(_at(n), _at(n)) for n in (*found["tally"], *pushes) if reader.lasts(n)],
    )


@cache
def _grammar() -> tuple[Language, Query]:
    language = Language(tree_sitter_javascript.language())
    return language, Query(language, _PATTERNS)


def _at(node: Node) -> int:
    return node.start_byte // UNIT


def _token(node: Node, *kinds: str) -> Node | None:
    return next((child for child in node.children if child.type in kinds), None)


def name_of(function: Node) -> Node | None:
    return function.child_by_field_name("name") or _key(function)


def _key(value: Node) -> Node | None:
    """The variable or property that something is put into."""
    holder = value.parent
    fields = {
        "variable_declarator": "name",
        "pair": "key",
        "field_definition": "property",
        "assignment_expression": "left",
    }
    if holder is None or holder.type not in fields:
        return None
    key = holder.child_by_field_name(fields[holder.type])
    return key and (key.child_by_field_name("property") or key)


def _statements(nodes: Iterable[Node | None]) -> Iterator[Node]:
    """For each node, itself or else the first statement after it."""
    for first in nodes:
        node = first
        while node and (node.type == "comment" or node.type in ALL_FUNCTIONS):
            node = node.next_named_sibling
        if node and node.type != "else_clause":
            yield node


def _branches(fork: Node) -> Iterator[Site]:
    """An arm of an expression is counted from its operator on."""
    field = fork.child_by_field_name
    arms: list[tuple[Node | None, Node | None]]
    match fork.type:
        case "if_statement":
            other = field("alternative")
            bodies = [field("consequence"), *(other.children[-1:] if other else [])]
            arms = [(body, body) for body in bodies]
        case "ternary_expression":
            arms = [(field("consequence"), _token(fork, "?"))]
            arms += [(field("alternative"), _token(fork, ":"))]
        case "binary_expression":
            arms = [(field("right"), field("operator"))]
        case _:
            arms = [(fork, fork)]
    for arm, counted in arms:
        if arm and counted:
            first = arm.named_children[:1] if arm.type == "statement_block" else []
            start = _at(first[0] if first and first[0].type != "comment" else arm)
            yield Site(start, _at(counted), "entered")
            if len(arms) == 1 and arm is not fork:
                yield Site(start, _at(counted), "skipped", fork_at=_at(fork))


class _Reader:
    def __init__(self, text: bytes) -> None:
        self._text = text

    def function(self, node: Node) -> Site:
        inside = _token(node, "=>") or node.child_by_field_name("body") or node
        if name := name_of(node):
            return Site(_at(node), _at(inside), self._words(name), named_at=_at(name))
        event = self.event_of(node)
        return Site(_at(node), _at(inside), event or "")

    def is_push(self, method: Node) -> bool:
        return self._words(method.children[-1]) == "push"

    def lasts(self, target: Node) -> bool:
        """Whether what is added to outlives the call, as a loop's counter or a local does not."""
        if target.type != "identifier":
            return True
        function, reach = target.parent, target.start_byte - _LOOK_BACK * UNIT
        while function and function.type not in ALL_FUNCTIONS and function.start_byte > reach:
            function = function.parent
        start = max(reach, function.start_byte if function else 0, 0)
        before = self._text[start : target.start_byte].decode("utf-16-le", "replace")
        name = re.escape(self._words(target))
        return not re.search(rf"(?:\b(?:let|var|const)\s|,)\s*{name}\s*=(?![=>])", before)

    def last_name(self, node: Node) -> str:
        """Of `open`, `this.open` or `this.open.bind(this)`."""
        return self._words(node, start=True).partition(".bind(")[0].rpartition(".")[2]

    def parameters_that_listen(self, function: Node, references: list[Node]) -> Iterator[int]:
        """A helper such as `addButton(name, onClick)` takes handlers on behalf of the app."""
        if parameters := function.child_by_field_name("parameters"):
            start, end = function.byte_range
            passed_on = {self._words(n) for n in references if start < n.start_byte < end}
            for index, name in enumerate(map(self._words, parameters.named_children)):
                if name in passed_on or _HANDLER_NAME.fullmatch(name):
                    yield index

    def place_in_call(self, node: Node) -> tuple[str, int] | None:
        """The name of the function that it is an argument of, and which one."""
        arguments = node.parent
        if not (arguments and arguments.type == "arguments" and arguments.parent):
            return None
        callee = self._words(arguments.parent.children[0]).rpartition(".")[2]
        return callee, arguments.named_children.index(node)

    def event_of(self, node: Node) -> str | None:
        """What an expression is set to listen for, such as `on click`, if it is."""
        holder = node.parent
        if holder and holder.type == "arguments":
            return self._event_in(holder)
        key = _key(node)
        if key and _HANDLER_NAME.fullmatch(self._words(key)):
            return self._words(key)
        table = holder.parent if holder and holder.type == "pair" else holder
        owner = table and table.type == "object" and _key(table)
        return "on an event" if owner and self._words(owner) in _TABLES_OF_HANDLERS else None

    def _event_in(self, arguments: Node) -> str | None:
        call = arguments.parent
        if call and call.type == "new_expression":
            # Babylon.js wraps a handler in an action, whose class a minifier renames.
            outer = call.parent
            return self._event_in(outer) if outer and outer.type == "arguments" else None
        callee = call and call.child_by_field_name("function")
        if not (callee and _LISTENS.search(words := self._words(callee))):
            return None
        first = arguments.named_children[0]
        if first.type in ("string", "template_string"):
            return f"on {self._words(first)}"
        observable = re.search(r"(\w+)Observable\.", words)
        return observable[1] if observable else "on an event"

    def _words(self, node: Node, *, start: bool = False) -> str:
        """The end of a node's text, or its start."""
        most = _LONGEST_LABEL * UNIT
        first = node.start_byte if start else max(node.start_byte, node.end_byte - most)
        words = self._text[first : min(node.end_byte, first + most)].decode("utf-16-le", "replace")
        return " ".join(words.strip("'\"`").split())
