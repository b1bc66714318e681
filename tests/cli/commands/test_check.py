"""`check` and `signals`, run in this process for speed."""

import json

import pytest
from click.testing import CliRunner

import playprobe
from playprobe.cli.main import cli
from playprobe.core.event import Event
from playprobe.formats.trace import TraceWriter
from playprobe.protocol.marks import Mark


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def check(run, tmp_path):
    """Check one rule about the signal `x`. The outcome has `result.json` as `result`."""

    def one_rule(source, require, recording, *flags, top=""):
        rules = f'{top}\n[signals]\nx = "{source}"\n[[rules]]\nname = "R"\nrequire = "{require}"\n'
        (tmp_path / "rules.toml").write_text(rules)
        done = run("check", "rules.toml", recording, "--out", "out", *flags)
        saved = tmp_path / "out/result.json"
        done.result = json.loads(saved.read_text()) if saved.exists() else None
        return done

    return one_rule


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "run.csv").write_text(text)
        return "run.csv"

    return write


def trace(path, *events):
    with TraceWriter(path) as writer:
        for seconds, topic, data in events:
            writer.write(Event(int(seconds * 1e9), topic, data))
    return path


ODOM = "/husky_velocity_controller/odom"
SPEED = "twist.twist.linear.x"
TF_X = "/tf:transforms[0].transform.translation.x"


@pytest.mark.parametrize(
    ("name", "source", "limit", "first_ns", "runs"),
    [
        ("handshake.bag", "/joint_states:position[arm_right_4_joint]", 1, 1407848124887502908, 2),
        ("husky.bag", f"{ODOM}:{SPEED}", 1, 1432235504924918067, 408),
        ("nav2_turtlebot.mcap", f"/odom:{SPEED}", 0.25, 1778234357436821000, 23),
        ("tf_example.bag", TF_X, 1, 1714741164196592603, 1),
        ("tf_example", TF_X, 1, 1714741164196592603, 1),
        ("freiburg1_xyz-groundtruth.txt", "tz", 1.7, 1305031101_195800000, None),
        ("tango_nero.csv", "column2", 0.5, 1491495944_370000000, None),
        ("door_opening.bvh", "RightHand.z", 1554.003, 2_800000000, 1),
    ],
)
def test_violations_in_third_party_recordings(check, shared, name, source, limit, first_ns, runs):
    done = check(source, f"x <= {limit}", shared / "recordings" / name)
    violations = done.result["rules"][0]["violations"]
    assert done.exit_code == 1
    assert violations[0]["start_ns"] == pytest.approx(
        first_ns, abs=1 if "bvh" in name else 0, rel=0
    )
    assert runs in (None, len(violations))


def test_a_pass_has_its_margin(check, table):
    done = check("speed", "x < 2", table("time,speed\n0,1\n1,1.5\n"))
    assert (done.exit_code, done.result["rules"][0]["margin"]) == (0, 0.5)


def test_the_flags_for_tables(check, table):
    flags = "--columns", "v, n", "--time-column", "n", "--time-unit", "MS", "--decimal", "comma"
    done = check("v", "x < 2", table("1,000;0\n;1\n2,500;2\n"), *flags, "--hold-empty")
    (violation,) = done.result["rules"][0]["violations"]
    assert (violation["start_ns"], violation["values"]) == (2_000_000, {"x": 2.5})


def test_a_row_that_shares_its_time_with_the_next_is_still_judged(check, table):
    assert check("v", "x < 2", table("time,v\n0,1\n1,9\n1,1\n2,1\n")).exit_code == 1


def test_fail_fast_stops_at_the_first_violation(check, table):
    done = check("v", "x < 2", table("time,v\n0,3\n1,1\n2,3\n3,1\n"), "--fail-fast")
    assert (done.exit_code, len(done.result["rules"][0]["violations"])) == (1, 1)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("time,v\n", 2),
        ("time,v,w\n0,1,1\n1,1", 2),
        ("time,v\n0,\n1,\n", 3),
        ("time,v\n0,1\n1,NaN\n2,1\n", 3),
        ("time,v\n0,1 m\n1,1 m\n", 3),
    ],
)
def test_a_lack_of_data_is_no_pass(check, table, text, status):
    assert check("v", "x < 2", table(text)).exit_code == status


