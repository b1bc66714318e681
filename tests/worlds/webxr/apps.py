"""Small apps for the tests, and a player that drives them by hand."""

import json
import shutil
from pathlib import Path

from playprobe.core.action import Aim, Hold, Move, Press, Wait
from playprobe.core.entity import Affordance
from playprobe.core.geometry import flat_distance
from playprobe.core.incident import Effect, Fault, Note

ROOT = Path(__file__).parents[3]
BUILD = ROOT / "tests/npm/build"
EXAMPLE = ROOT / "examples/webxr"

THREE_PAGE = """<!doctype html><body style="margin: 0">
<script type="importmap">{"imports": {
  "three": "https://unpkg.com/three@0.188.0/build/three.module.js",
  "three/addons/": "https://unpkg.com/three@0.188.0/examples/jsm/"}}</script>
%s
<script type="module">
import * as kit from "./kit.js";
Object.assign(window, kit);
%s
</script>
"""


def three_page(folder, script, html="", start="start();"):
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).parent / "pages/kit.js", folder)
    (folder / "index.html").write_text(THREE_PAGE % (html, f"{script}\n{start}"))
    return folder


def aframe_page(folder, entities, script="", version="1.8.0"):
    (folder / "index.html").write_text(
        f"""<!doctype html>
        <script src="https://aframe.io/releases/{version}/aframe.min.js"></script>
        <script>
        AFRAME.registerComponent("counts", {{
          init() {{
            this.el.addEventListener("click", () => {{
              this.el.dataset.clicks = Number(this.el.dataset.clicks ?? 0) + 1;
            }});
          }},
        }});
        {script}
        </script>
        <a-scene>{entities}</a-scene>"""
    )
    return folder


def buttons(**handlers):
    table = ",".join(f"{name}(mesh) {{ {body} }}" for name, body in handlers.items())
    return f"""
        const handlers = {{ {table} }};
        const row = Object.keys(handlers).map((name, i) => add(name, [i / 2 - 2, 1.3, -3]));
        add("scenery", [0, 1, 3]);
        onPick(row, (mesh) => handlers[mesh.name](mesh));
        """


def result_in(out):
    return json.loads((out / "result.json").read_bytes())


def findings_in(out):
    return [json.loads((out / each["replay"]).read_bytes()) for each in result_in(out)["findings"]]


class Tester:
    __test__ = False

    def __init__(self, world):
        self.world = world
        self.incidents = []

    @property
    def now(self):
        return self.world.observe("player")

    @property
    def truth(self):
        return {entity.id: entity for entity in self.world.truth()}

    @property
    def faults(self):
        return [each for each in self.incidents if isinstance(each, Fault)]

    @property
    def notes(self):
        return "\n".join(each.message for each in self.incidents if isinstance(each, Note))

    @property
    def effects(self):
        return [each.what for each in self.incidents if isinstance(each, Effect)]

    def having(self, affordance):
        return {entity.id for entity in self.now.listing if affordance in entity.affordances}

    @property
    def selectable(self):
        return self.having(Affordance.SELECTABLE)

    def value(self, name, field):
        return self.truth[name].properties.get(field)

    def step(self, action):
        self.incidents += self.world.step({"player": action})

    @property
    def screen(self):
        return self.now.screen

    @property
    def widgets(self):
        return {widget.id: widget.kind for widget in self.screen.widgets}

    def hold(self, *controls, ticks=2, rest=1, **more):
        """Returns what the page has logged meanwhile."""
        self.step(Hold(controls, ticks, rest, **more))
        return self.world.logged()

    def click(self, name, **more):
        return self.hold("mouse:left", at=name, **more)

    def wait(self, steps):
        for _ in range(steps):
            self.step(Wait())

    def walk(self, goal, steps=60):
        for _ in range(steps):
            if flat_distance(self.now.position, goal) > 0.01:
                self.step(Move(goal))
        return self.now.position

    def use(self, name, verb=Press):
        """Whether it was used. The press is made even if the aim never comes true."""
        for _ in range(8):
            if name in self.now.ready:
                break
            self.step(Aim(name))
        self.step(verb(name))
        return name in self.now.used
