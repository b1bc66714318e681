import playprobe
from tests.worlds.webxr.apps import buttons, three_page

LAMP = 'window.lamp = add("lamp", [1, 2, -3]);'
HANDLERS = {
    "light": "lamp.material.color.setHex(lamp.material.color.getHex() ^ 0xffff00);",
    "lift": "lamp.position.y += 0.1;",
    "spin": "mesh.position.y += 0.02;",
}
OFFLINE = {"agent": "walker", "options": {"offline": True}}


def test_an_emptied_and_a_removed_handler_are_caught(tmp_path):
    old = three_page(tmp_path / "old", LAMP + buttons(**HANDLERS))
    changed = buttons(light="", lift=HANDLERS["lift"]) + 'add("spin", [-1, 1.3, -3]);'
    new = three_page(tmp_path / "new", LAMP + changed)
    baseline, out = tmp_path / "baseline", tmp_path / "out"
    assert playprobe.play(old, out=baseline, **OFFLINE).exit == 0

    result = playprobe.play(new, out=out, baseline=baseline, seed=1, **OFFLINE)

    errors = [finding for finding in result.findings if finding.severity == "error"]
    assert [(finding.kind, finding.entities) for finding in errors] == [
        ("lost_link", ["light", "lamp"]),
        ("unreachable", ["spin"]),
    ]
    assert playprobe.replay(out / errors[0].replay, target=old).exit == 0
