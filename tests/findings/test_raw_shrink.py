from hypothesis import given
from hypothesis import strategies as st

from playprobe.findings.raw_shrink import shrink_raw
from playprobe.skills.plan import HoldControls

HOLDS = st.builds(
    HoldControls,
    controls=st.lists(st.sampled_from("abcd"), unique=True).map(tuple),
    ticks=st.integers(1, 40),
    rest=st.integers(0, 40),
)


def attempt(plan):
    """It fails when b is held 100 ticks or more after a was first."""
    ticks, since = 0, None
    for index, call in enumerate(plan):
        if "b" in call.controls and since is not None and ticks - since >= 100:
            return plan[: index + 1]
        since = ticks if since is None and "a" in call.controls else since
        ticks += call.ticks + call.rest
    return None


@given(st.lists(HOLDS, max_size=15), st.lists(HOLDS, max_size=15))
def test_only_the_inputs_that_matter_are_left_and_the_time_between_them(before, between):
    first, last = HoldControls(controls=("a", "c"), ticks=100), HoldControls(controls=("d", "b"))
    shrunk = shrink_raw(attempt([*before, first, *between, last]), attempt)
    assert attempt(shrunk) == shrunk
    assert [call.controls for call in shrunk if call.controls] == [("a",), ("b",)]
