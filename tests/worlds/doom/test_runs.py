import os
import signal
import subprocess

import pytest

import playprobe
from playprobe.api.probes import conform
from playprobe.worlds.doom.world import DoomWorld
from tests.wads import EXIT, OPENER, Area, door, switch, write_wad

HALL = """
    ########
    #@.d.+x#
    #s######
    ########
"""


def hall(folder, **areas):
    areas = {"d": door(), "x": switch(EXIT), "s": Area(), **areas}
    return write_wad(folder / "hall.wad", HALL, **areas)


def processes():
    """The id, parent and name of each that has not ended."""
    table = subprocess.check_output(["ps", "-eo", "pid=,ppid=,stat=,comm="], text=True)
    rows = (line.split(maxsplit=3) for line in table.splitlines())
    return [(int(pid), int(parent), name) for pid, parent, state, name in rows if "Z" not in state]


def offspring():
    """Of this process, by id."""
    table, names = processes(), {}
    parents = {os.getpid()}
    while children := {pid: name for pid, parent, name in table if parent in parents}:
        names |= children
        parents = children.keys()
    return {pid: name for pid, name in names.items() if name != "ps"}


def test_doors_switches_keys_lifts_and_teleporters_lead_to_the_exit(course, tmp_path):
    result = playprobe.play(course, out=tmp_path)
    coverage = result.coverage
    assert (result.ended, result.findings, result.doubts) == ("saturated", [], [])
    assert coverage["exit"].covered == 1
    assert not coverage["interactables"].undecided
    assert not coverage["sectors"].undecided
    assert (coverage["items"].total, coverage["items"].undecided) == (5, ["health_bonus_3"])
    assert not any(each.unreachable for each in coverage.values())


def test_the_search_shoots_its_way_through_and_a_finding_replays(tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[rules]]\nname = "Peace"\nrequire = "agent.kills == 0"\n')
    wad = write_wad(tmp_path / "a.wad", "########\n#@.d.mx#\n########", d=door(), x=switch(EXIT))
    settings = {"rules": rules, "steps": 500, "shrink_seconds": 0.5}
    result = playprobe.play(wad, out=tmp_path, **settings, options={"monsters": True})
    assert result.coverage["exit"].covered == 1
    (finding,) = result.findings
    assert playprobe.replay(tmp_path / finding.replay).exit == 1


def test_it_conforms(course):
    audit = conform(str(course), steps=100, options={})
    assert audit.exit == 0, list(audit.summary())


@pytest.mark.parametrize("form", ["hexen", "udmf"])
def test_a_map_in_another_format_is_played(form, tmp_path):
    result = playprobe.play(hall(tmp_path, form=form), out=tmp_path)
    assert result.coverage["exit"].covered == result.coverage["items"].covered == 1


def test_a_switch_wired_to_nothing_is_found_and_replays_until_it_is_wired(tmp_path):
    wad = hall(tmp_path, s=switch(OPENER, acts_on=7), d=Area())
    result = playprobe.play(wad, out=tmp_path)
    (finding,) = result.findings
    assert "acts on no sector" in result.notes[0]
    assert (finding.kind, finding.interactions) == ("no_effect", 1)
    assert playprobe.replay(tmp_path / finding.replay).exit == 1
    hall(tmp_path, s=switch(OPENER, acts_on=7), d=door(tag=7))
    assert playprobe.replay(tmp_path / finding.replay).exit == 0


def test_a_rule_that_fails_behind_a_door_replays_with_a_picture(tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[rules]]\nname = "No bonus"\nrequire = "agent.health <= 100"\n')
    (finding,) = playprobe.play(hall(tmp_path), out=tmp_path, rules=rules, steps=60).findings
    assert playprobe.replay(tmp_path / finding.replay).exit == 1
    assert list((tmp_path / "findings").glob("*.jpg"))


def test_a_deadline_that_the_exit_cuts_short_is_not_missed(tmp_path):
    rules = tmp_path / "rules.toml"
    late = "agent.finished -> eventually[0s, 2s](agent.kills > 0)"
    rules.write_text(f'[[rules]]\nname = "Never due"\nrequire = "{late}"\n')
    wad = write_wad(tmp_path / "a.wad", "#####\n#@.x#\n#####", x=switch(EXIT))
    result = playprobe.play(wad, out=tmp_path, rules=rules, shrink_seconds=0)
    assert (result.coverage["exit"].covered, result.findings) == (1, [])


def test_a_pit_of_slime_does_not_end_the_run(tmp_path):
    picture = """
        #########
        #wW@..+x#
        #########
    """
    wad = write_wad(tmp_path / "pit.wad", picture, w=Area(-64, harm=16), W="+", x=switch(EXIT))
    coverage = playprobe.play(wad, out=tmp_path).coverage
    assert (coverage["items"].covered, coverage["exit"].covered) == (2, 1)


@pytest.mark.parametrize(("blow", "kind"), [(signal.SIGKILL, "crash"), (signal.SIGSTOP, "hang")])
def test_an_engine_that_is_killed_or_frozen_is_a_finding_and_restarted(
    blow, kind, tmp_path, monkeypatch
):
    before, struck, step = offspring(), {}, DoomWorld.step

    def strike_at_the_door(world, actions):
        if not struck and world.observe("player").ready:
            struck.update(offspring().items() - before.items())
            (engine,) = (pid for pid, name in struck.items() if name == "vizdoom")
            os.kill(engine, blow)
        return step(world, actions)

    monkeypatch.setattr(DoomWorld, "step", strike_at_the_door)
    options = {"timeout": 5} if kind == "hang" else {}
    result = playprobe.play(hall(tmp_path), out=tmp_path, options=options, shrink_seconds=0.1)
    assert [finding.kind for finding in result.findings] == [kind]
    assert result.ended == "saturated" and result.coverage["exit"].covered == 1
    assert (tmp_path / "report.html").is_file()
    assert offspring().keys() <= before.keys()
    assert struck.keys().isdisjoint(pid for pid, *_ in processes())


def test_a_run_that_hardly_gets_anywhere_is_no_answer(tmp_path):
    result = playprobe.play("doom:freedoom2/map01", out=tmp_path, steps=20)
    assert result.exit == playprobe.Exit.NO_ANSWER
    assert any("sectors were reached" in doubt for doubt in result.doubts)
