from hypothesis import given, settings

from playprobe.api.models import open_model
from playprobe.formats.level import parse_level
from playprobe.worlds.lab.model import model_of_level
from tests.decidable import search_all_states
from tests.levels import drawn, mazes


def model_of(text):
    return model_of_level(parse_level(text, "level.csv"))


def test_the_level_of_the_paper_has_the_size_that_it_reports(shared):
    machine = open_model(shared / "levels/rlbt/RL_mbt_random_large.csv")
    assert (len(machine.states), len(machine.transitions), len(machine.index)) == (50, 194, 15)


def test_walks_crossings_and_presses():
    picture = """
        ###########
        #@1..A.!#3#
        ###########
    """
    model = model_of(drawn(picture, "b1,dA,dA,dA"))
    assert {each.id: (each.guard, each.effects) for each in model.transitions} == {
        "toggle:b1": ("true", {"dA.open": "not dA.open"}),
        "dA->dA+": ("dA.open", {}),
        "dA+>dA-": ("dA.open", {}),
        **dict.fromkeys(["b1>dA-", "dA->b1", "dA+>Finish", "Finish>dA+"], ("true", {})),
    }
    assert model.start == "b1"
    assert model.left_out == ["No one can walk to the button 'b3', even with all doors open."]


def test_a_drop_leads_one_way():
    model = model_of("|w,f,f,f,f:b^low\n|f:a^p:b^high\n")
    assert {each.id for each in model.transitions} == {"toggle:high", "toggle:low", "high>low"}


@settings(max_examples=25)
@given(mazes())
def test_the_model_opens_the_doors_that_a_player_can(text):
    level = parse_level(text, "level.csv")
    machine = open_model(model_of_level(level))
    reached, pending = set(), [(machine.start, machine.initial)]
    while pending:
        if (each := pending.pop()) not in reached:
            reached.add(each)
            pending += [(step.target, step.after(each[1])) for step in machine.enabled(*each)]
    doors = [variable.entity for variable in machine.model.variables.values()]
    opened = {
        door
        for _, values in reached
        for door, is_open in zip(doors, values, strict=True)
        if is_open
    }
    assert opened == search_all_states(level).opened
