"""LTL by its definition, on every short run of a small system. Formulas are nested tuples."""

from dataclasses import dataclass

from hypothesis import strategies as st

SPELLINGS = {
    "not": ["not", "!"],
    "X": ["X", "next"],
    "F": ["F", "eventually"],
    "G": ["G", "always"],
    "and": ["and"],
    "or": ["||"],
    "->": ["->"],
    "<->": ["<->"],
    "U": ["U", "until"],
    "W": ["W"],
    "R": ["R"],
}

formulas = st.recursive(
    st.sampled_from([("p",), ("q",)]),
    lambda parts: (
        st.tuples(st.sampled_from(["not", "X", "F", "G"]), parts)
        | st.tuples(st.sampled_from(["G", "F"]), st.tuples(st.sampled_from(["G", "F"]), parts))
        | st.tuples(st.sampled_from(["and", "or", "->", "<->", "U", "W", "R"]), parts, parts)
    ),
    max_leaves=4,
)


def text(formula, spelling=0):
    op, *parts = formula
    if not parts:
        return op
    word, inner = SPELLINGS[op][-spelling], [f"({text(part, spelling)})" for part in parts]
    return f"{word}{inner[0]}" if len(parts) == 1 else f" {word} ".join(inner)


@dataclass
class Kripke:
    edges: list[list[int]]
    labels: list[str]
    start: int = 0

    def successors(self, state):
        return {f"{state}>{end}": end for end in self.edges[state]}

    def p(self, state):
        return "p" in self.labels[state]

    def q(self, state):
        return "q" in self.labels[state]

    def paths(self, steps):
        paths = [[self.start]]
        for path in paths:
            paths += [[*path, end] for end in self.edges[path[-1]] if len(path) <= steps]
        return paths


@st.composite
def systems(draw, most=4):
    size = draw(st.integers(1, most))
    ends = st.lists(st.integers(0, size - 1), max_size=2, unique=True)
    edges = [
        sorted({*draw(ends), *[(n + 1) % size] * draw(st.booleans())})[:2] for n in range(size)
    ]
    return Kripke(edges, [draw(st.sampled_from(["", "p", "q", "pq"])) for _ in range(size)])


def holds(formula, word, loop, at=0):
    """On the endless word that goes back to `loop` after its last letter."""
    op, *parts = formula
    future = [*range(at, len(word)), *range(loop, len(word))]

    def part(index, where=at):
        return holds(parts[index], word, loop, where)

    match op:
        case "not":
            return not part(0)
        case "and" | "or":
            return (all if op == "and" else any)([part(0), part(1)])
        case "->" | "<->":
            return part(0) == part(1) or (op == "->" and part(1))
        case "X":
            return part(0, future[1])
        case "F" | "G":
            return (any if op == "F" else all)(part(0, where) for where in future)
        case "U" | "W":
            ends = (part(1, where) for where in future if part(1, where) or not part(0, where))
            return next(ends, op == "W")
        case "R":
            return next((part(1, i) for i in future if part(0, i) or not part(1, i)), True)
    return op in word[at]


def settles(formula, word, value=True, at=0):
    """Whether these letters alone show the formula to have a value."""
    op, *parts = formula
    if at == len(word):
        return False
    if not parts:
        return (op in word[at]) == value
    if op == "not":
        return settles(parts[0], word, not value, at)
    if op == "X":
        return settles(parts[0], word, value, at + 1)
    if op in ("and", "or"):
        each = (settles(part, word, value, at) for part in parts)
        return all(each) if (op == "and") == value else any(each)
    a, b = parts[0], parts[-1]
    unfolded = {
        "->": ("or", ("not", a), b),
        "<->": ("or", ("and", a, b), ("and", ("not", a), ("not", b))),
        "F": ("or", a, ("X", formula)),
        "G": ("and", a, ("X", formula)),
        "U": ("or", b, ("and", a, ("X", formula))),
        "W": ("or", b, ("and", a, ("X", formula))),
        "R": ("and", b, ("or", a, ("X", formula))),
    }
    return settles(unfolded[op], word, value, at)


def is_witness(system, formula, value, states, loop):
    word = [system.labels[state] for state in states]
    if loop is None:
        return settles(formula, word, value)
    if loop == len(states) - 1:
        return not system.edges[states[-1]] and holds(formula, word, loop) == value
    return states[loop] == states[-1] and holds(formula, word[:-1], loop) == value


def witnesses(system, formula, value, steps):
    """Each as its states and its loop, the shortest first."""
    for path in system.paths(steps):
        for loop in (None, *range(len(path))):
            if is_witness(system, formula, value, path, loop):
                yield path, loop
