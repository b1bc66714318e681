"""The wheel, as a user without any extra gets it."""

import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).parents[1]


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


def test_the_base_install_runs_the_demo_and_names_what_else_is_needed(tmp_path):
    built = run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, cwd=ROOT)
    assert built.returncode == 0, built.stderr
    (wheel,) = tmp_path.glob("*.whl")
    source = ROOT / "src"
    files = [f for f in source.rglob("*") if f.is_file() and "__pycache__" not in f.parts]
    assert {f.relative_to(source).as_posix() for f in files} <= set(ZipFile(wheel).namelist())

    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    pip = sys.executable, "-m", "pip", "--python", "env/bin/python"
    assert run(*pip, "install", "--no-compile", wheel, cwd=tmp_path).returncode == 0
    playprobe = tmp_path / "env" / "bin" / "playprobe"
    assert run(playprobe, "--help", cwd=tmp_path).returncode == 0
    assert run(playprobe, "demo", cwd=tmp_path).returncode == 0

    doctor = run(playprobe, "doctor", cwd=tmp_path).stdout
    assert "ready      a Lab Recruits level" in doctor and "not ready  a WebXR" in doctor
    assert all(f'pip install ".[{extra}]"' in doctor for extra in ("webxr", "ros", "mqtt"))
    webxr = run(playprobe, "test", ROOT / "examples" / "webxr", cwd=tmp_path)
    assert (webxr.returncode, 'pip install ".[webxr]"' in webxr.stderr) == (3, True)
