"""Which errors of a page count, what tells them apart, and what is no hang."""

import json

import pytest

from playprobe.core.incident import Kind
from tests.worlds.webxr.apps import aframe_page, buttons, three_page


@pytest.fixture
def away(serve, tmp_path):
    """Another host, which `offline` blocks."""
    return f"http://127.0.0.1:{serve(tmp_path).server_port}"


def outcomes(tester, names):
    """For each button, whether its error was a fault, a doubt or only a note."""
    tester.wait(1)
    found = {}
    for name in names:
        tester.incidents.clear()
        doubts = len(tester.world.doubts())
        assert tester.use(name)
        tester.wait(1)
        kinds = {
            "fault": tester.faults,
            "doubt": len(tester.world.doubts()) > doubts,
            "note": "Not counted" in tester.notes,
        }
        found[name] = " ".join(kind for kind, has_come in kinds.items() if has_come)
    return found


def test_only_what_is_shown_to_follow_from_a_blocked_url_or_the_emulator_is_excused(
    launch, tmp_path, away
):
    binding = "new XRWebGLBinding(renderer.xr.getSession(), renderer.getContext())"
    cases = {
        "typo": ("updateScoer();", "fault"),
        "unheeded": (f"fetch('{away}/a').then(() => mesh.chime());", "fault"),
        "checked": (
            f"fetch('{away}/b').then((r) => {{ if (!r.ok) throw new Error('No news'); }});",
            "note",
        ),
        "pictured": (
            f"new THREE.ImageLoader().load('{away}/c.png', null, null, () => console.error('X'));",
            "note",
        ),
        "requested": (
            f"""const call = new XMLHttpRequest(); call.open('GET', '{away}/d');
            call.onload = () => JSON.parse(call.responseText); call.send();""",
            "note",
        ),
        "recovers": (
            f"fetch('{away}/e').then((r) => r.json()).catch(() => {{}}).then(() => mesh.ring());",
            "doubt",
        ),
        "complains": (
            f"fetch('{away}/f').then((r) => r.json()).catch(() => {{ throw new Error('No'); }});",
            "note",
        ),
        "tracks": ("count(mesh); gtag('event');", "note"),
        "stopped": ("gtag('event'); count(mesh);", "doubt"),
        "library": ("Sounds.play();", "doubt"),
        "ownLayer": ("mesh.createCubeLayer();", "fault"),
        "xrLayer": (f"{binding}.createQuadLayer();", "note"),
        "silenced": ("window.onerror = () => true; mesh.hush();", "fault"),
    }
    script = buttons(**{name: code for name, (code, _) in cases.items()})
    page = three_page(tmp_path, script, f'<script async src="{away}/gtag/js"></script>')
    assert outcomes(launch(page), cases) == {name: kind for name, (_, kind) in cases.items()}


@pytest.mark.parametrize(("loading", "faults", "doubts"), [("", 1, 1), ("async", 2, 0)])
def test_an_error_at_the_start_that_a_blocked_script_may_cause_is_no_answer(
    launch, tmp_path, away, loading, faults, doubts
):
    html = f"""<script {loading} src="{away}/a.js"></script>
        <script>window.plugin.start();</script><script>const level = {{}}; level.load();</script>"""
    tester = launch(three_page(tmp_path, 'add("cube", [0, 1, -2]);', html))
    tester.wait(1)
    assert (len(tester.faults), len(tester.world.doubts())) == (faults, doubts)


def test_an_error_after_hundreds_of_incidents_is_kept(three):
    flood = "Promise.all([...Array(120).keys()].map((i) => fetch(`${i}.png`, { method: 'HEAD' })))"
    tester = three(f"{buttons(loads=f'{flood}.then(() => mesh.late());')}")
    assert tester.use("loads")
    assert "TypeError: mesh.late is not a function" in [fault.message for fault in tester.faults]


CAUSES = """
    const save = {};
    const paint = (mesh, thing) => mesh.material.color.set(thing.tint);
    function ring() { save.bell.play(); }
    """


def test_keys_tell_causes_apart_and_stay_as_they_were_where_they_did(three):
    handlers = {
        "buyHat": "paint(mesh, save.hat);",
        "newGame": "paint(mesh, save.level);",
        "knocks": "ring();",
        "phones": "ring();",
        "chimes": "mesh.chime();",
    }
    tester = three(CAUSES + buttons(**handlers))
    assert all(tester.use(name) for name in handlers)
    hat, game, knock, phone, chime = tester.faults
    assert hat.key != game.key
    assert hat.former_keys == game.former_keys == (hat.key.partition(" < ")[0],)
    assert knock.key == phone.key
    assert not knock.former_keys
    assert chime.key == "TypeError: mesh.chime is not a function @ :chimes"


