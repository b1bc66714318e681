import json
import signal

import msgpack
import pytest
from click.testing import CliRunner

from playprobe import check
from playprobe.cli.main import cli
from playprobe.formats.trace import read_trace
from tests.cli.commands.watching import write_rules
from tests.mosquitto import Client
from tests.protocol.rosbridge_stand_in import Rosbridge

pytest_plugins = ["tests.mosquitto", "tests.cli.commands.watching"]


@pytest.fixture
def slow(tmp_path):
    return write_rules(tmp_path / "slow.toml", "speed < 1", speed="cell/arm:speed")


@pytest.fixture
def briefly(tmp_path):
    """Watch for a moment in this process."""

    def run(*arguments):
        words = ["watch", *map(str, arguments), "--time", "0.1", "--out", str(tmp_path / "out")]
        return CliRunner().invoke(cli, words, catch_exceptions=False)

    return run


def assert_trace_agrees(watch, rules):
    again = check(rules, watch.out / "trace.mcap", out=watch.out / "again").as_json()
    assert again | {"target": ""} == watch.result() | {"target": ""}


def test_the_last_message_of_a_burst_is_judged_before_the_verdict(watching, mosquitto, slow):
    watch = watching(slow, "--mqtt", mosquitto.address)
    cell = mosquitto.client()
    for _ in range(900):
        cell.send("cell/arm", {"speed": 0.5}, confirm=False)
    cell.send("cell/arm", {"speed": 1.5})
    assert watch.stop(signal.SIGTERM) == 1
    assert watch.result()["rules"][0]["violations"][0]["values"] == {"speed": 1.5}
    assert len(list(read_trace(watch.out / "trace.mcap", ["cell/arm"]))) == 901
    assert_trace_agrees(watch, slow)


def test_a_pass_over_tls_with_a_password(
    watching, start_mosquitto, certificates, slow, monkeypatch
):
    server = start_mosquitto(
        account=("qa", "s3cret"), tls=certificates, settings=["require_certificate true"]
    )
    monkeypatch.setenv("PLAYPROBE_MQTT_PASSWORD", "s3cret")
    tls = (
        "--tls-ca",
        certificates.ca,
        "--tls-cert",
        certificates.cert,
        "--tls-key",
        certificates.key,
    )
    watch = watching(slow, "--mqtt", server.address, "--user", "qa", *tls)
    server.client().send("cell/arm", {"speed": 0.5})
    assert watch.stop() == 0
    assert watch.result()["notes"] == []
    assert "s3cret" not in json.dumps([watch.lines, watch.result()])
    assert_trace_agrees(watch, slow)


def test_a_restart_is_no_pass_though_every_message_was_good(watching, mosquitto, slow):
    watch = watching(slow, "--mqtt", mosquitto.address)
    mosquitto.client().send("cell/arm", {"speed": 0.5})
    mosquitto.restart()
    watch.says("Subscribed again")
    mosquitto.client().send("cell/arm", {"speed": 0.75})
    assert watch.stop() == 3
    assert "was lost" in watch.result()["doubts"][0]
    assert watch.result()["rules"][0]["margin"] == 0.25
    assert_trace_agrees(watch, slow)


def test_a_broker_that_stays_away_is_no_pass(watching, mosquitto, slow):
    watch = watching(slow, "--mqtt", mosquitto.address)
    mosquitto.client().send("cell/arm", {"speed": 0.5})
    mosquitto.stop()
    watch.says("was lost")
    assert watch.stop() == 3


def test_a_deadline_fails_while_the_topic_is_silent(watching, mosquitto, tmp_path):
    require = "speed > 1 -> eventually[0s, 200ms](speed < 1)"
    rules = write_rules(tmp_path / "stops.toml", require, speed="arm:speed")
    watch = watching(rules, "--mqtt", mosquitto.address, "--payload", "msgpack", "--fail-fast")
    mosquitto.client().send("arm", msgpack.packb({"speed": 2}))
    assert watch.says("'stops' fails").endswith("speed = 2\n")
    assert watch.status() == 1
    assert_trace_agrees(watch, rules)


