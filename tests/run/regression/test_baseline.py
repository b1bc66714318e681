import json
import shutil
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import playprobe
from playprobe.findings.checks import DIFFERENCES
from playprobe.findings.finding import Finding
from playprobe.skills.plan import describe
from tests.levels import drawn, mazes
from tests.mutants import Original

HALL = """
    ##############
    #@.1.2.A..3.B!#
    ###############
"""
LINKS = "b1,dA", "b3,dB"
LOOP = {"id": "loop", "source": "area1", "target": "area1"}
TOY = f"python:{Path(__file__).parents[2] / 'toy.py'}:Corridor"
PANEL = f"python:{Path(__file__).with_name('panel.py')}:Panel"
SHELF = PANEL.replace(":Panel", ":Shelf")


class Builds:
    def __init__(self, folder):
        self.old, self.new = folder / "old.csv", folder / "new.csv"
        self.baseline, self.out = folder / "baseline", folder / "out"

    def record(self, text, **arguments):
        self.old.write_text(text)
        playprobe.play(self.old, out=self.baseline, **arguments)

    def compare(self, text, **arguments):
        self.new.write_text(text)
        arguments = {"out": self.out, "baseline": self.baseline, "seed": 1} | arguments
        return playprobe.play(self.new, **arguments)

    def differences(self, text):
        """Each must fail on the new build and pass on the old one."""
        result = self.compare(text)
        found = [finding for finding in result.findings if finding.kind in DIFFERENCES]
        assert result.exit == bool(found), result.doubts
        for finding in found:
            file = self.out / finding.replay
            assert [playprobe.replay(file, target=t).exit for t in (self.new, self.old)] == [1, 0]
        return {(finding.kind, *finding.entities): self.out / finding.replay for finding in found}


@pytest.fixture
def builds(tmp_path):
    builds = Builds(tmp_path)
    builds.record(drawn(HALL, *LINKS))
    return builds


def steps(file):
    return [describe(call) for call in Finding.read(file).calls]


@settings(max_examples=10)
@given(text=mazes(), data=st.data())
def test_a_changed_link_is_caught_exactly_if_a_player_could_see_it(text, data, tmp_path_factory):
    original, builds = Original(text), Builds(tmp_path_factory.mktemp("maze"))
    assume(original.doors)
    mutant = data.draw(st.sampled_from(original.mutants()))
    builds.record(text)

    found = [(kind, names) for kind, *names in builds.differences(mutant.text)]

    assert bool(found) == original.shows(mutant)
    links = [(kind, names) for kind, names in found if kind != "unreachable"]
    assert len(links) == bool(found)
    for kind, names in links:
        assert {mutant.button, mutant.door} <= set(names)
        assert kind in ("changed", "new_link" if mutant.added else "lost_link")


def test_a_lost_link_is_named_with_what_it_cuts_off(builds):
    found = builds.differences(drawn(HALL, "b1,dA"))
    assert found.keys() == {("lost_link", "b3", "dB"), ("unreachable", "Finish")}
    assert steps(found["lost_link", "b3", "dB"]) == ["use(b1)", "use(b3)", "look_at(dB)"]


def test_a_link_that_moved_is_a_lost_and_a_new_one(builds):
    found = builds.differences(drawn(HALL, "b2,dA", "b3,dB"))
    assert found.keys() == {("lost_link", "b1", "dA"), ("new_link", "b2", "dA")}


def test_a_link_from_a_new_button_is_new(builds):
    found = builds.differences(drawn(HALL.replace("@.", "@4"), *LINKS, "b4,dA"))
    assert found.keys() == {("new_link", "b4", "dA")}


def test_a_door_that_starts_open_has_changed(builds):
    found = builds.differences(drawn(HALL, *LINKS, A="f:od>w^dA"))
    assert steps(found["changed", "dA"]) == ["look_at(dA)"]


def test_what_a_wall_cuts_off_is_unreachable(builds):
    found = builds.differences(drawn(HALL.replace("A..", "A#."), *LINKS))
    assert found.keys() == {("unreachable", name) for name in ("b3", "dB", "Finish")}


