import json
import math

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playprobe.oracle.language.ambiguity import NOT_FINITE
from playprobe.protocol.payloads import LARGEST, decoder, from_json, to_json

LEAVES = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.text(max_size=4)


def documents(leaves, keys=None):
    keys = st.text(max_size=3) if keys is None else keys
    return st.recursive(
        leaves, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=8
    )


@given(documents(LEAVES | st.floats(-1e308, 1e308)))
def test_both_encodings_give_the_document(document):
    assert decoder("json")(json.dumps(document).encode()) == document
    assert decoder("msgpack")(msgpack.packb(document)) == document


@given(documents(LEAVES | st.floats() | st.binary(max_size=3), st.integers(0, 9) | st.binary()))
def test_whatever_is_decoded_survives_a_trace(document):
    decoded = decoder("msgpack")(msgpack.packb(document))
    assert from_json(to_json(decoded)) == decoded


@given(st.binary(max_size=20), st.sampled_from(["json", "msgpack"]))
def test_noise_is_a_value_error_or_storable(noise, encoding):
    try:
        decoded = decoder(encoding)(noise)
    except ValueError as error:
        assert str(error).startswith("not ")
    else:
        assert from_json(to_json(decoded)) == decoded


def test_a_laser_that_sees_nothing_reads_as_far_away():
    ranges = decoder("json")(b"[Infinity, -Infinity, NaN]")
    assert ranges == [math.inf, -math.inf, None]


@pytest.mark.parametrize(("encoding", "pack"), [("json", json.dumps), ("msgpack", msgpack.packb)])
def test_a_bridges_null_stays_apart_from_nan_in_a_trace(encoding, pack):
    decoded = decoder(encoding, NOT_FINITE)(pack({"ranges": [None, math.nan, math.inf]}))
    assert from_json(to_json(decoded)) == decoded == {"ranges": [NOT_FINITE, None, math.inf]}


def test_limits():
    with pytest.raises(ValueError, match="deeper than 64"):
        decoder("json")(b"[" * 65 + b"]" * 65)
    with pytest.raises(ValueError, match="limit of 16 MB"):
        decoder("msgpack")(bytes(LARGEST + 1))
