from hypothesis import given
from hypothesis import strategies as st

from playprobe.run.shrink import shrink


def is_part_of(part, whole):
    rest = iter(whole)
    return all(item in rest for item in part)


@given(st.lists(st.integers(0, 4), max_size=10), st.integers(2, 5))
def test_no_item_can_be_dropped_whatever_the_failure_depends_on(items, modulus):
    def holds(part):
        return hash(tuple(part)) % modulus == hash(tuple(items)) % modulus

    kept = shrink(items, holds)

    assert holds(kept) and is_part_of(kept, items)
    assert not any(holds(kept[:i] + kept[i + 1 :]) for i in range(len(kept)))


def test_a_switch_that_is_used_twice_is_dropped_twice():
    def holds(part):
        return part.count("switch") % 2 == 0 and {"key", "door"} <= set(part)

    assert shrink(["switch", "key", "switch", "door"], holds) == ["key", "door"]


def test_a_long_plan_takes_few_replays():
    tried = []
    kept = shrink(range(1000), lambda part: tried.append(part) or {17, 800} <= set(part))
    assert (kept, len(tried) < 100) == ([17, 800], True)
