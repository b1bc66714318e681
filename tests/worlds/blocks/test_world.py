import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import playprobe
from playprobe.core.action import Press
from playprobe.worlds.blocks import BlocksOptions
from playprobe.worlds.blocks.generator import generate
from playprobe.worlds.blocks.structure import Bug, Stroke, Structure
from playprobe.worlds.blocks.world import BlockWorld

CROSS = [(1, 1), (0, 1), (2, 1), (1, 0), (1, 2)]


def cross(*bugs):
    return BlockWorld(Structure(3, dict.fromkeys(CROSS, "medical"), dict.fromkeys(CROSS, 40), bugs))


def act(world, *names):
    world.step({f"player{n}": Press(name) for n, name in enumerate(names, 1)})
    return {entity.id: entity.properties.get("integrity") for entity in world.truth()}


@settings(max_examples=30)
@given(st.integers(0, 1000), st.integers(1, 25))
def test_maps_are_connected_and_every_bug_can_strike_at_the_start(seed, blocks):
    structure = generate(seed, BlocksOptions(size=5, blocks=blocks))
    field = nx.grid_2d_graph(range(-1, 6), range(-1, 6))
    assert len(structure.types) == blocks and nx.is_connected(field.subgraph(structure.types))
    air = field.subgraph(cell for cell in field if not structure.integrity.get(cell))
    outside = nx.node_connected_component(air, (-1, -1))
    strokes = set(structure.strokes(structure.integrity))
    reachable = {cell for cell in structure.types if outside.intersection(field[cell])}
    assert {stroke.cell for stroke in strokes} == reachable
    assert {stroke for bug in structure.bugs for stroke in bug if stroke} <= strokes


def test_grinding_a_block_away_opens_the_one_behind_it():
    world = cross()
    assert act(world, "grind_1_1")["block_1_1"] == 40
    assert "use_1_1" not in act(world, "grind_0_1")
    assert "use_1_1" in (after := act(world, "grind_0_1")) and "use_0_1" not in after
    assert "use_1_1" not in act(world, "weld_0_1")


def test_welding_takes_materials():
    world = cross()
    for _ in range(10):
        act(world, "weld_2_1")
    assert act(world, "weld_0_1")["block_0_1"] == 40
    assert act(world, "weld_0_1", "weld_0_1")["block_0_1"] == 60


def test_a_bug_for_two_needs_both_in_one_step():
    world = cross(Bug(Stroke("weld", (0, 1)), Stroke("use", (1, 0))))
    act(world, "use_1_0")
    assert act(world, "weld_0_1")["block_0_1"] == 60
    assert act(world, "use_1_0", "weld_0_1")["block_0_1"] == 40


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [("blocks:x", {}, "like blocks:7"), ("blocks:1", {"size": 2}, "do not fit")],
)
def test_refusals(tmp_path, target, options, cause):
    with pytest.raises(playprobe.InputError, match=cause):
        playprobe.play(target, out=tmp_path, options=options)
