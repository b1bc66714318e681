import json
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

import playprobe
from playprobe import Exit
from playprobe.api.probes import conform
from playprobe.core.action import Press
from playprobe.worlds.child import Child, free_port
from playprobe.worlds.tcp import KIND
from tests.worlds.tcp.probes import ANY_PORT, calling

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "probes" / "unity"
GAME = ROOT / "examples" / "csharp" / "Lighthouse.cs"
HELLO = '{"type": "hello", "protocol": 1}'


def compiled(game, folder):
    program, protocol = folder / "game.exe", PACKAGE.glob("Runtime/Protocol/*.cs")
    subprocess.run(["mcs", "-warnaserror", f"-out:{program}", game, *protocol], check=True)
    return f"mono {program}"


@pytest.fixture(scope="module")
def lighthouse(tmp_path_factory):
    return compiled(GAME, tmp_path_factory.mktemp("mono"))


def test_the_probe_conforms_under_mono_where_numbers_have_commas(lighthouse, monkeypatch):
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    audit = conform(ANY_PORT, options={"launch": lighthouse})
    assert audit.exit is Exit.PASSED, list(audit.summary())


def test_what_the_game_throws_is_a_finding_that_the_fix_clears(lighthouse, tmp_path):
    (finding,) = playprobe.play(ANY_PORT, out=tmp_path, options={"launch": lighthouse}).findings
    assert (finding.message, finding.interactions) == (
        "InvalidOperationException: No oil is left",
        4,
    )
    fixed = playprobe.replay(tmp_path / finding.replay, options={"launch": f"{lighthouse} fixed"})
    assert fixed.exit is Exit.PASSED


def test_odd_text_and_numbers_cross_in_both_directions(tmp_path):
    values = {"said": "said", "nan": "float.NaN", "tiny": "1e-7"}
    echo = "".join(f'view.Properties["{name}"] = {value};' for name, value in values.items())
    source = GAME.read_text().replace("return view;", echo + "return view;")
    source = source.replace("string used;", "string used, said;")
    source = source.replace('if (used == "crank")', 'said = command.Entity; if (used == "crank")')
    (tmp_path / "Echo.cs").write_text(source)
    options = KIND.options(launch=compiled(tmp_path / "Echo.cs", tmp_path))
    text = 'a "b" \\u0041 \\ / \n\t\0 ü 🚪'
    with closing(KIND.open(ANY_PORT, options)) as world:
        world.reset(2**32 - 1)
        world.step({"player": Press(text)})
        said, nan, tiny = world.observe("player").properties.values()
    assert (said, nan != nan, tiny) == (text, True, 1e-7)


def test_wrong_requests_get_errors_and_strangers_are_hung_up_on(lighthouse):
    step = '{"type": "step", "actions": {"player": %s}}'
    wrong = (
        "",
        "{",
        "[]",
        "[" * 10_000,
        '{"type": 1}',
        HELLO + "}",
        '{"type": "reset"}',
        step % "{}",
    )
    later = step % "3", step % '{"type": "move", "towards": [1, 2]}'
    port = free_port()
    with ExitStack() as stack:
        stack.callback(Child(lighthouse.split(), {"PLAYPROBE_PORT": str(port)}).stop)
        target = f"tcp:127.0.0.1:{port}"
        KIND.open(target, KIND.options(timeout=60)).close()
        with calling(target) as ask:
            assert (b"error" in ask("POST / HTTP/1.1"), ask(HELLO)) == (True, b"")
        with calling(target) as ask:
            lines = HELLO, *wrong, '{"type": "reset", "seed": 0}', *later
            refused = ["error" in json.loads(ask(line)) for line in lines]
    assert refused == [False, *[True] * len(wrong), False, True, True]


def test_the_unity_binding_parses_and_says_that_it_is_experimental(playprobe):
    subprocess.run(["mcs", "--parse", *PACKAGE.glob("Runtime/Binding/*.cs")], check=True)
    manifests = [PACKAGE / "package.json", *PACKAGE.rglob("*.asmdef")]
    package, *assemblies = (json.loads(each.read_text()) for each in manifests)
    assert {each["name"] for each in assemblies} == {"Playprobe.Protocol", "Playprobe.Binding"}
    assert "never run in Unity" in package["description"]
    assert "Unity and Godot 4 are experimental" in playprobe("conform", "--help").stdout
