"""A generated page with a handler that throws never passes, unless that is reported as not run."""

import random

import pytest

from tests.worlds.webxr.apps import buttons, result_in, three_page

THROWS = [
    "updateScoer();",
    "mesh.createQuadLayer();",
    "Sounds.play();",
    "throw new Error('Failed to fetch the prize');",
    "Promise.reject(new Error('required features are not supported by the device'));",
    "mesh.userData.prize.show();",
]
SETTINGS = [
    "planted(mesh);",
    "setTimeout(() => planted(mesh), 150);",
    "fetch('AWAY/ping').then(() => planted(mesh));",
    "fetch('AWAY/news').then((r) => r.json()).catch(() => {}).then(() => planted(mesh));",
    "Promise.all([...Array(110).keys()].map((n) => fetch(`${n}.txt`))).then(() => planted(mesh));",
]
TAGS = [
    '<script src="AWAY/plugin.js"></script>',
    '<script async src="AWAY/tag.js"></script>',
    '<img src="AWAY/pixel.gif" onerror="console.error(\'No pixel\')">',
]
NOISE = [
    "fetch('AWAY/scores').then((r) => r.json());",
    "setInterval(() => fetch('AWAY/beat'), 300);",
    "onFrame(() => console.log('frame', Math.random()));",
]


@pytest.mark.parametrize("seed", range(len(SETTINGS)))
def test_a_planted_error_is_never_a_pass(command, serve, tmp_path, seed):
    rng, away = random.Random(seed), f"http://127.0.0.1:{serve(tmp_path).server_port}"
    handlers = [(f"sound{n}", "count(mesh);") for n in range(rng.randint(0, 3))]
    handlers.insert(rng.randint(0, len(handlers)), ("faulty", f"count(mesh); {SETTINGS[seed]}"))
    script = buttons(**dict(handlers)) + "".join(rng.sample(NOISE, rng.randint(0, 2)))
    script += f"function planted(mesh) {{ {rng.choice(THROWS)} }}"
    html = "".join(rng.sample(TAGS, rng.randint(1, 2)))
    page = three_page(tmp_path / "app", script.replace("AWAY", away), html.replace("AWAY", away))
    for n in range(110):
        (page / f"{n}.txt").touch()
    # With no conditions on how much was played, only the error stands between the run and a pass.
    budget = f"--steps={rng.randint(30, 80)}", "--min-coverage=0", "--shrink-time=0.01"
    done = command("test", page, "--out=out", "--set=offline=true", f"--seed={seed}", *budget)
    not_run = result_in(tmp_path / "out")["coverage"]["functions"]["undecided"]
    assert done.exit_code in (1, 3) or any(name.endswith(" planted") for name in not_run)
