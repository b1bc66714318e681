import random
from collections import Counter
from pathlib import Path

from hypothesis import given, settings
from pydantic import TypeAdapter

import playprobe
from playprobe.agents.agent import Request
from playprobe.agents.replayer import Replayer
from playprobe.models.efsm import Model
from playprobe.models.files import read_model
from playprobe.models.machine import Machine
from playprobe.skills.plan import Call
from tests.levels import mazes, world_of

MANUAL = Path(__file__).parents[3] / "docs" / "baseline.md"


def carried_out(calls, world):
    replayer = Replayer(world.traits, calls, 0, pursues=False)
    while (action := replayer.act(world.observe("p"))) is not Request.STOP:
        world.step({"p": action})
    return replayer.done == len(calls)


@settings(max_examples=8)
@given(text=mazes())
def test_walking_the_model_agrees_with_the_world(text, tmp_path_factory):
    folder = tmp_path_factory.mktemp("maze")
    (folder / "level.csv").write_text(text)
    result = playprobe.play(folder / "level.csv", out=folder)
    model = read_model(folder / "model.json", "")
    machine, chance = Machine(model), random.Random(0)
    shows = {state.id: state.shows for state in model.states}
    usable = {each.uses for each in model.transitions} - {None}
    assert len(usable) == result.coverage["interactables"].covered

    for length in (0, 1, 2, 4, 8, 16):
        state, values, calls, uses = model.start, machine.initial, [], Counter([""])
        for _ in range(length):
            if steps := [step for step in machine.steps[state] if step.is_enabled(values)]:
                step = chance.choice(steps)
                state, values = step.transition.target, step.after(values)
                calls += TypeAdapter(list[Call]).validate_python(step.transition.calls)
                uses[step.transition.uses] += 1
        world = world_of(text)
        assert carried_out(calls, world)
        truth = {entity.id: entity.properties for entity in world.truth()}
        for aspect in model.evidence.aspects:
            if aspect.property == "open" and aspect.entity in shows[state]:
                index = machine.index.get(aspect.variable)
                changed = index is not None and values[index] != machine.initial[index]
                assert (aspect.initial != changed) == truth[aspect.entity]["open"]
                assert not any(sum(uses[c] for c in group) % 2 for group in aspect.unsure)


def test_the_manual_names_every_key_of_a_model():
    root = Model.model_json_schema()
    keys = {key for schema in (root, *root["$defs"].values()) for key in schema["properties"]}
    text = "".join(page.read_text("utf-8") for page in (MANUAL, MANUAL.with_name("models.md")))
    assert {key for key in keys if f"`{key}`" not in text} == set()