def test_keys_outlast_the_hashes_and_the_minified_names_of_a_build(launch, tmp_path):
    keys = []
    for digest, (a, b, c) in {"3f2a1b9c": "ent", "77c01d4e": "tre"}.items():
        file = f"main.{digest}.chunk.js"
        code = (
            f"function swing(){{const {a}={{}};{a}.swing()}}function {b}({c}){{return {c}.tint}}"
            f"function hat(){{const {a}={{}};{b}({a}.hat)}}"
            f"function cap(){{const {a}={{}};{b}({a}.cap)}}"
        )
        handlers = {name: f"{name}();" for name in ("swing", "hat", "cap")}
        page = three_page(tmp_path / a, buttons(**handlers), f'<script src="{file}"></script>')
        (page / file).write_text(code)
        tester = launch(page)
        assert all(tester.use(name) for name in handlers)
        keys.append([fault.key for fault in tester.faults])
    assert keys[0] == keys[1]
    assert len(set(keys[0])) == 3


def test_errors_inside_a_script_that_is_taken_for_a_library_are_told_apart(launch, tmp_path):
    script = buttons(hat="setTimeout(hat);", cap="setTimeout(cap);")
    page = three_page(tmp_path, script, '<script src="game.min.js"></script>')
    (page / "game.min.js").write_text("var s={},hat=()=>s.hat.tint,cap=()=>s.cap.tint;")
    tester = launch(page)
    assert tester.use("hat")
    assert tester.use("cap")
    assert len({fault.key for fault in tester.faults}) == 2


def test_an_error_about_an_engine_that_stands_in_for_an_older_one_is_no_answer(launch, tmp_path):
    script = "new THREE.Geometry();</script><script>({}).load();"
    tester = launch(aframe_page(tmp_path, "<a-box></a-box>", script, version="0.9.2"))
    tester.wait(1)
    assert [fault.message.endswith("load is not a function") for fault in tester.faults] == [True]
    assert "THREE.Geometry" in tester.world.doubts()[0]


def test_a_stack_goes_through_a_source_map_and_what_a_throw_skips_has_not_run(launch, tmp_path):
    page = three_page(tmp_path, buttons(scores="score();"), '<script src="bundle.js"></script>')
    lines = ["function score() {", "window.points = 1;", "updateScoer();", "window.shown = 1;}"]
    # Each segment starts one line further down in the source.
    moves = {18: "kB", 14: "c"}
    mappings = ",".join(["AAAA", *(f"{moves[len(line)]}ACA" for line in lines[:-1])])
    (page / "bundle.js").write_text("".join(lines) + "\n//# sourceMappingURL=bundle.js.map\n")
    source_map = {"version": 3, "sources": ["../src/scoring.js"], "mappings": mappings}
    (page / "bundle.js.map").write_text(json.dumps(source_map))
    tester = launch(page)
    assert tester.use("scores")
    assert tester.faults[0].detail.startswith("at score (src/scoring.js:3)\n")
    lines_run = tester.world.code_coverage()["lines"]
    assert [lines_run[f"src/scoring.js:{line}"] for line in (2, 3, 4)] == [True, True, False]


def test_many_slow_frames_are_no_hang(three):
    # A `File` is stamped with the real time.
    script = """
        const now = () => new File([], "").lastModified;
        function spin() { for (const end = now() + 400; now() < end; ); }
        """
    slows = "let frames = 0; onFrame(() => frames++ < 6 && spin());"
    tester = three(script + buttons(slows=slows), hang_timeout=1.2)
    assert tester.use("slows")
    tester.wait(1)
    assert not tester.faults


def test_workers_keep_the_virtual_time_and_their_errors_count(three, tmp_path):
    (tmp_path / "decoder.js").write_text(
        """onmessage = async ({ data }) => {
          if (data === "break") data.decode();
          await (await fetch("kit.js")).text();
          for (const end = Date.now() + 200; Date.now() < end; );
          postMessage(data);
        };"""
    )
    script = """
        const decoder = new Worker("decoder.js", { type: "module" });
        const alarm = new Blob(["onmessage = () => setTimeout(() => postMessage(0), 3000);"]);
        const sleeper = new Worker(URL.createObjectURL(alarm));
        const model = add("model", [0, 2, -3]);
        decoder.onmessage = sleeper.onmessage = () => count(model);
        """
    handlers = {
        "decodes": "decoder.postMessage('model');",
        "sleeps": "sleeper.postMessage(0);",
        "breaks": "decoder.postMessage('break');",
    }
    tester = three(script + buttons(**handlers))
    assert tester.use("decodes")
    assert tester.value("model", "presses") == 1
    assert tester.use("sleeps")
    tester.wait(27)
    assert tester.value("model", "presses") == 1
    tester.wait(4)
    assert tester.value("model", "presses") == 2
    assert tester.use("breaks")
    assert [(fault.kind, fault.message) for fault in tester.faults] == [
        (Kind.EXCEPTION, "TypeError: data.decode is not a function")
    ]


def test_a_password_in_the_url_opens_the_site_and_is_kept_from_the_page(launch, serve, tmp_path):
    script = buttons(tells="fetch('kit.js').then((r) => console.error(r.status, document.URL));")
    server = serve(three_page(tmp_path, script))
    server.login = "Basic YW5uOnAlYXNzOTk="  # ann:p%ass99
    tester = launch(f"http://ann:p%25ass99@localhost:{server.server_port}/?token=12-34-56")
    assert tester.use("tells")
    assert any(tester.world.code_coverage()["functions"].values())
    assert [fault.key for fault in tester.faults] == ["# /?token=*** @ :"]
