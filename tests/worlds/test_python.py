import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import playprobe
from playprobe import Exit, InputError, TargetError
from playprobe.cli.main import cli
from playprobe.core.incident import Fault, Kind, finding_id
from playprobe.findings.finding import Finding
from playprobe.worlds.python import guard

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
        ("self.steps += 1", "__import__('os')._exit(0)", 1, "SystemExit"),
        ("return Observation(", "return dict(", 2, "not an Observation"),
        ("self.presses % 2 == 1}", "{1, 2}}", 2, "the property 'lit'"),
        ("(1, 1, 0), size", "(1e999, 1, 0), size", 1, "not a number"),
        (
            "self.presses % 2 == 1}",
            "__import__('numpy').int64(self.presses) % 2 == 1}",
            0,
            "Passed",
        ),
        ("state = {", "state = vars(self).setdefault('state', {}); state |= {", 0, "Passed"),
        ("self.presses % 2 == 1}", "chr(0xD83D) * self.presses}", 0, "Passed"),
        ("entities=(lamp,)", "entities=[lamp]", 0, "Passed"),
        ("return []", "return", 0, "Passed"),
        ("        pass", "        raise OSError('busy')", 0, "did not close"),
    ],
)
def test_a_world_as_people_write_it(old, new, status, said, tmp_path, caplog):
    assert old in CODE
    (file := tmp_path / "lamp.py").write_text(CODE.replace(old, new))
    arguments = ["test", f"python:{file}:Lamp", "--fail-on=warning", f"--out={tmp_path}"]
    done = CliRunner().invoke(cli, arguments, env={"COLUMNS": "400"}, catch_exceptions=False)
    assert (done.exit_code, said in done.output + caplog.text) == (status, True), done.output


def play(tmp_path, *edits, steps=None, **options):
    code = f"from playprobe.core.incident import Fault\n{CODE}"
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in code
        code = code.replace(old, new)
    (tmp_path / "lamp.py").write_text(code)
    target = f"python:{tmp_path / 'lamp.py'}:Lamp"
    out = tmp_path / "out"
    return playprobe.play(target, out=out, steps=steps, options=options, shrink_seconds=0)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("return []", "return ['the fuse blew']", "gave 'the fuse blew', not a Fault"),
        ("return []", "return [Fault('rule', 'k', 'm')]", "kind is one of exception"),
        ("return []", "return [Fault('stuck', 1, 'm')]", "Fault.key"),
        ('("player",)', '("player")', "traits.agents"),
        ("step_seconds=0.1", "step_seconds=0", "traits.step_seconds"),
        ("step_seconds=0.1", "step_seconds=0.1, latency=1e6", "traits.latency"),
        ('("lamp",) if', '("lamp") if', r"observe\(\).used"),
        ("places=(HERE,)", "places=(HERE.position,)", r"observe\(\).places"),
        ("def close", "def code_coverage(self): return {'a': 1}\n    def close", "code_coverage"),
        ("wattage: int = 60", "wattage", "--set wattage=VALUE"),
    ],
)
def test_a_breach_of_the_contract_is_named(old, new, said, tmp_path):
    with pytest.raises(InputError, match=said):
        play(tmp_path, old, new)


@pytest.mark.parametrize(
    ("edits", "status"),
    [
        (("return []", "return Fault('stuck', 'k', 'm')"), Exit.FAILED),
        (("return []", "yield 1 / 0"), Exit.FAILED),
        (("(0.0, 0.0, 0.0)", "[0, 0, 0]"), Exit.PASSED),
        (("used=self.used,", "used=self.used, alive=3,"), Exit.PASSED),
        (("int = 60", "'int'"), Exit.PASSED),
        (("return []", "__import__('pickle').dumps(self)"), Exit.PASSED),
        (("int = 60", "int = 60, *more, **rest"), Exit.PASSED),
    ],
)
def test_what_is_plainly_meant_is_understood(edits, status, tmp_path):
    assert play(tmp_path, *edits, wattage="50").exit is status


def test_ground_truth_needs_no_blueprint(tmp_path):
    hidden = "Entity('fuse', 'fuse', Box.around((1e999, 0, 0), size=(1, 1, 1)))"
    result = play(tmp_path, "def close", f"def truth(self): return [{hidden}]\n    def close")
    assert [finding.entities for finding in result.findings] == [["fuse"]]


def test_a_missing_file_is_bad_input(tmp_path):
    with pytest.raises(InputError, match=r"no file 'nowhere\.py'"):
        playprobe.play("python:nowhere.py:Lamp", out=tmp_path)


def test_a_world_that_throws_at_its_start_gets_a_finding_and_a_report(tmp_path):
    (finding,) = play(tmp_path, "0, 0, ()", "0, 0, [][1]").findings
    assert "IndexError" in (tmp_path / "out" / "report.html").read_text()
    assert playprobe.replay(tmp_path / "out" / finding.replay).exit is Exit.FAILED


