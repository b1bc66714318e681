import pytest

from playprobe.core.errors import InputError
from playprobe.protocol.bridge_file import read_bridge

ENTRY = """
bridge:
  - factory: mqtt_bridge.bridge:RosToMqttBridge
    msg_type: never.imported:Type
    topic_from: /arm/state
    topic_to: arm_state
"""


def read(tmp_path, text):
    (tmp_path / "bridge.yaml").write_text(text)
    return read_bridge(tmp_path / "bridge.yaml")


def test_the_mapping_of_the_ulises_use_case(shared):
    bridge = read_bridge(shared / "ulises/demo_params.yaml")
    assert (bridge.broker.url, len(bridge.routes)) == ("mqtt://127.0.0.1:1883", 21)
    assert bridge.route("/fridge_00/joint_states") == ("fridge_00_joint_states", "json", True)
    assert bridge.route("iiwa_joint_states") == ("iiwa_joint_states", "json", True)
    assert bridge.route("/private/back") == ("device/001/echo", "json", False)
    with pytest.raises(InputError, match="does not bridge /human_dist_lefthand2gripper"):
        bridge.route("/human_dist_lefthand2gripper")


def test_payloads_are_messagepack_unless_stated(tmp_path):
    bridge = read(tmp_path, ENTRY)
    assert (bridge.broker, bridge.route("/arm/state")) == (None, ("arm_state", "msgpack", True))


def test_the_account_and_tls(tmp_path):
    mqtt = """
mqtt:
  connection: {host: cell.test, port: 8883}
  account: {username: qa, password: 1234}
  tls: {ca_certs: ca.pem}
"""
    broker = read(tmp_path, mqtt + ENTRY).broker
    assert (broker.url, broker.user, broker.password) == ("mqtts://cell.test:8883", "qa", "1234")
    assert broker.tls.ca.name == "ca.pem"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it has no keys"),
        ("bridge:\n\t- x", "line 2: not YAML"),
        ("bridge: !!python/name:os.getcwd", "not YAML"),
        (ENTRY.replace("topic_to", "topic_too"), "bridge.0.topic_to: Field required"),
        (ENTRY.replace("RosToMqtt", "Other"), "the factory of bridge entry 1"),
        ("serializer: pickle:dumps" + ENTRY, "neither JSON nor MessagePack"),
    ],
)
def test_bad_files(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
