import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given, settings
from hypothesis import strategies as st

from playprobe.core.errors import InputError
from playprobe.skills.inputs import any_input
from playprobe.worlds.gym.spaces import action_in, axes_of, misfits, signals_of

shapes = st.lists(st.integers(1, 3), max_size=2).map(tuple)
leaves = st.one_of(
    st.builds(spaces.Discrete, st.integers(1, 5), start=st.integers(-2, 2)),
    st.builds(spaces.MultiBinary, st.integers(1, 3)),
    st.builds(spaces.MultiDiscrete, st.lists(st.integers(1, 4), min_size=1, max_size=3)),
    st.builds(spaces.Box, st.sampled_from([-np.inf, -0.3]), st.sampled_from([0.1, np.inf]), shapes),
    st.builds(spaces.Box, st.just(1), st.just(200), shapes, st.just(np.uint8)),
)
any_space = st.recursive(
    leaves,
    lambda parts: (
        st.lists(parts, min_size=1, max_size=3).map(spaces.Tuple)
        | st.dictionaries(st.sampled_from("abc"), parts, min_size=1).map(spaces.Dict)
    ),
    max_leaves=4,
)


@settings(max_examples=60)
@given(any_space, st.randoms())
def test_any_input_is_an_action_of_the_space_and_reads_back_as_it_was(space, chance):
    axes = axes_of(space, "it")
    values = any_input(axes, chance).values
    action = action_in(space, iter(values))
    assert space.contains(action)
    assert not list(misfits(space, action, "it"))
    expected = {axis.name: value for axis, value in zip(axes, values, strict=True)}
    assert signals_of(action, "it") == pytest.approx(expected)


@settings(max_examples=60)
@given(leaves, st.integers(-3, 3))
def test_gymnasium_agrees_on_what_is_outside_a_space(space, shift):
    space.seed(0)
    value = np.asarray(space.sample()) + np.asarray(shift).astype(space.dtype)
    assert (not list(misfits(space, value, "it"))) == space.contains(np.asarray(value))


@pytest.mark.parametrize("value", [None, "ab", [1, [2]], {"b": 0}, np.zeros(())])
def test_a_value_of_another_form_is_one_fault(value):
    box = spaces.Box(0, 1, (2,))
    for space in (box, spaces.Dict(a=box), spaces.Tuple((box,))):
        assert [fault.key for fault in misfits(space, value, "obs")] == ["obs form"]


def test_a_wider_number_at_the_bound_is_no_fault():
    assert not list(misfits(spaces.Box(-0.07, 0.07, (1,)), np.array([0.07]), "obs"))


def test_an_image_is_summed_up():
    image = np.full((84, 84, 3), 7, np.uint8)
    assert signals_of({"a view": image}, "obs") == {
        f"obs_a_view_{name}": 7 for name in ("min", "mean", "max")
    }


def test_actions_that_are_no_numbers_are_refused():
    with pytest.raises(InputError, match="Wrap the environment"):
        axes_of(spaces.Text(5), "action")
