import pytest
from hypothesis import given
from hypothesis import strategies as st

from playprobe.expressions import (
    Apply,
    Constant,
    ExpressionError,
    Name,
    Quantified,
    Span,
    parse,
    parse_span,
)


def shape(node):
    match node:
        case Apply(op, args, (0, None)):
            return (op, *map(shape, args))
        case Apply(op, args, window):
            return (op, window, *map(shape, args))
        case Quantified(every, variable, over, body):
            return ("all" if every else "some", variable, shape(over), shape(body))
        case Name(parts):
            return ".".join(parts)
        case Constant(value) | Span(value):
            return value


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("a or b and c", "a or (b and c)"),
        ("a -> b -> c", "a -> (b -> c)"),
        ("a or b -> c <-> d", "((a or b) -> c) <-> d"),
        ("not a > 1 and b", "(not (a > 1)) and b"),
        ("always a -> eventually b", "(always a) -> (eventually b)"),
        ("not a until b and c", "((not a) until b) and c"),
        ("a until b since c", "a until (b since c)"),
        ("a - b - c * -d ^ 2", "(a - b) - (c * (-(d ^ 2)))"),
        ("a->b", "a implies b"),
        ("0 < x <= 1", "(0 < x) and (x <= 1)"),
        ("A contains B or C", "(A contains B) or C"),
        ("a -> for all d in door: b and c -> d", "a -> (for all d in door: ((b and c) -> d))"),
        ("!a && b || x = 1", "((not a) and b) or (x == 1)"),
        ("NOT a AND Eventually[0, 1 s] b", "(not a) and (eventually[0s, 1000ms](b))"),
        ("-a[0].b ^ 0x10 > 0b11", "(-((a[0].b) ^ 16)) > 3"),
        ("ABS(x) ≤ 1", "abs(x) <= 1"),
    ],
)
def test_binding_and_spellings(text, bracketed):
    assert shape(parse(text)) == shape(parse(bracketed))


@pytest.mark.parametrize(
    "name", ["notes", "order", "android", "once_more", "forward", "größe", "s"]
)
def test_a_name_may_start_like_a_keyword(name):
    assert shape(parse(f"{name} and {name}.open")) == ("and", name, f"{name}.open")


def test_names_text_and_windows():
    assert parse("`Cube (1)`.in.always").parts == ("Cube (1)", "in", "always")
    assert shape(parse("once[0.1s, inf](mode == 'a b')")) == (
        "once",
        (100_000_000, None),
        ("==", "mode", "a b"),
    )


@pytest.mark.parametrize(
    ("text", "ns"),
    [("0.3s", 300_000_000), ("1.5min", 90 * 10**9), ("1e3 ms", 10**9), ("0", 0), ("7µs", 7000)],
)
def test_spans_are_exact(text, ns):
    assert parse_span(text) == ns


@pytest.mark.parametrize(
    ("text", "words", "at"),
    [
        ("", "ends too early", 0),
        ("(a > 1", "')' is missing", 6),
        ("a > 1 adn b", "Did you mean 'and'", 6),
        ("eventualy[0s, 1s](a)", "Did you mean 'eventually'", 9),
        ("always[0, 3](a)", "units", 10),
        ("always[3s, 1s](a)", "ends before it starts", 7),
        ("always[0s, 1e99h](a)", "limit", 11),
        ("x < 1,5", "decimal point", 5),
        ("x < 30 cm", "Only times have units", 7),
        ("eventually[3s](a)", "two bounds", 13),
        ("eventually(0s, 3s)(a)", "two bounds", 13),
        ("once[0s, 3sec](a)", "two bounds", 10),
        ("F[0s, 3s](a)", "always or eventually", 1),
        ("distance(a, [1, 0, 2])", "vector(x, y, z)", 12),
        ("distance(a, (1,0,2))", "vector(x, y, z)", 14),
        ("position[up] < 1", "[signals]", 8),
        ("F[0:3](a)", "always or eventually", 6),
        ("flags & 4", "bitand", 6),
        ("if a then b", "and, or, not and ->", 3),
        ("a $ b", "'$' is not expected after 'a'", 2),
        ("__import__('os').system('x')", "not expected", 16),
        ("not " * 100 + "a", "deeper than the limit", 244),
        ("a" * 30_000, "longer than the limit", 0),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_give_the_cause_and_the_place(text, words, at):
    with pytest.raises(ExpressionError) as caught:
        parse(text)
    assert words in str(caught.value)
    assert caught.value.at == at


LEVELS = {"iff": 0, "implies": 1, "until": 4, "+": 7, "-": 7, "*": 8, "/": 8}
sums = st.recursive(
    st.sampled_from(["a", "b.c", 1.0]),
    lambda inner: st.tuples(st.sampled_from("+-*/"), inner, inner),
    max_leaves=5,
)
trees = st.recursive(
    sums,
    lambda inner: st.tuples(st.sampled_from(["iff", "implies", "until"]), inner, inner),
    max_leaves=5,
)


def written(tree, least=0):
    """With no more brackets than the documented binding needs."""
    if not isinstance(tree, tuple):
        return str(tree)
    op, left, right = tree
    level = LEVELS[op]
    groups_left, groups_right = op in "+-*/", op in ("implies", "until")
    sides = written(left, level + (not groups_left)), written(right, level + (not groups_right))
    text = f" {op} ".join(sides)
    return f"({text})" if level < least else text


@given(trees)
def test_a_written_tree_parses_to_itself(tree):
    assert shape(parse(written(tree))) == tree


@given(st.lists(st.sampled_from([*"a1()[],.:<=-!`'é\n", "1s", " and ", "once", " in ", "exists "])))
def test_any_text_gives_a_tree_or_a_clear_error(words):
    text = "".join(words)
    try:
        assert parse(text).text in text
    except ExpressionError as error:
        assert 0 <= error.at <= len(text)
