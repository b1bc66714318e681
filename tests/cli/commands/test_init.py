import json
import os
import shlex
import shutil
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from click.testing import CliRunner

from playprobe.cli.commands import init
from playprobe.cli.main import cli
from playprobe.cli.origin import origin_of
from tests.levels import drawn

EXAMPLES = Path(__file__).parents[3] / "examples"
JOB = Path(".github/workflows/playprobe.yml")
ROOM = "#########\n#@.1.A.2#\n#########"
GIT = {"url": "https://example.org/p.git", "vcs_info": {"vcs": "git", "commit_id": "c0ffee"}}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(init, "distribution", lambda _: installed(GIT))


def installed(direct_url):
    return SimpleNamespace(version="1.2", read_text=lambda _: direct_url and json.dumps(direct_url))


def run(*arguments):
    return CliRunner().invoke(cli, arguments)


def test_what_it_writes_runs_as_it_is():
    level = shutil.copy(EXAMPLES / "levels" / "vault.csv", 'my "best" $level.csv')
    assert run("init", level).exit_code == 0
    assert run("test").exit_code == 0
    assert "passed: The player never sinks" in run("test", "--rules", "playprobe-rules.toml").output


def steps():
    """The commands of the job's steps, by name."""
    job = yaml.safe_load(JOB.read_text())["jobs"]["play"]
    return {step["name"].split()[0]: step["run"] for step in job["steps"] if "run" in step}


def test_the_job_installs_what_the_target_needs():
    run("init", str(EXAMPLES / "webxr"))
    assert steps()["Install"].splitlines() == [
        "pip install 'playprobe[webxr] @ git+https://example.org/p.git@c0ffee'",
        "playwright install --with-deps chromium",
    ]


@pytest.mark.parametrize(
    ("settings", "release"),
    [
        ('config_version=5\nconfig/features=PackedStringArray("4.5", "Mobile")', "4.5"),
        ('config_version=5\nconfig/features=PackedStringArray("4.1")', "4.3"),
        ("config_version=4", "3.6"),
    ],
)
def test_the_job_installs_the_games_own_godot(settings, release):
    Path("project.godot").write_text(settings)
    run("init", str(Path.cwd()))
    assert f"/{release}-stable/Godot_v{release}-stable_linux" in steps()["Install"]
    assert 'target = "."' in Path("playprobe.toml").read_text()


def test_the_job_compares_a_branch_with_the_baseline_that_it_recorded():
    Path("level.csv").write_text(drawn(ROOM, "b1,dA"))
    run("init", "level.csv")
    env = {"PATH": os.defpath, "RUNNER_TEMP": str(Path.cwd()), "GITHUB_OUTPUT": "/dev/null"}

    def perform(step):
        script = f'playprobe() {{ echo "$@"; }}\n{steps()[step]}'
        return subprocess.check_output(["bash", "-ec", script], env=env, text=True).split()

    assert run(*perform("Play")).exit_code == 0
    perform("Record")
    Path("level.csv").write_text(drawn(ROOM, "b1,dA", "b2,dA"))
    assert "b2 now acts on dA" in run(*perform("Play")).output


def test_a_password_goes_into_no_file():
    run("init", "https://ann:MadeUp@example.org/")
    assert "MadeUp" not in JOB.read_text() + Path("playprobe.toml").read_text()
    job = yaml.safe_load(JOB.read_text())["jobs"]["play"]
    assert {"PLAYPROBE_TARGET": "${{ secrets.PLAYPROBE_TARGET }}"} in [
        step.get("env") for step in job["steps"]
    ]


@pytest.mark.parametrize(
    ("direct", "origin"),
    [
        (None, "==1.2"),
        (GIT | {"url": "https://ann:key@host/p"}, " @ git+https://host/p@c0ffee"),
        (GIT | {"url": "ssh://git@host:22/a/p.git"}, " @ git+https://host/a/p.git@c0ffee"),
        ({"url": "https://host/p.whl", "archive_info": {}}, " @ https://host/p.whl"),
        ({"url": "file:///nowhere/p.whl", "archive_info": {}}, None),
        ({"url": "file:///nowhere", "dir_info": {}}, None),
    ],
)
def test_where_a_copy_came_from(direct, origin):
    assert origin_of(installed(direct)) == origin


def test_a_clone_stands_for_its_remote_only_while_that_has_its_code(monkeypatch):
    def git(line):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *line.split()]
        return subprocess.check_output(command, text=True).strip()

    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    clone = installed({"url": Path.cwd().as_uri(), "dir_info": {"editable": True}})
    for line in ("init -q", "commit -q --allow-empty -m one", "remote add origin git@host:a/p"):
        git(line)
    assert origin_of(clone) is None
    git("update-ref refs/remotes/origin/main HEAD")
    assert origin_of(clone) == f" @ git+https://host/a/p@{git('rev-parse HEAD')}"
    Path("pyproject.toml").touch()
    assert origin_of(clone) is None


def test_a_copy_that_only_this_machine_has_goes_along_as_a_wheel(monkeypatch):
    monkeypatch.setattr(init, "distribution", distribution)
    monkeypatch.setattr(init, "origin_of", lambda _: None)
    run("init", "scene:1")
    pip = [sys.executable, "-m", *shlex.split(steps()["Install"])]
    offline = "--no-deps", "--no-index", "--no-compile", "--target", "site"
    subprocess.run([*pip, *offline], check=True, capture_output=True)
    assert Path("site/bin/playprobe").exists()
    assert Path("site/playprobe/cli/starters/job.yml").exists()


def test_files_that_exist_are_kept():
    Path("playprobe.toml").write_text("seed = 3")
    assert "Kept   playprobe.toml" in run("init", "scene:1").output
    assert Path("playprobe.toml").read_text() == "seed = 3" and JOB.exists()


def test_an_unknown_target_writes_nothing():
    assert run("init", "nothing.txt").exit_code == 2
    assert not [*Path().iterdir()]
