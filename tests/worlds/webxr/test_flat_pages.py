"""Raw controls in pages that no known engine draws."""

import pytest

from playprobe.core.action import Detail
from playprobe.worlds.webxr.keys import keys_in
from playprobe.worlds.webxr.script import is_library

LOG = """<script>
const log = (target, types, tell = (event) => event.type) =>
  types.split(" ").forEach((type) => target.addEventListener(type, (e) => console.log(tell(e))));
</script>"""


@pytest.mark.parametrize(
    ("code", "keys"),
    [
        ("if (e.code === 'KeyE' || e.code === 'Digit3') use();", {"E", "3"}),
        ("if (held.keyDown['n'] || e.key == ' ' || e.key == 'Shift');", {"N", "Space", "Shift"}),
        ("switch (e.keyCode) { case 88: fire(); case 16: run(); }", {"X", "Shift"}),
        ("input.isDown(Phaser.Keyboard.SPACEBAR); app.isPressed(pc.KEY_Q)", {"Space", "Q"}),
        ("draw('a', 65); for (const each of Object.values(list)) each.x = 70;", set()),
    ],
)
def test_keys_are_read_from_the_code(code, keys):
    assert keys_in(code) == keys


def test_keys_are_held_repeated_and_let_go(page):
    tester = page(f"""{LOG}<canvas></canvas><script>
        let score = 0;
        const hero = {{ x: 0 }};
        log(document, "keydown keyup", (e) => [e.type, e.key, e.keyCode, e.repeat].join(" "));
        onkeydown = ({{ key }}) => key === "x" ? score++ : hero.x++;
        </script>""")
    assert {"key:X", "key:Left", "key:Space", "mouse:left"} <= set(tester.screen.controls)
    assert tester.hold("key:Left", rest=0) == ["keydown ArrowLeft 37 false"]
    assert tester.hold("key:Left", ticks=30, rest=0) == ["keydown ArrowLeft 37 true"]
    assert tester.hold("key:X") == [
        "keyup ArrowLeft 37 false",
        "keydown x 88 false",
        "keyup x 88 false",
    ]
    assert tester.screen.variables == {"window.score": 1}
    assert tester.now.seconds == pytest.approx(35 / 60)
    assert (tester.now.place, tester.screen.headset, tester.world.doubts()) == (None, None, [])
    assert tester.world.screenshot("player").startswith(b"\xff\xd8")


def test_the_pointer_clicks_drags_and_touches_also_below_the_fold(page):
    tester = page(f"""{LOG}<canvas id="board" width="201" height="101" style="margin-top: 2000px">
        </canvas><script>
        board.getContext("2d").fillText("New game", 150, 20);
        log(board, "mousedown mouseup click dblclick", (e) => `${{e.type}} ${{e.offsetX}}`);
        log(board, "touchstart touchend contextmenu");
        log(board, "pointermove", (e) => `move ${{e.offsetX}} ${{e.buttons}}`);
        </script>""")
    assert tester.widgets == {"board": "area", "board/new_game": "button"}
    assert tester.click("board") == ["move 100 0", "mousedown 100", "mouseup 100", "click 100"]
    assert tester.click("board")[-1] == "dblclick 100"
    tester.click("board", pointer=(0, 0.5), rest=0)
    assert tester.click("board", pointer=(1, 0.5))[:3] == [
        "move 100 1",
        "move 200 1",
        "mouseup 200",
    ]
    assert 150 < int(tester.click("board/new_game")[-1].split()[1]) < 200
    assert tester.hold("touch", at="board")[:2] == ["touchstart", "touchend"]
    assert "contextmenu" in tester.hold("mouse:right")
    assert (tester.hold(at="nowhere"), tester.screen.missed) == ([], True)


def test_menus_and_forms_work_as_for_a_person(page):
    tester = page(f"""{LOG}
        <form id="form"><input placeholder="Your name"><input id="volume" type="range">
        <select id="level"><option>easy<option>hard</select><button>Go</button></form>
        <div id="card" draggable="true">Ace</div><div id="pile">Pile</div>
        <button disabled>Load</button><button hidden>Cheat</button>
        <p style="position: relative"><button>Under</button>
        <span id="veil" style="position: absolute; inset: 0; transition: 9s visibility"></span></p>
        <script>
        log(form, "change", (e) => e.target.value);
        form.onsubmit = () => ((veil.style.visibility = "hidden"), false);
        card.ondragstart = (e) => e.dataTransfer.setData("text", "ace");
        pile.ondragover = () => false;
        log(pile, "drop", (e) => e.dataTransfer.getData("text"));
        </script>""")
    assert tester.widgets == {
        "your_name": "text",
        "volume": "slider",
        "level": "list",
        "go": "button",
        "card": "area",
        "pile": "area",
    }
    assert tester.click("volume", pointer=(0, 0.5)) == ["0"]
    assert tester.click("level", pointer=(0.5, 0.9)) == ["hard"]
    tester.click("card", rest=0)
    assert tester.click("pile") == ["ace"]
    tester.click("your_name")
    assert tester.hold(text="Zoë\n", ticks=4) == ["Zoë"]
    assert "under" in tester.widgets


