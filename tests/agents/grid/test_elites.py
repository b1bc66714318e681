from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playprobe.agents.papers.grid.elites import Grid, Repertoire

TYPES, TARGETS = [0, 1, 2, 0, 1, 0, 1], [0, 0, 0, 1, 1, 2, 2]
REPERTOIRE = Repertoire(TYPES, TARGETS, [(x, 0, 0) for x in TARGETS], (2, 3))
PAIRS = st.lists(st.lists(st.integers(0, 6), min_size=3, max_size=3), min_size=2, max_size=2)

pytestmark = pytest.mark.xdist_group("pyribs")


@settings(max_examples=50)
@given(PAIRS, PAIRS)
def test_measures_and_similarity_are_those_of_the_paper(ours, theirs):
    actions = [action for row in ours for action in row]
    shares = [max(Counter(labels[a] for a in actions).values()) / 6 for labels in (TYPES, TARGETS)]
    score = sum(
        (TYPES[a] == TYPES[b]) / 2 + (TARGETS[a] == TARGETS[b]) / 2
        for rows in product(ours, theirs)
        for a, b in zip(*rows, strict=True)
    )
    left, right = np.array([ours]), np.array([theirs])
    assert REPERTOIRE.repetition(left)[0] == pytest.approx(shares)
    assert REPERTOIRE.similarities(left, right)[0, 0] == pytest.approx(score / 12)


def test_each_cell_gets_an_elite_of_its_own_repetition():
    grid = Grid(REPERTOIRE, 2, np.random.default_rng(0), seeks_meetings=False)
    grid.fill(500)
    halves = {tuple(shares >= 2 / 3) for shares in REPERTOIRE.repetition(grid.elites)}
    assert len(halves) == grid.cells == 4


def test_seeking_meetings_leaves_no_turn_to_waste():
    grid = Grid(REPERTOIRE, 2, np.random.default_rng(0), seeks_meetings=True)
    grid.fill(100)
    turns = {tuple(sorted(turn)) for elite in grid.elites for turn in elite.T}
    assert len(turns) == 4 * 3 and all(abs(TARGETS[a] - TARGETS[b]) <= 1 for a, b in turns)


def test_an_axis_with_one_value_has_one_cell():
    grid = Grid(
        Repertoire([0] * 4, [0, 1, 2, 3], [(0, 0, 0)] * 4, (2, 4)),
        3,
        np.random.default_rng(0),
        seeks_meetings=False,
    )
    grid.fill(500)
    assert len(grid.elites) == grid.cells == 3
