"""Text from the app under test, or from the user, stays text."""

import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import playprobe
from playprobe.cli.finish import summarise
from playprobe.oracle.verdicts import Stretch, Timeline
from playprobe.report.bugs import read_bugs
from playprobe.run.folder import Folder
from playprobe.session.measures import Coverage
from tests.report.hostile import MARKUP, TEXT
from tests.report.results import PLAYED, finding, rule, written


def played(out):
    return playprobe.play("python:tests.report.hostile:Hostile", out=out)


def judged(out):
    broken = rule("failed", TEXT, require=TEXT, situation=TEXT, principle=TEXT, reason=TEXT)
    broken.violations[0].values = {TEXT: TEXT}
    stretches, signals = {TEXT: [Stretch(start_ns=0, end_ns=5)]}, {TEXT: [(0, 2.0)]}
    return written(
        out,
        rules=[broken],
        timeline=Timeline(start_ns=0, end_ns=9, situations=stretches, signals=signals),
        coverage={"functions": Coverage(covered=0, total=1, undecided=[TEXT])},
        links=[(TEXT, TEXT)],
        doubts=[TEXT],
    )


@pytest.fixture(scope="module", params=[played, judged])
def run(request, tmp_path_factory):
    out = tmp_path_factory.mktemp("hostile")
    return request.param(out), out


def test_in_the_page(visit, run):
    _, out = run
    page = visit(out)

    expect(page.locator("h3").first).to_contain_text(f"{MARKUP}\\x1b[2J\\x00")
    assert page.locator("img, [onclick], [onerror]").count() == 0
    assert page.locator("script").count() == 2
    assert "\u202e" not in page.locator("main").inner_text()
    # The script ran to its end, and painted.
    assert page.locator("canvas").evaluate_all("(all) => all.every((each) => each.width !== 300)")


def test_in_the_xml(run):
    _, out = run
    case = ElementTree.parse(out / "junit.xml").find(".//testcase[failure]")

    assert MARKUP in case.get("name")
    assert f"{MARKUP}\\x1b[2J\\x00" in case.find("failure").text


def test_in_the_terminal(run, capsys, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    result, out = run
    summarise(result, Folder(out))
    lines = capsys.readouterr().out.split("\n")

    assert f"{MARKUP}\\x1b[2J" in lines[0]
    assert all(line.isprintable() and not line.strip().startswith("::") for line in lines)


def test_in_a_terminal_that_is_not_unicode(playprobe, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")

    done = playprobe("test", f"python:{Path(__file__).with_name('hostile.py')}:Hostile")

    assert done.returncode == 1
    assert "[red]\\xe9\\U0001f600" in done.stdout


@pytest.mark.parametrize("name", ["my out", "-o", "$(echo no); `echo no` 'x' \"y\" * ~"])
def test_the_shell_gets_the_replay_file_as_one_argument(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    result = written(Path(name), [finding()], **PLAYED)
    (bug,) = read_bugs(result, Folder(Path(name)))

    script = f"playprobe() {{ printf '%s\\n' \"$@\"; }}; {bug.command}"
    verb, file = subprocess.check_output(["sh", "-c", script], text=True).splitlines()

    assert verb == "replay"
    assert not file.startswith("-")
    assert Path(file).samefile(bug.file)
