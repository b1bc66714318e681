"""Each page's commands run, in order, in a folder that has the examples.

A run gets a small budget, unless a comment says how it exits.
"""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from glob import glob
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from playprobe.cli.main import cli
from playprobe.worlds.child import Child, free_port
from tests.formats.unity.writing import RENDERER, File, box, trigger
from tests.graphwalker import graph, saved
from tests.test_docs import PAGES, ROOT
from tests.wads import door, write_wad
from tests.worlds.webxr.conftest import local_packages, shared_browser  # noqa: F401

NOT_RUN = {
    r"^(make|(sudo )?apt|pip) ": "It installs. test_package.py and installs.py try that",
    r"^jq ": "Only the reader is assumed to have jq",
    r"^LabRecruits | (--target )?labrecruits:": "It needs the real game",
    r"Game\.x86_64": "It needs a game built in Unity",
    r"staging\.example\.com": "It needs the reader's server",
    r"^playprobe record |path=walk\.json": "It needs a person who walks about",
    r"^dask | --cluster ": "Too slow here. tests/campaigns starts a cluster",
    r"cell/run\.py": "Too slow here. tests/examples runs it",
    r"game\.pck": "The pack must be exported first, as tests/worlds/godot does",
}
VAULT = "examples/levels/vault.csv"
STAND_INS = {
    r"my-app/(?= --agent vrguide)": "scene:7",
    r"my-app/|new-build/|\b(old|new)/|TARGET|level\.csv": VAULT,
    r"old-out/": "playprobe-out",
    r"rules\.toml run\.mcap": "samples/rules.toml samples/trace.mcap",
    r"\./game --probe": f"playprobe serve {VAULT} --port",
    r"Login\.json|login\.json": "models/login.json",
    r"Scenes/Main": "Main",
    r"--workers 4": "--workers 2",
    r"\bFINDING\.json|playprobe-out/findings/[\w-]+\.json": "{finding}",
}
"""For what only the reader has."""
BRIEFLY = {
    "test": "--steps 12 --shrink-time 0.01",
    "solve": "--steps 200 --shrink-time 0.01",
    "compare": "--steps 20 --seeds 2 --workers 1",
    "generate": "--time 0.5",
    "mutate": "--added 1",
    "conform": "--steps 20",
    "watch": "--embedded-broker --mqtt 127.0.0.1:{port} --time 0.1",
}
BESIDES = {
    # Long enough to find what the page replays next.
    r"fault=no_guard": "--steps 2500 --shrink-time 60",
    r"fault=tilt": "--steps 60 --set offline=true",
    r"examples/webxr +#": "--steps 200 --set offline=true",
    r"examples/(ar|webxr|babylon|webgl)": "--set offline=true",
}
SLOW_IMPORTS = {"grids.md": "pyribs", "routes.md": "torch"}


def lines_of(page):
    """The commands, each with the output that the page shows for it."""
    text = page.read_text().replace("\\\n", "")
    for kind, block in re.findall(r"```(sh|console)\n(.*?)```", text, re.DOTALL):
        for part in re.split(r"^\$ " if kind == "console" else "^", block, flags=re.MULTILINE)[1:]:
            line, _, shown = part.partition("\n")
            if line:
                yield line, shown


def is_run(line):
    return not any(re.search(pattern, line) for pattern in NOT_RUN)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for folder in ("examples", "probes"):
        shutil.copytree(ROOT / folder, folder)
    shutil.copytree(ROOT / "tests/formats/samples/1", "samples")
    for folder in ("models", "tests", "tasks"):
        Path(folder).mkdir()
    named = {"b": {"name": "v_Browse"}}
    login = graph("a>b", "b>a", vertices=named, generator="random(edge_coverage(100))")
    saved(Path("models/login.json"), login)
    methods = "".join(f" def {name}(self): pass\n" for name in ("v_a", "v_Browse", "e_ab", "e_ba"))
    Path("tests/test.py").write_text(f"class M:\n{methods}")
    rules = '[signals]\nv = "arm:speed"\n[[rules]]\nname = "Slow"\nrequire = "v < 1"'
    for file in ("rules.toml", "tasks/1.toml"):
        Path(file).write_text(rules)
    for file, name in (("mymap.wad", "MAP01"), ("episode.wad", "E1M3")):
        write_wad(Path(file), "#####\n#@d.#\n#####", name, d=door())
    scene = File(tmp_path)
    scene.add("Lamp", box(), RENDERER, trigger(), at=(0, 1, 3))
    scene.save()
    Path("game.log").touch()


def words_of(line, port):
    line = line.replace("7878", str(port))
    for pattern, stand_in in STAND_INS.items():
        line = re.sub(pattern, stand_in, line)
    found = glob("playprobe-out/findings/*.json") or glob("samples/findings/*.json")  # noqa: PTH207
    words = shlex.split(line.replace("{finding}", min(found, default="")), comments=True)
    return [each for word in words for each in ("*" in word and glob(word)) or [word]]  # noqa: PTH207


def run_playprobe(line, words, port):
    status = re.search(r"# exits (\d)", line)
    if not status:
        words += BRIEFLY.get(words[0], "").format(port=port).split()
    words += next(
        (more for pattern, more in BESIDES.items() if re.search(pattern, line)), ""
    ).split()
    done = CliRunner().invoke(cli, words, catch_exceptions=False)
    said = f"{line}\n{done.output}"
    assert done.exit_code in ([int(status[1])] if status else [0, 1, 3]), said
    assert not re.search("^Error: |The target broke down", done.output, re.MULTILINE), said


def wait_for(port, server):
    while server.status is None:
        with socket.socket() as caller:
            if not caller.connect_ex(("127.0.0.1", port)):
                return
        server.wait(0.05)
    pytest.fail(server.tail())


def with_its_group(page):
    group = pytest.mark.xdist_group(SLOW_IMPORTS.get(page.name, "manual"))
    return pytest.param(page, id=page.name, marks=group)


@pytest.mark.parametrize("page", [with_its_group(page) for page in PAGES if any(lines_of(page))])
def test_its_commands_run(page, project):
    for name, text in re.findall(r"```\w+\n# (\w+\.\w+)\n(.*?)```", page.read_text(), re.DOTALL):
        Path(name).write_text(text)
    port = free_port()
    with ExitStack() as servers:
        for line, shown in lines_of(page):
            match words_of(line, port):
                case ["playprobe", name, *arguments] if not is_run(line):
                    cli.get_command(click.Context(cli), name).make_context(name, arguments)
                case _ if not is_run(line):
                    pass
                case [*command, "&"]:
                    servers.callback((server := Child(command)).stop)
                    wait_for(port, server)
                case ["playprobe", *words]:
                    run_playprobe(line, words, port)
                case ["cat", file]:
                    Path(file).write_text(shown)
                case ["cd", folder]:
                    os.chdir(folder)
                case command:
                    subprocess.run(command, check=True, capture_output=True)


@pytest.mark.parametrize("pattern", NOT_RUN)
def test_each_exception_is_still_needed(pattern):
    assert any(re.search(pattern, line) for page in PAGES for line, _ in lines_of(page))