def test_silence_is_no_pass_and_neither_is_a_retained_message(briefly, mosquitto, slow, tmp_path):
    def doubts():
        assert briefly(slow, "--mqtt", mosquitto.address).exit_code == 3
        return json.loads((tmp_path / "out/result.json").read_text())["doubts"]

    assert doubts() == ["No message came on cell/arm."]
    mosquitto.client().send("cell/arm", {"Speed": 0.5}, retain=True)
    assert "line 3: The topic 'cell/arm' has no field 'speed'. Did you mean" in doubts()[1]
    mosquitto.client().send("cell/arm", {"speed": 0.5}, retain=True)
    assert "only a retained message" in doubts()[0]


@pytest.mark.parametrize(("message", "status"), [(None, 0), ({"on": 0}, 0), ({"On": 1}, 3)])
def test_an_initial_value_excuses_silence_but_no_wrong_field(
    watching, mosquitto, tmp_path, message, status
):
    rules = write_rules(tmp_path / "a.toml", "speed < 1 and stop < 1", speed="arm:speed")
    stop = 'stop = { from = "stop:on", initial = 0 }\n[[rules]]'
    rules.write_text(rules.read_text().replace("[[rules]]", stop))
    watch = watching(rules, "--mqtt", mosquitto.address)
    cell = mosquitto.client()
    cell.send("arm", {"speed": 0.5})
    if message:
        cell.send("stop", message)
    assert watch.stop() == status


def test_the_ulises_mapping_on_the_embedded_broker(watching, shared, tmp_path):
    door = "/fridge_00/joint_states:position[up]"
    rules = write_rules(tmp_path / "shut.toml", "known(door) and door < 3", door=door)
    mapping = shared / "ulises/demo_params.yaml"
    watch = watching(rules, "--embedded-broker", "--mqtt", "127.0.0.1:0", "--bridge", mapping)
    cell = Client(int(watch.ready.rpartition(":")[2].strip(".\n")))
    for position in ([0, None], [None, 3.49]):
        cell.send("fridge_00_joint_states", {"name": ["down", "up"], "position": position})
    assert watch.says("fails").endswith("door = 3.49\n")
    assert watch.stop() == 1
    cell.close()
    assert_trace_agrees(watch, rules)


def test_rosbridge(watching, tmp_path):
    rules = write_rules(tmp_path / "slow.toml", "speed < 1", speed="/odom:twist.linear.x")
    with Rosbridge("/odom") as ros:
        watch = watching(rules, "--rosbridge", ros.url)
        ros.publish("/odom", {"twist": {"linear": {"x": 0.25}}})
        assert watch.stop() == 0
    assert watch.result()["rules"][0]["margin"] == 0.75


def test_a_refused_connection_gives_no_answer(briefly, start_mosquitto, slow):
    server = start_mosquitto(account=("qa", "s3cret"))
    done = briefly(slow, "--mqtt", server.address, "--user", "qa", "--password", "guess")
    assert (done.exit_code, "Ready" in done.output) == (3, False)
    assert "Check the user and the password" in done.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "Give --mqtt"),
        ("--mqtt BROKER --password x", "needs a user"),
        ("--mqtt BROKER --embedded-broker --user qa", "no accounts"),
        ("--rosbridge BROKER --ulises", "Tests start over MQTT"),
        ("--rosbridge BROKER --mqtt BROKER", "only serves --ulises"),
        ("--rosbridge BROKER --payload json", "are for MQTT"),
    ],
)
def test_flags_that_do_not_fit(briefly, mosquitto, slow, tmp_path, flags, message):
    (tmp_path / "out").mkdir()
    (earlier := tmp_path / "out/junit.xml").touch()
    done = briefly(slow, *flags.replace("BROKER", mosquitto.address).split())
    assert (done.exit_code, message in done.stderr, earlier.exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("require", "source", "message"),
    [
        ("sped < 1", "arm:speed", "line 6: There is no signal 'sped'. Did you mean 'speed'?"),
        ("speed < 1", "speed", "line 3: 'speed' has no topic. In a live stream"),
        ("1 < 2", "arm:speed", "read no topic"),
    ],
)
def test_a_signal_without_a_topic(briefly, mosquitto, tmp_path, require, source, message):
    rules = write_rules(tmp_path / "a.toml", require, speed=source)
    done = briefly(rules, "--mqtt", mosquitto.address)
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr
