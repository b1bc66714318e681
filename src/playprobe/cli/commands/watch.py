"""`playprobe watch`."""

import gc
import math
import signal
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from playprobe.cli import options
from playprobe.cli.finish import finish
from playprobe.cli.saying import say
from playprobe.core.errors import Exit, InputError
from playprobe.protocol.bridge_file import Bridge, read_bridge
from playprobe.protocol.broker import PASSWORD_VARIABLE, PORT, USER_VARIABLE, Broker, Tls
from playprobe.protocol.embedded import embedded_broker
from playprobe.protocol.foxglove import FoxgloveStream
from playprobe.protocol.mqtt import Connection
from playprobe.protocol.mqtt_stream import MqttStream, Route
from playprobe.protocol.rosbridge import RosbridgeStream
from playprobe.protocol.stream import Stream
from playprobe.run.earlier import claim
from playprobe.run.judging.live import watch
from playprobe.run.judging.tasks import Tasks
from playprobe.run.judging.ulises_oracle import Policy, UlisesOracle
from playprobe.run.result import Command, Result

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
"""More than the messages in hand, which would else bring on full collections of 25 ms and more."""


@dataclass(frozen=True)
class _Source:
    """The flags that say where the messages come from."""

    mqtt: str | None
    rosbridge: str | None
    foxglove: str | None
    bridge: Path | None
    payload: str | None
    user: str | None
    password: str | None
    tls: bool
    tls_ca: Path | None
    tls_cert: Path | None
    tls_key: Path | None
    embedded_broker: bool

    def build(
        self, topics: Collection[str], ulises: bool, stack: ExitStack
    ) -> tuple[Stream, Connection | None]:
        """The stream and any connection for tests' commands, neither of them open yet."""
        files = self.tls_ca, self.tls_cert, self.tls_key
        tls = Tls(*files) if self.tls or any(files) else None
        if self.rosbridge and self.foxglove:
            raise InputError("Give --rosbridge or --foxglove, and not both.")
        if not (url := self.rosbridge or self.foxglove):
            bridge = read_bridge(self.bridge) if self.bridge else None
            routes = {topic: self._route(topic, bridge) for topic in topics}
            stream = MqttStream(self._broker(bridge, tls, stack), routes, from_ros=bool(bridge))
            return stream, stream.connection if ulises else None
        flag = "--rosbridge" if self.rosbridge else "--foxglove"
        kind = RosbridgeStream if self.rosbridge else FoxgloveStream
        if self.bridge or self.payload:
            raise InputError(f"--bridge and --payload are for MQTT. Leave them out with {flag}.")
        if ulises:
            ros_tls = tls if url.startswith("wss://") else None
            control = Connection(self._broker(None, tls, stack))
            return kind(url, topics, ros_tls), control
        if self.mqtt or self.embedded_broker or self.user:
            raise InputError(f"With {flag}, a broker only serves --ulises. Add it, or drop one.")
        return kind(url, topics, tls), None

    def _route(self, topic: str, bridge: Bridge | None) -> Route:
        route = bridge.route(topic) if bridge else Route(topic)
        return route._replace(encoding=self.payload or route.encoding)

    def _broker(self, bridge: Bridge | None, tls: Tls | None, stack: ExitStack) -> Broker:
        if self.mqtt:
            broker = Broker.parse(self.mqtt, tls)
        elif self.embedded_broker:
            broker = Broker("127.0.0.1", PORT, tls=tls)
        elif bridge and bridge.broker:
            broker = replace(bridge.broker, tls=tls or bridge.broker.tls)
        elif self.rosbridge or self.foxglove:
            raise InputError("Tests start over MQTT. Add --mqtt HOST:PORT or --embedded-broker.")
        else:
            raise InputError(
                "Give --mqtt HOST:PORT, --embedded-broker, --rosbridge URL or --foxglove URL."
            )
        if self.embedded_broker:
            return stack.enter_context(
                embedded_broker(replace(broker, user=self.user or broker.user))
            )
        return broker.with_account(self.user, self.password)


