"""The worlds that need an engine of their own are checked beside its other tests."""

import re
from pathlib import Path

import pytest

from playprobe import Exit
from playprobe.api.probes import conform
from playprobe.worlds.labrecruits import world as game
from tests.formats.unity.writing import CUBE, PLANE, File, mesh, trigger
from tests.worlds.labrecruits.server import Server, UnsteadyClock
from tests.worlds.tcp.probes import served
from tests.worlds.webxr.apps import BUILD, three_page

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "examples"
LEVEL = EXAMPLES / "levels" / "vault.csv"


def assert_conforms(target, steps=100, **options):
    audit = conform(str(target), steps=steps, options=options)
    assert audit.exit is Exit.PASSED, list(audit.summary())


@pytest.mark.parametrize(
    "target",
    [
        LEVEL,
        "scene:7/moving",
        "blocks:7",
        EXAMPLES / "sites/maze.site.toml",
        f"python:{EXAMPLES}/cell/world.py:CellWorld",
    ],
    ids=["lab", "scene", "blocks", "site", "cell"],
)
def test_a_simulated_world(target):
    assert_conforms(target)


def test_a_served_world():
    with served(LEVEL) as target:
        assert_conforms(target)


def test_the_world_in_the_manual_which_is_under_60_lines(tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/worlds.md").read_text(), re.DOTALL)
    (tmp_path / "lamp.py").write_text(code)
    assert code.count("\n") < 60
    assert_conforms(f"python:{tmp_path}/lamp.py:Lamp")


def test_a_unity_scene(tmp_path):
    file = File(tmp_path)
    file.add("Main Camera", ("Camera", {"m_Enabled": 1}), at=(0, 1.6, -3))
    file.add("Floor", mesh(PLANE, "MeshCollider"))
    file.add("Switch", mesh(CUBE, "BoxCollider"), trigger(), at=(1, 1, 2))
    assert_conforms(file.save())


def test_the_stand_in_for_lab_recruits(monkeypatch):
    clock = UnsteadyClock(jitter=0.02)
    monkeypatch.setattr(game, "time", clock)
    with Server(clock.monotonic, clock.lag) as server:
        assert_conforms(server.target, level=str(LEVEL))


@pytest.mark.parametrize("app", ["vr", "ar"])
def test_a_web_app(app, tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYPROBE_PACKAGES", str(BUILD / "packages"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    page = three_page(tmp_path / "app", 'onPick([add("cube", [0, 1.2, -2])]);')
    assert_conforms(page if app == "vr" else EXAMPLES / "ar", steps=60, offline=True)