def test_a_dialog_waits_for_either_answer(page):
    tester = page(
        """<button onclick="console.log(confirm('Sure?'))">Wipe</button>
        <button onclick="alert('Hi'); console.log(String(prompt('Name?')))">Rename</button>
        <button onclick="console.log(confirm('Pay 5 euros?'))">More</button>""",
        avoid="pay",
    )
    for answer, said in {"dialog/OK": "True", "dialog/Cancel": "False", "rename": "False"}.items():
        assert tester.click("wipe", detail=Detail.NONE) == []
        assert (list(tester.widgets), tester.screen.texts) == (
            ["dialog/OK", "dialog/Cancel"],
            ("Sure?",),
        )
        assert tester.click(answer) == [said]
    assert tester.hold(ticks=60) == []
    assert tester.hold(text="Ada") == ["Ada"]
    tester.click("more")
    assert list(tester.widgets) == ["dialog/Cancel"]
    assert tester.click("dialog/OK") == ["False"]
    tester.click("wipe")
    tester.world.reset(0)
    assert "wipe" in tester.widgets
    assert not tester.faults


def test_links_within_the_app_are_followed_and_the_guards_hold(launch, serve, tmp_path):
    other, app = serve(tmp_path), tmp_path / "app"
    away = f"http://127.0.0.1:{other.server_port}"
    app.mkdir()
    (app / "index.html").write_text(
        f"""<a href="level.html" target="_blank">Play</a> <a href="{away}/">Shop</a>
        <a href="../blog.html">Blog</a> <a href="gone.html">Credits</a>
        <button onclick="fetch('{away}/score')">Send</button>
        <form action="bought.html"><input id="amount"><button id="b"><b>Buy</b> now</button></form>
        <canvas onclick="fetch('bought')"></canvas>"""
    )
    (app / "level.html").write_text(
        """<button onclick="sessionStorage.tries = 1; location.reload()">Again</button>
        <script>console.log(sessionStorage.tries ?? "first")</script>"""
    )
    own = serve(tmp_path)
    tester = launch(f"http://localhost:{own.server_port}/app/", avoid="buy now")
    assert list(tester.widgets) == ["play", "shop", "blog", "credits", "send", "amount"]
    assert (tester.widgets["play"], tester.widgets["send"]) == ("link", "button")
    for name in ("shop", "blog", "send", "b", "canvas", "amount"):
        tester.click(name)
    tester.hold("key:Enter")
    assert (other.requests, set(own.requests) - {"/favicon.ico"}) == ([], {"/app/"})
    assert "b is never used" in tester.notes
    assert tester.click("play") == ["first"]
    assert (tester.screen.scene, tester.click("again")) == ("/app/level.html", ["1"])
    assert not tester.faults
    tester.world.reset(0)
    tester.click("credits")
    assert [fault.message for fault in tester.faults] == [
        "Failed to load /app/gone.html: status 404"
    ]


def test_the_picture_stands_in_for_code_that_cannot_be_read(page, tmp_path):
    (tmp_path / "game.min.js").write_text(
        """const gl = document.querySelector("canvas").getContext("webgl");
        onkeydown = ({ code }) => code === "Space" && gl.clearColor(1, 1, 1, 1);
        (function draw() { gl.clear(gl.COLOR_BUFFER_BIT); requestAnimationFrame(draw); })();"""
    )
    tester = page('<canvas></canvas><script src="game.min.js"></script>')
    pictures = []
    for key in ("key:W", "key:A", "key:Space"):
        tester.hold(key)
        pictures.append(tester.screen.picture)
    assert "" != pictures[0] == pictures[1] != pictures[2]