@pytest.mark.parametrize("broken", ["time,v,w\n0,1,1\n1,1", ""])
def test_no_earlier_pass_is_left_beside_a_broken_recording(check, table, broken):
    assert check("v", "x < 2", table("time,v,w\n0,1,1\n")).exit_code == 0
    done = check("v", "x < 2", table(broken))
    assert (done.exit_code, done.result) == (2, None)


def test_misspelt_signals_get_their_line_and_a_suggestion(check, table, tmp_path):
    recording = trace(tmp_path / "a.mcap", (0, "/odom", {"speed": 1}))
    for source, path, meant in [
        ("sped", table("time,speed\n0,1\n"), "speed"),
        ("/odom:sped", recording, "speed"),
        ("/odmo:speed", recording, "/odom"),
    ]:
        done = check(source, "x < 2", path)
        assert done.exit_code == 2
        assert "rules.toml, line 3" in done.stderr
        assert f"Did you mean '{meant}'?" in done.stderr


def test_a_field_may_first_appear_late(check, tmp_path):
    events = [(n / 100, "a", {"other": n}) for n in range(50)] + [(0.6, "a", {"v": 1})]
    assert check("a:v", "x < 2", trace(tmp_path / "a.mcap", *events)).exit_code == 0


def test_a_deadline_runs_out_while_only_other_topics_speak(check, tmp_path):
    recording = trace(tmp_path / "a.mcap", (0, "a", {"v": 1}), (9, "b", {}))
    assert check("a:v", "x > 0 -> eventually[0s, 3s](x < 0)", recording).exit_code == 1


def test_a_periodic_topic_that_falls_silent_is_unknown(check, tmp_path):
    events = [(n / 10, "a", {"v": 1}) for n in range(11)] + [(9, "b", {})]
    recording = trace(tmp_path / "a.mcap", *events)
    assert check("a:v", "x < 2", recording).exit_code == 3
    assert check("a:v", "x < 2", recording, top='stale = "0s"').exit_code == 0


def test_traces_that_give_no_answer(check, tmp_path):
    start, end = (0, Mark.START, {"topics": ["a"]}), (2, Mark.END, {})
    assert check("a:v", "x < 2", trace(tmp_path / "empty.mcap")).exit_code == 2
    silent = check("a:v", "x < 2", trace(tmp_path / "silent.mcap", start, end))
    assert (silent.exit_code, silent.result["doubts"]) == (3, ["No message came on a."])
    cut = check("a:v", "x < 2", trace(tmp_path / "cut.mcap", start, (1, "a", {"v": 1})))
    assert (cut.exit_code, cut.result["doubts"]) == (3, ["The watch never finished."])


def test_a_time_past_the_limit_is_refused(check, tmp_path):
    recording = trace(tmp_path / "a.mcap", (0, "a", {"v": 1}), (1e10, "b", {}))
    assert "after the year 2116" in check("a:v", "x < 2", recording).stderr


def test_from_python(tmp_path):
    (rules := tmp_path / "rules.toml").write_text('[[rules]]\nname = "R"\nrequire = "v < 2"')
    (recording := tmp_path / "run.csv").write_text("0,1\n500,3\n")
    result = playprobe.check(rules, recording, out=tmp_path, columns=["t", "v"], time_unit="ms")
    assert result.exit is playprobe.Exit.FAILED
    assert result.rules[0].violations[0].start_ns == 500_000_000
    assert (tmp_path / "junit.xml").exists()
    with pytest.raises(playprobe.InputError, match="time_unit"):
        playprobe.check(rules, recording, out=tmp_path, time_unit="weeks")


