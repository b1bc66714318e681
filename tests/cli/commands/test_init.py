import shutil
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from playprobe.cli.main import cli

EXAMPLES = Path(__file__).parents[3] / "examples"
JOB = Path(".github/workflows/playprobe.yml")


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(cli, arguments)


def test_what_it_writes_runs_as_it_is():
    level = shutil.copy(EXAMPLES / "levels" / "vault.csv", 'my "best" $level.csv')
    assert run("init", level).exit_code == 0
    assert run("test").exit_code == 0
    assert "passed: The player never sinks" in run("test", "--rules", "playprobe-rules.toml").output


def test_the_job_installs_what_the_target_needs():
    run("init", str(EXAMPLES / "webxr"))
    commands = [
        step.get("run") for step in yaml.safe_load(JOB.read_text())["jobs"]["play"]["steps"]
    ]
    assert [*filter(None, commands)] == [
        'pip install "playprobe[webxr] @ git+$PLAYPROBE_GIT"',
        "playwright install --with-deps chromium",
        "playprobe test",
    ]


def test_files_that_exist_are_kept():
    Path("playprobe.toml").write_text("seed = 3")
    assert "Kept   playprobe.toml" in run("init", "scene:1").output
    assert Path("playprobe.toml").read_text() == "seed = 3" and JOB.exists()


def test_an_unknown_target_writes_nothing():
    assert run("init", "nothing.txt").exit_code == 2
    assert not [*Path().iterdir()]
