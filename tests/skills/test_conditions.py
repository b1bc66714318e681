import pytest

from playprobe.core.action import Move, Press
from playprobe.skills.conditions import Condition
from playprobe.skills.memory import Memory
from tests.levels import drawn, world_of


@pytest.fixture
def memory():
    """Of an agent that saw dA and b1, and has walked out of sight of dA."""
    world = world_of(drawn("A.@.....1.........2", "b1,dA"), view_distance=3)
    memory = Memory(world.traits)
    memory.press = lambda: (world.step({"p": Press("b1")}), memory.update(world.observe("p")))
    for _ in range(10):
        memory.update(world.observe("p"))
        world.step({"p": Move((8, 0, 0))})
    return memory


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("not dA.open", True, None),
        ("b1.on", False, True),
        ("b1.on or b2.on", None, True),
        ("b1.on -> dA.open", True, None),
        ("distance(agent, b1) < 1 and agent.health == 100", True, True),
        ("not known(b2)", None, None),
    ],
)
def test_what_is_out_of_sight_counts_only_until_the_next_use(text, before, after, memory):
    condition = Condition(text)
    assert condition.holds(memory) is before
    memory.press()
    assert condition.holds(memory) is after


def test_it_tells_what_was_last_seen_and_when(memory):
    account = Condition("dA.open and b11.on").last_seen(memory)
    assert account.startswith("dA was last seen at 0.1 s with open = false. b11 was never seen.")
    assert "Did you mean 'b1'?" in account
