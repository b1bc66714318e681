import re
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs" / "worlds.md"


def test_the_world_in_the_manual_plays_and_replays_from_any_folder(playprobe, tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    (tmp_path / "a").mkdir()
    (tmp_path / "lamp.py").write_text(code)
    assert playprobe("test", "python:lamp:Lamp", "--fail-on", "warning").returncode == 0

    done = playprobe("test", "python:lamp.py:Lamp", "--set", "wattage=100", "--out", "out")
    assert (done.returncode, "3. use(lamp)" in done.stdout) == (1, True)
    for name in ("lamp.py", "out"):
        (tmp_path / name).rename(tmp_path / "a" / name)
    (file,) = (tmp_path / "a" / "out" / "findings").iterdir()
    assert playprobe("replay", file).returncode == 1
    assert playprobe("replay", file, "--set", "wattage=60").returncode == 0


def test_an_exception_outside_a_step_is_no_answer(playprobe, tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    (tmp_path / "lamp.py").write_text(code.replace("self.steps / 10", "self.stepz"))
    done = playprobe("test", "python:lamp.py:Lamp")
    assert done.returncode == 3
    assert re.search(r"lamp.py, line \d+: AttributeError", done.stderr)