def test_a_trace_in_the_output_folder_is_not_overwritten(check, tmp_path):
    (tmp_path / "out").mkdir()
    recording = trace(tmp_path / "out/trace.mcap", (0, "a", {"v": 1}))
    assert "Choose another --out" in check("a:v", "x < 2", recording).stderr
    assert "Choose another --out" in check("a:v", "x < 2", ".").stderr
    assert recording.exists()


def test_many_recordings_have_one_report(run, tmp_path):
    (tmp_path / "rules.toml").write_text('[[rules]]\nname = "R"\nrequire = "v > 0 -> v < 2"')
    for name, value in {"a/2": 1, "a/10": 1.5, "b/2": 3, "b/idle": 0, "b/cut": '"'}.items():
        (path := tmp_path / f"runs/{name}.csv").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"time,v\n0,0\n1,{value}\n")

    def checked(*words):
        status = run("check", "rules.toml", *words, "--out", "out").exit_code
        return status, json.loads((tmp_path / "out/result.json").read_text())

    status, result = checked("runs")
    assert (status, result) == checked("runs/b", "runs/a", "runs/a/2.csv", "--workers", 2)
    assert (status, [(rule["name"], rule["verdict"]) for rule in result["rules"]]) == (
        1,
        [
            ("a/2.csv: R", "passed"),
            ("a/10.csv: R", "passed"),
            ("b/2.csv: R", "failed"),
            ("b/idle.csv: R", "not_exercised"),
        ],
    )
    assert (tmp_path / "out/checked/003-b_2.csv/report.html").exists()
    for other in ("idle", "cut"):
        status, result = checked("runs/a", f"runs/b/{other}.csv")
        assert (status, result["doubts"][0].partition(":")[0]) == (3, f"b/{other}.csv")
    assert checked("runs/a")[0] == 0
    assert len(list((tmp_path / "out/checked").iterdir())) == 2
    (tmp_path / "rules.toml").write_text('[[rules]]\nname = "R"\nrequire = "w < 2"')
    assert run("check", "rules.toml", "runs/a").exit_code == 2


def listed(done):
    assert done.exit_code == 0, done.output
    return [" ".join(line.split()) for line in done.stdout.splitlines()]


def test_signals_of_a_table(run, table):
    text = "time,speed,mode,ok\n0,1,idle,true\n1,,\x1b[2J,false\n2,2.5,run,true\n3,l,run,true\n"
    assert listed(run("signals", table(text)))[:7] == [
        "run.csv: table, 3.00 s from 0.000 s",
        "",
        "4 rows, 1.0 Hz",
        "time 0 to 3",
        "speed 1 to 2.5, 2 unknown",
        r'mode "idle", "\u001b[2J", "run"',
        "ok true, false",
    ]
    assert "line 5: 'l' in column 'speed' is not a number" in run("signals", "run.csv").stdout


def test_signals_names_joints_frames_and_entities(run, shared, tmp_path):
    joints = listed(run("signals", shared / "recordings/handshake.bag"))
    assert "/joint_states:position[arm_right_4_joint] 0.000235323 to 1.19761" in joints
    frames = listed(run("signals", shared / "recordings/tf_example", "--topic", "/tf"))
    assert "frames: base_footprint, odom" in frames
    assert not any("/tf_static" in line for line in frames)
    door = {"id": "door3", "position": [0, 0, 0], "properties": {"open": False}}
    played = trace(tmp_path / "a.mcap", (0, "/world/entity", door))
    assert "door3.open false" in listed(run("signals", played))


def test_signals_refuses_what_is_not_there(run, tmp_path):
    recording = trace(tmp_path / "a.mcap", (0, "/odom", {"v": 1}))
    assert "Did you mean '/odom'?" in run("signals", recording, "--topic", "odom").stderr
    assert run("signals", trace(tmp_path / "empty.mcap")).exit_code == 2