GAMES = {
    "phaser@4.3.0/dist/phaser.min.js": """
        function create() {
          this.cameras.main.setScroll(100, 50).setZoom(2);
          const button = (text, x) => this.add.text(x, 250, text).setInteractive();
          button("Start", 400).on("pointerup", () => console.log("started"));
          button("Cheat", 500).setVisible(false);
        }
        new Phaser.Game({ width: 800, height: 600, banner: false, scene: { create } });""",
    "pixi.js@8.23.0/dist/pixi.min.js": """
        const app = new PIXI.Application();
        await app.init({ width: 800, height: 600 });
        document.body.append(app.canvas);
        const button = (text, visible) =>
          app.stage.addChild(new PIXI.Text({ text, visible, x: 90, y: 400, eventMode: "static" }));
        button("Start", true).on("pointertap", () => console.log("started"));
        button("Cheat", false);""",
    "playcanvas@2.24.3/build/playcanvas.min.js": """
        const canvas = document.body.appendChild(document.createElement("canvas"));
        const app = new pc.Application(canvas, { elementInput: new pc.ElementInput(canvas) });
        function add(parent, name, ...component) {
          const entity = new pc.Entity(name);
          entity.addComponent(...component);
          parent.addChild(entity);
          return entity;
        }
        add(app.root, "eye", "camera");
        const menu = add(app.root, "menu", "screen", { screenSpace: true });
        const looks = { type: "image", anchor: [0.8, 0.7, 0.8, 0.7], width: 20, useInput: true };
        add(menu, "Start", "element", looks).element.on("click", () => console.log("started"));
        add(menu, "Cheat", "element", looks).enabled = false;
        app.start();""",
}


@pytest.mark.parametrize("engine", GAMES)
def test_the_buttons_that_an_engine_draws_are_clicked_by_name(page, engine):
    tester = page(
        f"""<script src="https://unpkg.com/{engine}"></script>
        <script type="module">{GAMES[engine]}</script>""",
        flat=True,
    )
    assert [name for name in tester.widgets if "/" in name] == ["canvas/start"]
    assert "started" in tester.click("canvas/start")
    assert not tester.faults


@pytest.mark.parametrize(
    ("name", "is_engine"),
    [("phaser.js", True), ("jquery-3.7.1.js", True), ("pixi.mjs", True), ("phaser-game.js", False)],
)
def test_an_engine_beside_the_game_is_not_its_own_code(name, is_engine):
    assert is_library(f"http://localhost/js/{name}") == is_engine


def test_traps_in_two_webassembly_functions_are_two_findings(page):
    # Two functions with no result, exported as "a" and "d", whose bodies are `unreachable`.
    module = bytes.fromhex(
        "0061736d01000000 010401600000 0303020000 070902 01610000 01640001 0a0902 0300000b 0300000b"
    )
    tester = page(f"""<canvas></canvas><script>
        const game = new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from({[*module]})));
        onkeydown = ({{ key }}) => game.exports[key]();
        </script>""")
    for key in ("key:A", "key:D", "key:A"):
        tester.hold(key)
    first, second, third = tester.faults
    assert first.key == third.key != second.key
    assert second.detail.startswith("at wasm-function[1] (WebAssembly)")


def test_a_captured_mouse_turns_the_view_with_no_scene_to_aim_by(page):
    tester = page("""<canvas id="view" onclick="this.requestPointerLock()"></canvas><script>
        const turn = { x: 0, y: 0 };
        onmousemove = ({ movementX, movementY }) =>
          document.pointerLockElement && ((turn.x += movementX), (turn.y += movementY));
        </script>""")
    tester.click("view")
    tester.hold(pointer=(1, 1))
    assert tester.screen.variables == {"turn.x": 320, "turn.y": 200}
    tester.hold(pointer=(1, 0.5))
    assert tester.screen.variables == {"turn.x": 640, "turn.y": 0}


def test_a_worker_answers_in_every_frame(page, tmp_path):
    (tmp_path / "physics.js").write_text("onmessage = ({ data }) => postMessage(data + 1);")
    tester = page("""<canvas></canvas><script>
        const physics = new Worker("physics.js");
        let steps = 0, isBusy = false, isOn = false;
        physics.onmessage = ({ data }) => ([steps, isBusy] = [data, false]);
        onkeydown = () => (isOn = true);
        (function frame() {
          if (isOn && !isBusy) physics.postMessage(steps), (isBusy = true);
          requestAnimationFrame(frame);
        })();
        </script>""")
    tester.hold("key:W", ticks=20, rest=0)
    assert tester.screen.variables["window.steps"] == 20