def test_so_does_one_that_cannot_start_a_second_time(tmp_path):
    again = "self.once = 1 / (not hasattr(self, 'once'))\n        self.steps, self.presses"
    (finding,) = play(tmp_path, "self.steps, self.presses", again).findings
    assert "ZeroDivisionError" in finding.message


def test_two_bugs_in_one_helper_have_two_ids_that_survive_an_edit(tmp_path):
    def id_with(statement, margin=""):
        helper = f"{margin}def look_up(key): return {{}}[key]\nclass Lamp"
        edits = 'raise RuntimeError("the fuse blew")', statement, "class Lamp", helper
        (tmp_path / (name := str(len([*tmp_path.iterdir()])))).mkdir()
        return play(tmp_path / name, *edits, wattage=99).findings[0].id

    assert id_with("look_up('a')") == id_with("look_up( 'a' )", "\n\n") != id_with("look_up('b')")


def test_an_id_that_was_sound_is_as_it_was(tmp_path):
    (finding,) = play(tmp_path, wattage=99).findings
    assert finding.id == finding_id(Fault(Kind.CRASH, "RuntimeError in step", ""))


@pytest.mark.parametrize(
    "statement",
    ["while True: spin()", "__import__('threading').Event().wait()"],
)
def test_a_step_that_never_returns_is_a_hang_that_replays(tmp_path, statement):
    spin = "def spin():\n    try: sum(range(99))\n    except Exception: pass\nclass Lamp"
    edits = 'raise RuntimeError("the fuse blew")', statement, "class Lamp", spin
    (finding,) = play(tmp_path, *edits, wattage=99, hang_timeout=0.1, steps=5).findings
    assert finding.id == finding_id(Fault(Kind.HANG, "step", ""))
    file = tmp_path / "out" / finding.replay
    assert playprobe.replay(file).exit is Exit.FAILED


IMPATIENT = """\
from playprobe.cli.main import main
from playprobe.worlds.python import watchdog
watchdog._LEAST_LAST_SECONDS = 3
main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="the library's name is POSIX's")
@pytest.mark.parametrize(
    "statement",
    [
        "sum(itertools.repeat(0))",
        "lock = ctypes.create_string_buffer(99); [*map(libc.pthread_mutex_lock, [lock] * 2)]",
    ],
    ids=["it holds the GIL", "it waits and does not"],
)
def test_a_hang_in_native_code_ends_the_run_and_loses_nothing(playprobe, tmp_path, statement):
    code = CODE.replace('raise RuntimeError("the fuse blew")', statement)
    code = code.replace("return []", "return [Fault('stuck', 'k', 'Jammed')] * len(self.used)")
    code += "import ctypes, itertools\nfrom playprobe.core.incident import Fault\n"
    (tmp_path / "lamp.py").write_text(f"{code}libc = ctypes.CDLL(None)")
    options = "--set=wattage=99", "--set=hang_timeout=0.1"
    command = sys.executable, "-c", IMPATIENT, "test", "python:lamp.py:Lamp", *options
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    line = code.partition(statement)[0].count("\n") + 1
    assert (done.returncode, f'lamp.py", line {line} in step' in done.stderr) == (1, True)
    assert "Jammed" in playprobe("report").stdout


def test_a_factory_that_never_returns_is_no_answer(tmp_path, monkeypatch):
    monkeypatch.setattr(guard, "_LEAST_SECONDS_TO_START", 0)
    with pytest.raises(TargetError, match=r"would not start.*`__init__` did not return"):
        play(tmp_path, "self.wattage = wattage", "while True: pass", hang_timeout=0.1)


@pytest.mark.parametrize(("failures", "reproduced"), [(1, 0), (2, 1)])
def test_a_bug_is_said_never_to_recur_only_if_no_replay_has_failed(tmp_path, failures, reproduced):
    code = CODE.replace("> 60:", "> 60 and self.used and next(BLOWS, 0):")
    (file := tmp_path / "lamp.py").write_text(f"{code}BLOWS = iter([1] * {failures})")
    result = playprobe.play(f"python:{file}:Lamp", out=tmp_path, steps=4, options={"wattage": 99})
    finding = Finding.read(tmp_path / result.findings[0].replay)
    assert (finding.reproduced, finding.replays > 1) == (reproduced, True)


@pytest.mark.skipif(sys.platform == "win32", reason="Its C library keeps a handler for good.")
def test_native_code_that_exits_with_0_is_no_pass(playprobe, tmp_path):
    code = CODE.replace("self.steps += 1", "__import__('ctypes').CDLL(None).exit(0)")
    (tmp_path / "lamp.py").write_text(code)
    done = playprobe("test", "python:lamp.py:Lamp")
    assert done.returncode == Exit.NO_ANSWER
    assert re.search(r"called exit\(\).*lamp.py.* in step", done.stderr, re.DOTALL)
