"""EvoMBT's random levels, named like `evombt:large`, `evombt:large:7` or `evombt:doors=9`."""

import re

from playprobe.core.errors import InputError, suggest
from playprobe.core.options import parse_options
from playprobe.formats.evombt.drawing import draw
from playprobe.formats.evombt.generator import PRESETS, Recipe, random_maze
from playprobe.models.efsm import Model
from playprobe.models.maze import model_of_maze

SCHEME = "evombt:"


def random_model(name: str) -> Model:
    """Its skill calls fit the level of the same name, if there is one."""
    maze = random_maze(name, _recipe(name))
    drawing = draw(maze)
    return model_of_maze(drawing.maze if drawing else maze)


def random_level(name: str) -> str:
    """The content of its CSV file."""
    if drawing := draw(random_maze(name, _recipe(name))):
        return drawing.csv
    raise InputError(
        f"{name}: its corridors would cross, so there is a model but no level. "
        "Try another seed, or fewer doors."
    )


def _recipe(name: str) -> Recipe:
    values: dict[str, object] = {}
    for word in filter(None, re.split(r"[:,\s]", name.lower().removeprefix(SCHEME))):
        key, is_setting, value = word.partition("=")
        if is_setting or word.isdecimal():
            values[key if is_setting else "seed"] = value or word
        elif word in PRESETS:
            values = PRESETS[word].model_dump() | values
        else:
            hint = suggest(word, PRESETS) or f" There are: {', '.join(PRESETS)}."
            raise InputError(f"{name}: '{word}' is no preset.{hint}")
    if unknown := values.keys() - Recipe.model_fields.keys():
        known = ", ".join(Recipe.model_fields)
        raise InputError(f"{name}: '{min(unknown)}' is no setting. There are: {known}.")
    (recipe,) = parse_options(values, Recipe)
    assert isinstance(recipe, Recipe)
    return recipe
