import pytest
from hypothesis import given, settings

import playprobe
from playprobe.formats.level import parse_level, read_level
from tests.decidable import search_all_states
from tests.levels import drawn, mazes


def play(text, folder, **options):
    (folder / "level.csv").write_text(text)
    return playprobe.play(folder / "level.csv", out=folder, options=options)


def blamed(result, kind):
    return {name for f in result.findings if f.kind == kind for name in f.entities}


@settings(max_examples=40)
@given(text=mazes())
def test_any_maze_gives_all_decidable_links_and_no_false_word(text, tmp_path_factory):
    level = parse_level(text, "level.csv")
    result = play(text, tmp_path_factory.mktemp("maze"))
    truth = search_all_states(level)

    assert result.ended == "saturated"
    assert truth.links <= set(result.links) <= set(level.links)
    assert set(result.coverage["interactables"].unreachable).isdisjoint(truth.usable)
    assert result.coverage["interactables"].covered == len(truth.usable)
    assert blamed(result, "never_opens").isdisjoint(truth.opened)
    assert blamed(result, "never_usable").isdisjoint(truth.usable)
    assert blamed(result, "no_effect") == truth.usable - {button for button, _ in level.links}


@pytest.mark.parametrize(
    "pattern", ["gymsolver/BM2021_diff3*", "iv4xrdemo/buttons_doors_1.csv", "rlbt/samira_4room.csv"]
)
def test_published_levels_give_all_decidable_links_and_no_other(pattern, shared, tmp_path):
    paths = sorted((shared / "levels").glob(pattern))
    assert paths
    for path in paths:
        level, result = read_level(path), playprobe.play(path, out=tmp_path)
        assert search_all_states(level).links <= set(result.links) <= set(level.links), path.name
        assert not result.coverage["interactables"].undecided


def test_a_change_out_of_sight_is_not_blamed_on_the_last_press(tmp_path):
    picture = """
        ##############
        #1.@.2.3.....#
        ############.#
        #.4..A.......#
        ##############
    """
    result = play(drawn(picture, "b1,dA"), tmp_path, view_distance=3)
    assert result.links == [("b1", "dA")]
    assert result.coverage["interactables"].covered == 4


def test_a_monster_in_a_gap_makes_nothing_unusable(tmp_path):
    picture = """
        ##########
        #...#....#
        #@..m...1#
        #...#....#
        ##########
    """
    result = play(drawn(picture, m="f:m^imp"), tmp_path)
    assert not blamed(result, "never_usable")


def test_a_gap_behind_a_closed_door_is_tried_from_another_side(tmp_path):
    picture = """
        #####
        #...#
        #. A#
        ###@#
        #####
        """
    result = play(drawn(picture), tmp_path)
    assert [each.kind for each in result.findings if each.severity == "error"] == ["fell_out"]


def test_fire_is_walked_round(tmp_path):
    picture = """
        #########
        #@.***.1#
        #.......#
        #########
    """
    (tmp_path / "rules.toml").write_text('[[rules]]\nname="x"\nrequire="agent.health == 100"')
    (tmp_path / "level.csv").write_text(drawn(picture))
    result = playprobe.play(
        tmp_path / "level.csv", out=tmp_path, rules=tmp_path / "rules.toml", steps=40
    )
    assert (result.cost.interactions > 0, result.rules[0].verdict) == (True, "passed")


def test_a_team_mate_may_hold_the_key_so_nothing_is_called_unreachable(tmp_path):
    picture = """
        #############
        #@.1.A.2.#q3#
        #############
    """
    result = play(drawn(picture, "b3,dA", q="f:a^q"), tmp_path)
    assert not blamed(result, "never_opens")
    assert result.coverage["interactables"].undecided == ["b2", "b3"]