@click.command()
@click.argument("rules", type=click.Path(path_type=Path))
@click.option("--mqtt", metavar="HOST:PORT", help="The MQTT broker.")
@click.option("--embedded-broker", is_flag=True, help="Run a broker at --mqtt or 127.0.0.1:1883.")
@click.option("--rosbridge", metavar="URL", help="Take the messages from a rosbridge server.")
@click.option("--foxglove", metavar="URL", help="Take them from a Foxglove bridge or server.")
@click.option("--bridge", type=_FILE, help="A mqtt_bridge file, so that rules can name ROS topics.")
@click.option(
    "--payload",
    type=click.Choice(["json", "msgpack"], case_sensitive=False),
    help="How messages are encoded.  [default: as --bridge says, else json]",
)
@click.option("--user", help=f"The account at the broker.  [default: ${USER_VARIABLE}]")
@click.option("--password", help=f"Its password.  [default: ${PASSWORD_VARIABLE}]")
@click.option("--tls", is_flag=True, help="Use TLS, and trust the system's authorities.")
@click.option("--tls-ca", type=_FILE, help="Use TLS, and trust this authority.")
@click.option("--tls-cert", type=_FILE, help="A client certificate.")
@click.option("--tls-key", type=_FILE, help="Its key.")
@click.option("--ulises", is_flag=True, help="Judge the tests that start and stop over MQTT.")
@click.option("--tests", type=click.IntRange(min=1), metavar="N", help="Stop after N such tests.")
@click.option(
    "--provisional-pass", is_flag=True, help="Send a pass before Stop, for the original client."
)
@click.option("--fail-fast", is_flag=True, help="Stop at the first violation.")
@options.seconds
@options.out
def command(
    rules: Path,
    ulises: bool,
    tests: int | None,
    provisional_pass: bool,
    fail_fast: bool,
    seconds: float | None,
    out: Path,
    **source: Any,
) -> Exit:
    """Judge a live system by a rule file, until --time is up or Ctrl-C is pressed.

    RULES may be a folder of files named TASKID.toml, which implies --ulises, as --tests and
    --provisional-pass do.
    """
    ulises = ulises or rules.is_dir() or provisional_pass or tests is not None
    until = _StopRequest()
    with claim(out, Command.CHECK) as folder, ExitStack() as stack:
        tasks = Tasks(rules)
        stream, control = _Source(**source).build(tasks.topics, ulises, stack)
        ready = f"Ready: watching {len(tasks.topics)} topic(s) on {stream.url}."
        judge: Callable[[], Result]
        if control:
            policy = Policy(tests, fail_fast, provisional_pass)
            judge = UlisesOracle(
                tasks, stream, control, folder, policy, until=until, tell=say, report=finish
            ).serve
            ready += f" Tests start and stop on {control.url}."
        else:
            judge = partial(watch, tasks.rules(""), stream, folder, until, say, fail_fast)
        stack.enter_context(stream)
        if control and not isinstance(stream, MqttStream):
            stack.enter_context(control)
        stack.enter_context(until.armed(seconds))
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        say(ready)
        result = judge()
        stack.close()
        return finish(result, folder)


class _StopRequest:
    """The first Ctrl-C or SIGTERM ends the watch in order, with a verdict. A second one aborts."""

    def __init__(self) -> None:
        self._asked = False
        self._deadline = math.inf

    def __call__(self) -> bool:
        return self._asked or time.monotonic() > self._deadline

    @contextmanager
    def armed(self, seconds: float | None) -> Iterator[None]:
        self._deadline = time.monotonic() + (seconds or math.inf)
        before = {each: signal.signal(each, self._ask) for each in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _ask(self, *_: object) -> None:
        if self._asked:
            raise KeyboardInterrupt
        self._asked = True
