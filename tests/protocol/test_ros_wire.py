import struct
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from playprobe.protocol.schemas import Schema, decoder_for

NUMBERS = ["bool", "int8", "uint16", "int32", "uint64", "float32", "float64"]
SEPARATOR = "=" * 80


def fields(kinds):
    field = st.tuples(st.sampled_from(kinds), st.sampled_from(["", "", "[]", "[2]"]))
    return st.lists(field, min_size=1, max_size=5)


def text(of):
    return "".join(f"{kind}{shape} f{number}\n" for number, (kind, shape) in enumerate(of))


def drawn(kind, shape, types, store, rng):
    """A value as `rosbags` takes it, and as we should give it."""
    if shape:
        length = 2 if shape == "[2]" else rng.randrange(3)
        pairs = [drawn(kind, "", types, store, rng) for _ in range(length)]
        theirs, ours = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        return np.array(theirs, kind) if kind in NUMBERS else theirs, ours
    if kind in types:
        pairs = [drawn(*field, types, store, rng) for field in types[kind]]
        message = store.types[f"p/msg/{kind}"](*(pair[0] for pair in pairs))
        return message, {f"f{number}": pair[1] for number, pair in enumerate(pairs)}
    value = "é" * rng.randrange(4) if kind == "string" else np.array(rng.randrange(99), kind).item()
    return value, value


@settings(max_examples=60)
@given(
    fields([*NUMBERS, "string", "Inner"]),
    fields([*NUMBERS, "string"]),
    st.sampled_from(["ros1", "little", "big"]),
    st.integers(0, 99),
)
def test_what_rosbags_serialises_comes_back(outer, inner, form, seed):
    definition = f"{text(outer)}{SEPARATOR}\nMSG: p/Inner\n{text(inner)}"
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(definition, "p/msg/Outer"))
    theirs, ours = drawn("Outer", "", {"Outer": outer, "Inner": inner}, store, Random(seed))
    if form == "ros1":
        raw = store.serialize_ros1(theirs, "p/msg/Outer")
    else:
        raw = store.serialize_cdr(theirs, "p/msg/Outer", little_endian=form == "little")
    schema = Schema("p/msg/Outer", "ros1" if form == "ros1" else "cdr", definition.encode())
    decode = decoder_for(schema)
    assert decode(bytes(raw)) == ours
    with pytest.raises(ValueError, match="too short"):
        decode(bytes(raw[:-1]))


def decoded(definition, raw, encoding):
    return decoder_for(Schema("p/msg/A", encoding, definition.encode()))(raw)


def test_where_the_two_versions_of_ros_differ():
    definition = f"byte b\nEmpty e\nuint8 after\n{SEPARATOR}\nMSG: p/Empty\n"
    assert decoded(definition, b"\xff\7", "ros1") == {"b": -1, "e": {}, "after": 7}
    assert decoded(definition, b"\0\1\0\0\xff\0\7", "cdr") == {"b": 255, "e": {}, "after": 7}
    stamp = decoded("time t", struct.pack("<II", 2**31, 5), "ros1")
    assert stamp == {"t": {"sec": 2**31, "nanosec": 5}}


def test_a_few_bytes_cannot_expand_without_end():
    with pytest.raises(ValueError, match="limit of 500,000"):
        decoded(f"Empty[] e\n{SEPARATOR}\nMSG: p/Empty\n", b"\xff" * 4, "ros1")
    with pytest.raises(ValueError, match="nested deeper"):
        decoded("A again", b"", "ros1")
