from contextlib import closing

import pytest

import playprobe
from playprobe.core.action import Press, Wait
from playprobe.core.errors import Exit
from playprobe.oracle import load_rules
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.worlds.webxr import KIND
from tests.worlds.webxr.apps import findings_in
from tests.worlds.webxr.ar.phones import GAME, PAGES, ROOMS, placed

FAULTS = ("tilt", "float", "overlap", "depth", "lost", "extra")
"""In the order of the pack's rules."""

# The second tap lands on the first, and the camera turns away between the later ones.
TAPS = {1: "table", 2: "table", 22: "floor", 31: "floor", 45: "floor", 85: "floor"}


def verdicts(target, steps=135, **options):
    chosen = KIND.options(offline=True, **options)
    setup = Setup(str(target), KIND, chosen, 0, load_rules("ar"))
    with closing(setup.open()) as world:
        session, others = Session(world, setup), []
        session.reset()
        for step in range(steps):
            session.step(Press(TAPS[step]) if step in TAPS else Wait())
            others += [fault for fault in session.faults if fault.kind != "rule"]
    assert not others
    return dict(zip(FAULTS, (r.verdict for r in session.rule_monitor.finish().rules), strict=True))


def failed(verdicts):
    return [rule for rule, verdict in verdicts.items() if verdict == "failed"]


def test_the_correct_game_passes_every_rule():
    assert set(verdicts(GAME, room="office_large", most_placed=2).values()) == {"passed"}


@pytest.mark.parametrize(
    ("fault", "room"), list(zip(("tilt", "float", "overlap", "depth", "extra"), ROOMS, strict=True))
)
def test_a_fault_fails_its_own_rule_and_no_other(fault, room):
    assert failed(verdicts(f"{GAME}?fault={fault}", 95, room=room, most_placed=2)) == [fault]


def test_with_no_options_a_lost_tank_is_found_and_its_replay_tells_the_builds_apart(tmp_path):
    result = playprobe.play(
        f"{GAME}?fault=lost", out=tmp_path, rules="ar", steps=300, options={"offline": True}
    )

    (finding,) = findings_in(tmp_path)
    assert "stay put and tracked" in finding["message"]
    assert finding["minimal"]
    assert finding["screenshots"]
    assert result.rules[-1].verdict == "not_exercised"
    assert any("'pan' through the room 'living_room'" in note for note in result.notes)
    file = tmp_path / result.findings[0].replay
    assert playprobe.replay(file).exit is Exit.FAILED
    assert playprobe.replay(file, target=GAME).exit is Exit.PASSED


def test_a_plain_hit_test_page_is_upright_and_a_still_camera_proves_nothing_about_tracking():
    found = verdicts(PAGES / "cylinders.html", 12, path="still", room="meeting_room")

    assert (found["tilt"], found["float"], found["overlap"]) == ("passed", "passed", "failed")
    assert found["lost"] == found["extra"] == "not_exercised"


def test_the_hit_test_component_of_aframe_places_one_object_again_and_again():
    found = verdicts(PAGES / "aframe.html", 95, most_placed=1)

    assert found["tilt"] == found["float"] == found["extra"] == "passed"
    assert not failed(found)


@pytest.mark.parametrize(("many", "judged", "doubts"), [(40, 40, 0), (201, 200, 1)])
def test_every_placed_object_is_judged_or_there_is_a_doubt(launch, tmp_path, many, judged, doubts):
    row = f"for (let n = 0; n < {many}; n++) scene.add(mesh.clone().translateX(n));"
    (tmp_path / "index.html").write_text(
        (PAGES / "cylinders.html").read_text().replace("scene.add(mesh);", row)
    )
    world = launch(tmp_path, path="still", room="meeting_room").world
    for action in (Wait(), Press("table"), *[Wait()] * 10):
        world.step({world.traits.agents[0]: action})
    assert (len(placed(world)), len(world.doubts())) == (judged, doubts)
