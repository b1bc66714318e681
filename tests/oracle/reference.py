"""The definitions of docs/rules.md, applied to every nanosecond of a short trace.

A formula is a tuple: ("x", ">", 1), ("not", f), ("and", f, g), ("once", low, high, f),
("until", low, high, f, g) and so on. A trace is a list with the signals at each nanosecond.
"""

import math
import operator

from hypothesis import strategies as st

from playprobe.core.event import Event

FALSE, UNKNOWN, OPEN, TRUE = range(4)
SIGNALS = "xyz"
TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
UNARY = ("always", "eventually", "historically", "once")
AHEAD = ("always", "eventually", "until")


def text(formula):
    match formula:
        case ("not", operand):
            return f"not ({text(operand)})"
        case ("and" | "or" | "->" | "<->" as op, left, right):
            return f"({text(left)}) {op} ({text(right)})"
        case (op, low, high, *left, right):
            window = f"[{low}ns, {'inf' if high is None else f'{high}ns'}]"
            return "".join(f"({text(each)}) " for each in left) + f"{op}{window}({text(right)})"
    return " ".join(map(str, formula))


class Truth:
    bottom, top = FALSE, TRUE

    def atom(self, value, op, threshold, negated):
        if value is None:
            return UNKNOWN
        return TRUE if TESTS[op](value, threshold) != negated else FALSE

    def after_the_end(self, every, bounded):
        return TRUE if every and not bounded else OPEN


class Margin:
    """For traces with no unknown value."""

    bottom, top = -math.inf, math.inf

    def atom(self, value, op, threshold, negated):
        return value - threshold if (op[0] == ">") != negated else threshold - value

    def after_the_end(self, every, bounded):
        return self.top if every else self.bottom


def evaluate(formula, trace, meaning, negated=False):
    match formula:
        case ("not", operand):
            return evaluate(operand, trace, meaning, not negated)
        case ("->", left, right):
            return evaluate(("or", ("not", left), right), trace, meaning, negated)
        case ("<->", left, right):
            both = ("and", ("->", left, right), ("->", right, left))
            return evaluate(both, trace, meaning, negated)
        case ("and" | "or" as op, *operands):
            best = min if (op == "and") != negated else max
            return list(map(best, *(evaluate(f, trace, meaning, negated) for f in operands)))
        case (op, low, high, *operands) if operands:
            series = [evaluate(operand, trace, meaning, negated) for operand in operands]
            every = (op in ("always", "historically")) != negated
            return _temporal(meaning, every, op in AHEAD, low, high, series)
    name, op, threshold = formula
    return [meaning.atom(instant[name], op, threshold, negated) for instant in trace]


def _temporal(meaning, every, ahead, low, high, series):
    outer, inner = (min, max) if every else (max, min)
    nothing, anything = (meaning.top, meaning.bottom) if every else (meaning.bottom, meaning.top)
    right, size = series[-1], len(series[-1])
    left = series[0] if len(series) == 2 else [anything] * size
    beyond = meaning.after_the_end(every, high is not None)
    results = []
    for now in range(size):
        result, so_far = nothing, anything
        for distance in range((size + low if high is None else high) + 1):
            then = now + distance if ahead else now - distance
            if then < 0:
                break
            if then >= size:
                result = outer(result, inner(so_far, beyond))
                break
            if distance >= low:
                result = outer(result, inner(so_far, right[then]))
            so_far = inner(so_far, left[then])
        results.append(result)
    return results


def runs(flags):
    """The maximal stretches [start, end) of true flags."""
    edges = [
        i
        for i, pair in enumerate(zip([False, *flags], [*flags, False], strict=True))
        if pair[0] != pair[1]
    ]
    return list(zip(edges[::2], edges[1::2], strict=True))


def formulas(operators=(*UNARY, "until", "since"), bounded=False):
    atoms = st.tuples(st.sampled_from(SIGNALS), st.sampled_from(list(TESTS)), st.integers(0, 3))
    widths = st.integers(0, 6) if bounded else st.none() | st.integers(0, 6)

    @st.composite
    def temporal(draw, operands):
        op = draw(st.sampled_from(operators))
        low, width = draw(st.sampled_from([0, 0, 1, 2, 4])), draw(widths)
        taken = [draw(operands) for _ in range(1 if op in UNARY else 2)]
        return (op, low, None if width is None else low + width, *taken)

    def extend(operands):
        connectives = st.sampled_from(["and", "or", "->", "<->"])
        return st.one_of(
            temporal(operands),
            st.tuples(connectives, operands, operands),
            st.tuples(st.just("not"), operands),
        )

    return extend(st.recursive(atoms, extend, max_leaves=3))


def random_run(random, unknown):
    """Events on a topic for each signal at irregular times, and the trace that they stand for."""
    events, trace, held = [], [], {}
    values = [0.0, 0.5, 1.0, 2.0, 2.5, 3.0, 4.0] + [None] * unknown
    size, rate = random.randint(1, 50), random.choice([0.1, 0.3, 0.8])
    for time in range(size):
        for name in SIGNALS:
            if time in (0, size - 1) or random.random() < rate:
                held[name] = random.choice(values)
                events.append(Event(time, name, {"data": held[name]}))
        trace.append(dict(held))
    return events, trace


HEAD = "[signals]\n" + "\n".join(f'{name} = "{name}:data"' for name in SIGNALS)
