from functools import reduce
from operator import and_

from hypothesis import given
from hypothesis import strategies as st

from playprobe.skills.parity import Span, bits, is_odd

ALL = 2**6 - 1
masks = st.integers(0, ALL)


@given(masks, st.lists(masks, max_size=8), masks)
def test_conclusions_agree_with_trying_every_wiring(wiring, sightings, likely):
    span, outcomes = Span(), 0
    for vector in sightings:
        residue, parts = span.reduce(vector)
        if residue:
            outcomes |= span.add(vector) * is_odd(vector & wiring)
        else:
            assert is_odd(parts & outcomes) == is_odd(vector & wiring)
    possible = [
        other
        for other in range(ALL + 1)
        if all(is_odd(vector & other) == is_odd(vector & wiring) for vector in sightings)
    ]

    assert span.certain(outcomes) == reduce(and_, possible)
    assert span.explain(outcomes, list(bits(likely)), list(bits(ALL & ~likely))) in possible
