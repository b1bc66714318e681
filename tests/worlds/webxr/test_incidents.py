"""Faults, effects and notes, and pages that cannot be played."""

import math
import subprocess

import pytest

from playprobe.core.errors import InputError, TargetError
from playprobe.core.incident import Kind
from tests.worlds.webxr.apps import buttons, three_page


def test_errors_have_keys_that_outlast_ports_and_counters(three):
    handlers = {
        "throws": "throw new Error(`slot ${Math.random()} of ${location.href}`);",
        "rejects": "Promise.reject(new RangeError('no luck'));",
        "later": "setTimeout(() => mesh.nothing.here, 50);",
        "inFrame": "let n = 0; onFrame(() => { if (!n++) throw new Error('in a frame'); });",
        "logs": "console.warn('odd', 1); console.error('bad', { code: 7 });",
        "loads": "fetch('missing.json');",
    }
    runs = []
    for seed in (1, 2):
        tester = three(buttons(**handlers) + "console.error('at the start');")
        tester.world.reset(seed)
        assert all(tester.use(name) for name in handlers)
        tester.wait(1)
        runs.append([(fault.kind, fault.key) for fault in tester.faults])
    assert runs[0] == runs[1]
    assert [(kind, key.partition(" @")[0]) for kind, key in runs[0]] == [
        (Kind.CONSOLE_ERROR, "at the start"),
        (Kind.EXCEPTION, "Error: slot # of /"),
        (Kind.EXCEPTION, "RangeError: no luck"),
        (Kind.EXCEPTION, "TypeError: Cannot read properties of undefined (reading 'here')"),
        (Kind.EXCEPTION, "Error: in a frame"),
        (Kind.CONSOLE_ERROR, "bad {code: #}"),
        (Kind.CONSOLE_ERROR, "Failed to load /missing.json: status #"),
    ]
    assert "throws" in tester.faults[1].detail
    assert (tester.world.logged()[-1], tester.world.logged()) == ("odd 1", [])


def test_what_no_entity_shows_is_an_effect(three):
    handlers = {
        "sounds": "new AudioContext().createOscillator().start();",
        "writes": "document.title = 'Saved';",
        "asks": "fetch('kit.js');",
        "stores": "localStorage.setItem('a', 'b');",
        "lights": "scene.add(new THREE.PointLight());",
        "turns": "mesh.rotation.y += Math.PI;",
        "buzzes": "renderer.xr.getSession().inputSources[0].gamepad.hapticActuators[0].pulse(1, 9)",
        "idles": "",
    }
    tester = three(buttons(**handlers))
    noticed = {}
    for name in handlers:
        tester.incidents.clear()
        assert tester.use(name)
        tester.wait(2)
        noticed[name] = bool(tester.effects)
    assert noticed == {name: name != "idles" for name in handlers}


OWN_LOOPS = {
    "headset": """
        start();
        renderer.xr.addEventListener("sessionstart", () => {
          const session = renderer.xr.getSession();
          const loop = () => (frame(), session.requestAnimationFrame(loop));
          renderer.setAnimationLoop(null);
          session.requestAnimationFrame(loop);
        });""",
    "flat": """
        renderer.setSize(innerWidth, innerHeight);
        document.body.append(renderer.domElement);
        const loop = () => (frame(), requestAnimationFrame(() => loop()));
        loop();""",
}


@pytest.mark.parametrize("loop", OWN_LOOPS)
def test_only_a_render_loop_is_started_again_after_an_error(launch, tmp_path, loop):
    script = """
        const clock = add("clock", [0, 1, -2]);
        const frame = () => {
          renderer.render(scene, camera);
          if (count(clock) === 300) throw new Error("in the loop");
          if (clock.userData.presses === 330) requestAnimationFrame(() => count(once).no.such);
        };
        const once = add("once", [1, 1, -2]);
        """
    tester = launch(three_page(tmp_path, script, start=OWN_LOOPS[loop]))
    tester.wait(70)
    assert [fault.message.partition(":")[0] for fault in tester.faults] == ["Error", "TypeError"]
    assert "would freeze" in tester.notes
    assert tester.value("once", "presses") == 1


def test_a_hang_and_a_crash_are_fatal_and_a_reset_recovers(three):
    script = buttons(spins="for (;;);", fine="mesh.position.x = NaN;")
    tester = three(script, hang_timeout=4)
    tester.use("spins")
    assert [(f.kind, f.key, f.fatal) for f in tester.faults] == [(Kind.HANG, "spins", True)]
    tester.world.reset(0)
    # As the system does to a page that takes all memory.
    world = tester.world
    world._chromium._loop.call_soon_threadsafe(
        world._chromium._loop.create_task, world._tab._session.send("Page.crash")
    )
    while tester.now.alive:
        tester.wait(1)
    assert tester.faults[-1].kind is Kind.CRASH
    tester.world.reset(0)
    assert tester.use("fine")
    assert math.isnan(tester.truth["fine"].box.centre[0])


def test_a_player_who_drops_for_ever_has_fallen_out(three):
    tester = three(buttons(trapdoor="onFrame(() => (rig.position.y -= 5));"))
    assert tester.use("trapdoor")
    while tester.now.alive:
        tester.wait(1)
    (fault,) = tester.faults
    assert (fault.kind, fault.key, fault.former_keys) == (Kind.FELL_OUT, "trapdoor", ("",))