def test_moved_furniture_and_another_route_are_no_difference(builds):
    moved = """
        ################
        #2.t..##..3.B!.#
        #@.t.1A...######
        #.....##########
        ################
    """
    assert not builds.differences(drawn(moved, *LINKS, t="f:t"))


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("", {}),
        ("theme", {}),
        ("plus", {("lost_link", "red", "score"): ["use(red)"]}),
        ("off", {("lost_link", "blue", "lamp"): ["use(green)", "use(blue)"]}),
        ("guarded", {("new_link", "blue", "score"): ["use(blue)"]}),
        ("crossed", {("new_link", "red", "lamp"): ["use(red)"]}),
    ],
)
def test_counters_and_switches_that_do_not_flip_are_compared(change, expected, tmp_path):
    playprobe.play(PANEL, out=tmp_path / "old")
    options = {"change": change}
    result = playprobe.play(PANEL, out=tmp_path, baseline=tmp_path / "old", seed=1, options=options)
    files = {(f.kind, *f.entities): tmp_path / f.replay for f in result.findings}
    assert {key: steps(file)[1:-1] for key, file in files.items()} == expected
    assert result.exit == bool(expected)
    for file in files.values():
        assert [playprobe.replay(file, options={"change": c}).exit for c in (change, "")] == [1, 0]


def test_a_vase_that_opens_nothing_does_not_excuse_a_switch_out_of_reach(tmp_path):
    playprobe.play(SHELF, out=tmp_path / "old")
    result = playprobe.play(SHELF, out=tmp_path, baseline=tmp_path / "old", options={"bug": "high"})
    assert [(each.kind, *each.entities) for each in result.findings] == [("unreachable", "blue")]


@pytest.mark.parametrize("shelf", [SHELF, SHELF.replace(":Shelf", ":KnownShelf")])
def test_what_no_longer_turns_up_is_blamed_on_what_brought_it_out(shelf, tmp_path):
    playprobe.play(shelf, out=tmp_path / "old")
    result = playprobe.play(shelf, out=tmp_path, baseline=tmp_path / "old", options={"bug": "mute"})
    (lost,) = (each for each in result.findings if each.kind == "lost_link")
    assert (lost.entities, steps(file := tmp_path / lost.replay)) == (
        ["green", "note"],
        ["use(green)"],
    )
    assert [playprobe.replay(file, options={"bug": bug}).exit for bug in ("mute", "")] == [1, 0]


def test_a_switch_whose_only_effect_was_on_itself_loses_a_link_when_dead(tmp_path):
    playprobe.play(TOY, out=tmp_path / "old")
    result = playprobe.play(TOY, out=tmp_path, baseline=tmp_path / "old", options={"bug": "dead"})
    assert (result.findings[0].kind, result.findings[0].entities) == ("lost_link", ["green"])
    file = tmp_path / result.findings[0].replay
    assert [playprobe.replay(file, options={"bug": bug}).exit for bug in ("dead", "")] == [1, 0]


def test_a_comparison_that_a_budget_cut_short_is_no_answer(builds):
    assert builds.compare(drawn(HALL, *LINKS), steps=40).exit == 3
    shutil.rmtree(builds.baseline)
    builds.record(drawn(HALL, *LINKS), steps=40)
    result = builds.compare(drawn(HALL, *LINKS))
    assert (result.exit, "baseline's run was cut short" in result.doubts[0]) == (3, True)


def test_a_baseline_that_is_the_output_folder_survives(builds):
    before = (builds.baseline / "model.json").read_bytes()
    exits = [builds.compare(drawn(HALL, "b1,dA"), out=builds.baseline).exit for _ in range(2)]
    assert (exits, (builds.baseline / "model.json").read_bytes()) == ([1, 1], before)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (None, "there is no such baseline"),
        ({"format": 2}, "newer than this Playprobe"),
        ({"evidence": None}, "not learned by a run"),
        ({"transitions": [LOOP | {"calls": [{"skill": "fly"}]}]}, "transition 'loop': call"),
        ({"states": 5}, "states: .* Give the --out folder"),
        ({"evidence": {"seed": 0, "complete": True, "entities": {"cat": None}}}, "such as cat"),
    ],
)
def test_a_bad_baseline_is_refused(edit, message, builds):
    model = json.loads((file := builds.baseline / "model.json").read_text())
    file.unlink()
    if edit:
        file.write_text(json.dumps(model | edit))
    with pytest.raises(playprobe.InputError, match=message):
        builds.compare(drawn(HALL, *LINKS))
