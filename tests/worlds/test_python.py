import re
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "worlds.md"
(CODE,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)


def test_the_world_in_the_manual_plays_and_replays_from_any_folder(playprobe, tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "lamp.py").write_text(CODE)
    assert playprobe("test", "python:lamp:Lamp", "--fail-on", "warning").returncode == 0

    done = playprobe("test", "python:lamp.py:Lamp", "--set", "wattage=100", "--out", "out")
    assert (done.returncode, "3. use(lamp)" in done.stdout) == (1, True)
    for name in ("lamp.py", "out"):
        (tmp_path / name).rename(tmp_path / "a" / name)
    (file,) = (tmp_path / "a" / "out" / "findings").iterdir()
    assert playprobe("replay", file).returncode == 1
    assert playprobe("replay", file, "--set", "wattage=60").returncode == 0


@pytest.mark.parametrize(
    ("old", "new", "status", "said"),
    [
        ("self.steps / 10", "self.stepz", 3, "lamp.py, line"),
        ("self.wattage = wattage", "raise SystemExit(0)", 3, "would not start"),
        ("self.steps += 1", "raise SystemExit(0)", 1, "SystemExit"),
        ("return Observation(", "return dict(", 2, "not an Observation"),
        ("self.presses % 2 == 1}", "{1, 2}}", 2, "The property 'lit'"),
        ("(1, 1, 0), size", "(1e999, 1, 0), size", 1, "not a number"),
        (
            "self.presses % 2 == 1}",
            "__import__('numpy').int64(self.presses) % 2 == 1}",
            0,
            "Passed",
        ),
        ("state = {", "state = vars(self).setdefault('state', {}); state |= {", 0, "Passed"),
        ("entities=(lamp,)", "entities=[lamp]", 0, "Passed"),
        ("return []", "return", 0, "Passed"),
        ("        pass", "        raise OSError('busy')", 0, "did not close"),
    ],
)
def test_a_world_as_people_write_it(old, new, status, said, playprobe, tmp_path):
    assert old in CODE
    (tmp_path / "lamp.py").write_text(CODE.replace(old, new))
    done = playprobe("test", "python:lamp.py:Lamp", "--fail-on", "warning")
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True), done
