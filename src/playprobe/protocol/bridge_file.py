"""The configuration file of ROS's `mqtt_bridge`. The classes that it names are never imported."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from playprobe.core.errors import InputError, require, suggest
from playprobe.core.files import MEGABYTE, read_text
from playprobe.protocol.broker import PORT, Broker, Tls
from playprobe.protocol.mqtt_stream import Route


class _Connection(BaseModel):
    host: str
    port: int = Field(PORT, ge=0, le=65535)


class _Account(BaseModel, coerce_numbers_to_str=True):
    username: str | None = None
    password: str | None = None


class _Tls(BaseModel):
    ca_certs: Path | None = None
    certfile: Path | None = None
    keyfile: Path | None = None


class _Mqtt(BaseModel):
    connection: _Connection | None = None
    account: _Account | None = None
    tls: _Tls | None = None
    private_path: str = ""


class _Entry(BaseModel):
    factory: str
    topic_from: str = Field(min_length=1)
    topic_to: str = Field(min_length=1)


class _File(BaseModel):
    mqtt: _Mqtt = _Mqtt()
    serializer: str = "msgpack:dumps"
    deserializer: str = "msgpack:loads"
    bridge: list[_Entry]


@dataclass(frozen=True)
class Bridge:
    path: Path
    broker: Broker | None
    routes: dict[str, Route]
    """By ROS topic."""
    encoding: str

    def route(self, topic: str) -> Route:
        """A rule file may name a ROS topic of the bridge, or any MQTT topic."""
        if topic in self.routes:
            return self.routes[topic]
        for route in self.routes.values():
            if route.mqtt_topic == topic:
                return route
        if topic.startswith("/"):
            raise InputError(
                f"{self.path} does not bridge {topic}, which the rules read."
                + (suggest(topic, self.routes) or " Add an entry for it.")
            )
        return Route(topic, self.encoding)


def read_bridge(path: Path) -> Bridge:
    file = _parse(path)
    routes: dict[str, Route] = {}
    for number, entry in enumerate(file.bridge, 1):
        if leaves_ros := entry.factory.endswith("RosToMqttBridge"):
            ros, mqtt, coder = entry.topic_from, entry.topic_to, file.serializer
        elif entry.factory.endswith("MqttToRosBridge"):
            ros, mqtt, coder = entry.topic_to, entry.topic_from, file.deserializer
        else:
            raise InputError(
                f"{path}: the factory of bridge entry {number} is '{entry.factory}'. "
                "Playprobe knows RosToMqttBridge and MqttToRosBridge."
            )
        if mqtt.startswith("~/"):
            mqtt = file.mqtt.private_path + mqtt[1:]
        ros = "/" + ros.removeprefix("/")
        # What leaves ROS has all of a topic's messages; what enters it has only the bridge's own.
        if ros not in routes or leaves_ros:
            routes[ros] = Route(mqtt, _encoding(path, coder), leaves_ros)
    return Bridge(path, _broker(file.mqtt), routes, _encoding(path, file.serializer))


def _parse(path: Path) -> _File:
    yaml = require("yaml", "mqtt")
    try:
        return _File.model_validate(yaml.safe_load(read_text(path, limit=MEGABYTE)))
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "unreadable"
        raise InputError(f"{path}{place}: not YAML ({problem}).") from error
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        problem = f"{place}: {first['msg']}" if place else "it has no keys"
        raise InputError(f"{path}: not a mqtt_bridge configuration ({problem}).") from error


def _encoding(path: Path, coder: str) -> str:
    module = coder.partition(":")[0]
    for encoding in ("json", "msgpack"):
        if module.endswith(encoding):
            return encoding
    raise InputError(f"{path}: '{coder}' is neither JSON nor MessagePack, which Playprobe reads.")


def _broker(mqtt: _Mqtt) -> Broker | None:
    if mqtt.connection is None:
        return None
    account = mqtt.account or _Account()
    tls = Tls(mqtt.tls.ca_certs, mqtt.tls.certfile, mqtt.tls.keyfile) if mqtt.tls else None
    return Broker(
        mqtt.connection.host, mqtt.connection.port, account.username, account.password, tls
    )