def test_offline_blocks_other_hosts_and_excuses_only_what_follows(three, serve, tmp_path):
    other = serve(tmp_path)
    away = f"127.0.0.1:{other.server_port}"
    (tmp_path / "local.json").write_text('{"answer": 42}')
    handlers = {
        "asks": f"fetch('http://{away}/a.json').then((reply) => reply.json());",
        "mapped": f"""fetch('http://{away}/data/local.json').then((reply) => reply.json())
            .then((data) => Object.assign(mesh.userData, data));""",
        "connects": f"new WebSocket('ws://{away}/socket');",
        "throws": f"fetch('http://{away}/b.json'); throw new Error('its own bug');",
    }
    tester = three(buttons(**handlers), map=f"http://{away}/data/={tmp_path}")
    assert all(tester.use(name) for name in handlers)
    tester.wait(2)
    assert [fault.message for fault in tester.faults] == ["Error: its own bug"]
    assert f"http://{away}/a.json was blocked" in tester.notes
    assert "Not counted" in tester.notes
    assert tester.value("mapped", "answer") == 42
    assert other.requests == []


def test_the_player_never_leaves_the_page(three, serve, tmp_path):
    other = serve(tmp_path)
    away = f"http://localhost:{other.server_port}/shop"
    link = f"Object.assign(document.createElement('a'), {{ href: '{away}', target: '_blank' }})"
    handlers = {
        "goes": f"location.href = '{away}';",
        "opens": f"open('{away}');",
        "follows": f"{link}.click();",
        "reloads": "location.reload();",
        "returns": "history.back();",
        "exits": "renderer.xr.getSession().end();",
    }
    tester = three(buttons(**handlers, counts="count(mesh);"))
    for name in handlers:
        assert tester.use(name)
        tester.wait(8)
        assert tester.use("counts")
    assert tester.value("counts", "presses") == len(handlers)
    assert f"The app tried to open {away}." in tester.notes
    assert not tester.faults
    assert other.requests == []


def test_the_emulators_gaps_are_not_the_apps_fault(launch, tmp_path):
    script = """
        add("cube", [0, 1, -2]);
        navigator.xr.requestSession("inline");
        document.querySelector("#go").onclick = async () => {
          const features = { requiredFeatures: ["local-floor", "hit-test"] };
          const session = await navigator.xr.requestSession("immersive-ar", features);
          await renderer.xr.setSession(session);
          await session.requestHitTestSourceForTransientInput({ profile: "generic-touchscreen" });
          session.requestLightProbe();
        };
        """
    page = three_page(tmp_path, script, '<p id="go">Come in</p>', "start({ button: false });")
    tester = launch(page, click="#go")
    tester.wait(2)
    assert not tester.faults
    assert "the emulator lacks" in tester.notes

    unaided = launch(page)
    assert "never started an XR session" in unaided.world.doubts()[0]
    unaided.click("go", rest=10)
    assert unaided.screen.headset.is_worn
    assert [thing.id for thing in unaided.screen.things] == ["cube"]
    assert not unaided.world.doubts()


def test_a_self_signed_certificate_is_accepted_only_on_request(launch, serve, tmp_path):
    pem = tmp_path / "own.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
    subprocess.run([*command.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    server = serve(three_page(tmp_path / "app", 'add("cube", [0, 1, -2]);'), pem)
    url = f"https://localhost:{server.server_port}/"
    with pytest.raises(TargetError, match="self_signed=true"):
        launch(url)
    assert "cube" in launch(url, self_signed=True).truth


def test_addresses_that_lead_nowhere_or_elsewhere_are_refused(launch, serve, tmp_path):
    own, other = serve(tmp_path), serve(tmp_path)
    site = f"http://localhost:{own.server_port}"
    with pytest.raises(TargetError, match="answered 404"):
        launch(f"{site}/gone.html")
    with pytest.raises(TargetError, match="another origin"):
        launch(f"{site}/forward/http://localhost:{other.server_port}/")
    assert other.requests == []


def test_a_page_with_nothing_to_play_is_refused_unless_it_has_a_bug(page):
    with pytest.raises(TargetError, match="nothing that takes input"):
        page("<p>Coming soon</p>")
    tester = page("<script>startGame()</script>")
    tester.wait(1)
    assert [fault.message for fault in tester.faults] == [
        "ReferenceError: startGame is not defined"
    ]


def test_what_is_missing_is_bad_input(launch, tmp_path):
    with pytest.raises(InputError, match="no such file"):
        launch(tmp_path / "app.html")
    for name in ("a.html", "b.html"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match=r"no index\.html.*a\.html, b\.html"):
        launch(tmp_path)
    with pytest.raises(InputError, match="no such program"):
        launch(tmp_path / "a.html", browser=str(tmp_path / "chrome"))
    with pytest.raises(InputError, match="no such file or folder to map"):
        launch(tmp_path / "a.html", map=f"http://localhost/lib.js={tmp_path}/lib.js")
    with pytest.raises(InputError, match="not a valid URL"):
        launch("http://localhost:port/")
