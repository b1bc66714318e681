"""What only the search with raw controls finds, from a run to its replay."""

import json

import playprobe as library
from playprobe.core.errors import Exit
from playprobe.findings.finding import Finding
from playprobe.skills.plan import describe
from tests.worlds.webxr.apps import ROOT, result_in, three_page

OFFLINE = {"offline": True}
RANGE = ROOT / "examples/webgl"

TROUBLES = """
    const fail = (what) => setTimeout(() => { throw new Error(what); });
    const [knob, holding] = [add("knob", [0, 1.4, -1.5]), new Set()];
    let [cups, sessions] = [5, 0];
    add("scenery", [0, 1, 1]).visible = false;
    for (const hand of controllers) {
      hand.addEventListener("connected", ({ data }) => (hand.side = data.handedness));
      hand.addEventListener("selectstart", () => {
        if (!raycaster.setFromXRController(hand).intersectObject(knob).length) return;
        if (hand.side === "left") fail("the left hand");
        if (holding.add(hand).size === 2) fail("both hands");
        if (--cups % 5) return;
        fail("the fifth use");
        if (confirm("Fill it up?")) fail("a dialog that was accepted");
      });
      hand.addEventListener("selectend", () => holding.delete(hand));
    }
    renderer.xr.addEventListener("sessionstart", () => {
      const session = renderer.xr.getSession();
      session.onvisibilitychange = () => fail("the system menu");
      session.oninputsourceschange = ({ removed }) => removed.length === 1 && fail("a battery");
      renderer.xr.getReferenceSpace().onreset = () => fail("recentring");
      if (++sessions === 2) fail("a second session");
    });
    """

GAME = """<!doctype html><button id="start">Start</button><canvas></canvas><script>
    const [held, hero, chest] = [new Set(), { x: 0 }, %s];
    onkeydown = ({ code }) => held.add(code);
    onkeyup = ({ code }) => held.delete(code);
    function frame() {
      if (held.has("ArrowRight")) hero.x++;
      if (hero.x > 20 && held.has("KeyX")) console.log(chest.gold);
      requestAnimationFrame(frame);
    }
    start.onclick = () => (start.remove(), frame());
    </script>"""


def only_finding(out):
    (finding,) = result_in(out)["findings"]
    return out / finding["replay"]


def test_all_that_a_person_in_a_headset_does_is_tried(tmp_path):
    page = three_page(tmp_path / "app", TROUBLES)
    result = library.play(page, out=tmp_path, steps=450, shrink_seconds=0.01, options=OFFLINE)
    assert {finding.message.removeprefix("Error: ") for finding in result.findings} == {
        *("the left hand", "both hands", "the fifth use", "a dialog that was accepted"),
        *("the system menu", "a battery", "recentring", "a second session"),
    }


def test_a_vr_button_that_waits_for_a_worker_is_found(launch, tmp_path):
    script = """
        import { VRButton } from "three/addons/webxr/VRButton.js";
        add("cube", [0, 1, -2]);
        const source = new Blob(["setTimeout(() => postMessage('done'), 6000)"]);
        new Worker(URL.createObjectURL(source)).onmessage = () =>
          document.body.append(VRButton.createButton(renderer));
        """
    tester = launch(three_page(tmp_path, script, start="start({ button: false });"))
    assert tester.screen.headset.is_worn
    assert list(tester.truth) == ["cube"]


def test_a_flat_game_is_played_past_its_menu_and_its_bug_is_shrunk(tmp_path):
    for name, chest in {"game.html": "null", "fixed.html": "{}"}.items():
        (tmp_path / name).write_text(GAME % chest)
    out = tmp_path / "out"
    library.play(tmp_path / "game.html", out=out, steps=500, shrink_seconds=600, options=OFFLINE)
    used = result_in(out)["coverage"]["interactables"]
    assert used["covered"] == used["total"] == 1
    finding = Finding.read(only_finding(out))
    plan = ", ".join(map(describe, finding.calls))
    assert all(word in plan for word in ("start", "key:Right", "key:X"))
    assert len(finding.calls) <= 4
    assert finding.reproduced == finding.replays > 0
    assert finding.screenshots
    assert library.replay(only_finding(out), target=tmp_path / "fixed.html").exit is Exit.PASSED


def test_a_small_target_is_hit_with_no_scene_graph_and_a_swept_finding_gives_no_answer(tmp_path):
    library.play(RANGE, out=tmp_path, steps=400, shrink_seconds=0.01, options=OFFLINE)
    file = only_finding(tmp_path)
    assert library.replay(file).exit is Exit.FAILED

    swept = {"player": [{"skill": "use", "entity": "rays_45_right"}]}
    old = {"plan": swept, "options": {**OFFLINE, "sweep_degrees": 3}}
    file.write_text(json.dumps(json.loads(file.read_bytes()) | old))
    answer = library.replay(file)
    assert answer.exit is Exit.NO_ANSWER
    assert "use(rays_45_right), failed" in answer.message
