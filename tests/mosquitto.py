"""A real Mosquitto on a free loopback port.

A test module gets the fixtures with `pytest_plugins = ["tests.mosquitto"]`. PYTEST_DONT_REWRITE
"""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import paho.mqtt.client as paho
import pytest

PATIENCE = 60
"""Seconds after which a wait has failed. Nothing is expected to take this long."""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Certificates(NamedTuple):
    """An authority, and one certificate from it that serves both the broker and a client."""

    ca: str
    cert: str
    key: str

    @classmethod
    def make(cls, folder):
        def issue(name, options):
            command = "openssl req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256"
            command += f" -subj /CN={name} -keyout {name}.key -out {name}.pem {options}"
            subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)

        issue("ca", "-addext keyUsage=critical,keyCertSign")
        issue(
            "peer",
            "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1"
            " -addext basicConstraints=CA:FALSE",
        )
        return cls(*(str(folder / name) for name in ("ca.pem", "peer.pem", "peer.key")))


class Client:
    """A plain MQTT client that shares no code with Playprobe."""

    def __init__(self, port, *topics, account=None, tls=None):
        self.heard = []
        """Pairs of a topic and its JSON payload."""
        self._changed = threading.Condition()
        self.paho = client = paho.Client(paho.CallbackAPIVersion.VERSION2)
        if account:
            client.username_pw_set(*account)
        if tls:
            client.tls_set(*tls)
        subscribed = threading.Event()
        client.on_connect = lambda *_: client.subscribe([(t, 0) for t in topics or ["unused"]])
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = self._hear
        client.connect("127.0.0.1", port)
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.loop_start()
        assert subscribed.wait(PATIENCE)

    def _hear(self, _, __, message):
        with self._changed:
            self.heard.append((message.topic, json.loads(message.payload)))
            self._changed.notify_all()

    def send(self, topic, payload, *, retain=False, confirm=True):
        """Send bytes as they are and anything else as JSON, and wait until the broker has it."""
        raw = payload if isinstance(payload, bytes) else json.dumps(payload)
        sending = self.paho.publish(topic, raw, qos=int(confirm), retain=retain)
        if confirm:
            sending.wait_for_publish(PATIENCE)

    def expect(self, topic, **keys):
        """Wait for the first message on `topic` that has these keys and values."""

        def found():
            payloads = (payload for heard, payload in self.heard if heard == topic)
            return next((each for each in payloads if keys.items() <= each.items()), None)

        with self._changed:
            payload = self._changed.wait_for(found, PATIENCE)
        assert payload, f"no {keys} on {topic} among {self.heard}"
        return payload

    def close(self):
        self.paho.disconnect()
        self.paho.loop_stop()


class Mosquitto:
    def __init__(self, folder, *, account=None, tls=None, settings=()):
        """`account` is the one user and password that it lets in; `tls` is `Certificates`."""
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self._account, self._tls = account, tls
        self._clients = []
        lines = [f"user {getpass.getuser()}", f"listener {self.port} 127.0.0.1", *settings]
        lines.append(f"allow_anonymous {'false' if account else 'true'}")
        if account:
            passwords = folder / f"passwords-{self.port}"
            subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, *account], check=True)
            lines.append(f"password_file {passwords}")
        if tls:
            lines += [f"cafile {tls.ca}", f"certfile {tls.cert}", f"keyfile {tls.key}"]
        self._config = folder / f"mosquitto-{self.port}.conf"
        self._config.write_text("\n".join(lines) + "\n")

    def start(self):
        program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        assert program, "Mosquitto is not installed. Run `make setup`."
        self._process = process = subprocess.Popen(
            [program, "-c", self._config], stderr=subprocess.PIPE, text=True
        )
        log = []
        for line in process.stderr:
            log.append(line)
            if line.endswith(" running\n"):
                self._reader = threading.Thread(target=process.stderr.read, daemon=True)
                self._reader.start()
                return self
        raise AssertionError(f"Mosquitto ended with status {process.wait()}:\n{''.join(log)}")

    def stop(self):
        """As in a power cut: nobody is told."""
        self._process.kill()
        self._process.wait()
        self._reader.join()
        self._process.stderr.close()

    def restart(self):
        self.stop()
        self.start()

    @contextmanager
    def frozen(self):
        """The connections stay open, but nothing is answered."""
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    def client(self, *topics):
        self._clients.append(Client(self.port, *topics, account=self._account, tls=self._tls))
        return self._clients[-1]

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        for client in self._clients:
            client.paho.disconnect()
        self.stop()
        for client in self._clients:
            client.paho.loop_stop()


@pytest.fixture
def start_mosquitto(tmp_path):
    """Start brokers with the options of `Mosquitto`."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(Mosquitto(tmp_path, **options))


@pytest.fixture
def mosquitto(start_mosquitto):
    return start_mosquitto()


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return Certificates.make(tmp_path_factory.mktemp("certificates"))
