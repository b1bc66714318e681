from collections import Counter

import pytest

from playprobe import InputError
from playprobe.api.models import level_of, open_model
from playprobe.formats.evombt.generator import PRESETS, random_maze
from playprobe.worlds.lab.model import model_of_level


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_keeps_to_the_published_rules(preset):
    recipe = PRESETS[preset]
    maze = random_maze(preset, recipe)
    sides = Counter(site.room for site in maze.sites if site.is_side)
    assert max(sides.values()) <= 3
    assert {site.room for site in maze.sites} == sides.keys()
    assert {door for _, door in maze.links} == maze.doors.keys()
    assert len(maze.doors) <= recipe.doors
    if preset in ("medium", "large", "extreme"):
        assert len(maze.sites) == recipe.buttons + 2 * recipe.doors


@pytest.mark.parametrize(
    "name",
    [
        "large",
        "buttons=1,doors=0",
        "buttons=2,flags=3",
        *(f"medium:{n}:doors=11:mean=0" for n in range(4)),
    ],
)
def test_the_drawn_level_has_the_model_that_it_was_drawn_from(name):
    machine, level = open_model(f"evombt:{name}"), level_of(f"evombt:{name}")
    surveyed = model_of_level(level)
    assert not level.warnings
    assert {each.id: each for each in surveyed.transitions} == machine.transitions
    assert surveyed.start == machine.start


def test_one_seed_gives_one_model():
    models = [open_model(f"evombt:medium:{seed}").transitions for seed in ("1", "seed=1", "2")]
    assert models[0] == models[1] != models[2]


def test_a_maze_that_is_not_planar_has_a_model_but_no_level():
    assert len(open_model("evombt:impossible").index) > 90
    with pytest.raises(InputError, match="corridors would cross"):
        level_of("evombt:impossible")


@pytest.mark.parametrize(
    ("name", "message"),
    [("larg", "Did you mean 'large'"), ("door=3", "no setting"), ("doors=9999", "doors: .* 500")],
)
def test_a_bad_name_is_explained(name, message):
    with pytest.raises(InputError, match=message):
        open_model(f"evombt:{name}")
