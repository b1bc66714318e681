"""The wheel, as a user without any extra gets it. `installs.py` has the slow rest."""

import os
import re
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
VAULT = EXAMPLES / "levels" / "vault.csv"


def run(*command, cwd, status=0):
    # Else each command would compile all that it imports.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def build_wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, cwd=ROOT)
    (wheel,) = folder.glob("*.whl")
    return wheel


def install(requirement, folder, python=sys.executable):
    """Into a new environment. Gives a way to run its `playprobe`."""
    run(python, "-m", "venv", "--without-pip", "env", cwd=folder)
    pip = python, "-m", "pip", "--python", "env/bin/python"
    run(*pip, "install", "--no-compile", requirement, cwd=folder)
    return lambda *words, status=0: run("env/bin/playprobe", *words, cwd=folder, status=status)


def try_the_base(playprobe):
    assert "found 5 of the 5" in playprobe("demo")
    playprobe("test", VAULT, "--out", "played")
    rules = ROOT / "tests/formats/samples/1/rules.toml"
    assert "The gate stays shut" in playprobe("check", rules, "played/trace.mcap", status=1)
    playprobe("generate", VAULT)


def test_the_base_install_works_and_names_what_else_is_needed(tmp_path):
    wheel, source = build_wheel(tmp_path), ROOT / "src"
    files = [f for f in source.rglob("*") if f.is_file() and "__pycache__" not in f.parts]
    assert {f.relative_to(source).as_posix() for f in files} <= set(ZipFile(wheel).namelist())

    playprobe = install(wheel, tmp_path)
    try_the_base(playprobe)

    doctor = playprobe("doctor")
    assert "ready      a Lab Recruits level" in doctor and "not ready  a WebXR" in doctor
    # A package of that name in a registry would be a stranger's.
    assert re.search("pip install .*'rosbags", doctor) and "playprobe[" not in doctor
    assert "pip install 'playwright" in playprobe("test", EXAMPLES / "webxr", status=3)
