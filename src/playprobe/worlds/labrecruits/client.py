"""The game's wire protocol: a line of JSON each way, with no handshake and no error replies."""

import json
import socket
import time
from contextlib import suppress
from typing import BinaryIO, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from playprobe.core.errors import InputError, TargetError
from playprobe.core.files import MEGABYTE
from playprobe.core.geometry import Point
from playprobe.core.options import explain
from playprobe.worlds.labrecruits import SCHEME
from playprobe.worlds.labrecruits.messages import NavMesh, Sighting

Reply = TypeVar("Reply", bound=BaseModel)

_LONGEST_REPLY = 100 * MEGABYTE
_TIMEOUTS_TO_LOAD = 3
_SECONDS_BETWEEN_KNOCKS = 0.1


class SilenceError(TargetError):
    """No reply came, which is also how the game refuses a request."""


class LostError(TargetError):
    """The connection ended."""


class Client:
    def __init__(self, target: str, timeout: float) -> None:
        self._address = _address(target)
        self._name = "{}:{}".format(*self._address)
        self._timeout = timeout
        self._socket: socket.socket | None = None
        self._replies: BinaryIO

    def load(self, **settings: object) -> NavMesh:
        """Start a level afresh, and connect first if need be."""
        if self._socket is None:
            self._socket = self._connect()
            self._replies = self._socket.makefile("rb")
        return self._ask("INIT", settings, NavMesh, self._timeout * _TIMEOUTS_TO_LOAD)

    def look(self, agent: str) -> Sighting:
        return self._command("DONOTHING", agent, agent)

    def move(self, agent: str, target: Point) -> Sighting:
        """The agent walks on until it is there. The reply is from before it sets out."""
        argument = {"object1": dict(zip("xyz", target, strict=True)), "object2": False}
        return self._command("MOVETOWARD", agent, agent, argument)

    def press(self, agent: str, button: str) -> Sighting:
        """The reply already shows the press, if it worked."""
        return self._command("INTERACT", agent, button)

    def close(self) -> None:
        if self._socket:
            with suppress(OSError):
                self._socket.settimeout(min(self._timeout, 1))
                self._socket.sendall(_line("DISCONNECT", None))
                self._replies.readline(_LONGEST_REPLY)
            self._hang_up()

    def _connect(self) -> socket.socket:
        """The game takes a while to start, so a refusal is final only after the time-out."""
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                connection = socket.create_connection(self._address, self._timeout)
            except OSError as error:
                if not isinstance(error, ConnectionRefusedError) or time.monotonic() > deadline:
                    raise TargetError(
                        f"No game answers at {self._name}: {error.strerror or error}. Start Lab "
                        "Recruits first. It listens on 127.0.0.1:8053 only, so forward that port "
                        "if it runs elsewhere."
                    ) from error
                time.sleep(_SECONDS_BETWEEN_KNOCKS)
            else:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return connection

    def _command(self, command: str, agent: str, target: str, argument: object = None) -> Sighting:
        order = {"cmd": command, "agentId": agent, "targetId": target, "arg": argument}
        return self._ask("AGENTCOMMAND", order, Sighting, self._timeout)

    def _ask(self, command: str, argument: object, model: type[Reply], timeout: float) -> Reply:
        try:
            reply = self._exchange(_line(command, argument), timeout)
        except BaseException:
            # Requests have no ids, so a late reply would be taken for the next one's.
            self._hang_up()
            raise
        try:
            return model.model_validate_json(reply)
        except ValidationError as error:
            raise TargetError(
                f"The reply of {self._name} to {command} is not that of Lab Recruits 2.3: "
                f"{explain(error)} Check the port and the game's version."
            ) from error

    def _exchange(self, request: bytes, timeout: float) -> bytes:
        lost = LostError(f"The game at {self._name} closed the connection.")
        if self._socket is None:
            raise lost
        try:
            self._socket.settimeout(timeout)
            # In one write, or the game takes the first part for the whole.
            self._socket.sendall(request)
            reply = self._replies.readline(_LONGEST_REPLY)
        except TimeoutError as error:
            message = f"The game at {self._name} did not answer in {timeout:g} s."
            raise SilenceError(message) from error
        except OSError as error:
            raise lost from error
        if len(reply) == _LONGEST_REPLY:
            limit = _LONGEST_REPLY // MEGABYTE
            raise TargetError(f"A reply of {self._name} is over the limit of {limit} MB.")
        if not reply.endswith(b"\n"):
            raise lost
        return reply

    def _hang_up(self) -> None:
        if self._socket:
            self._replies.close()
            self._socket.close()
            self._socket = None


def _line(command: str, argument: object) -> bytes:
    return (json.dumps({"cmd": command, "arg": argument}) + "\n").encode("ascii")


def _address(target: str) -> tuple[str, int]:
    with suppress(ValueError):
        url = urlsplit("//" + target[len(SCHEME) :].removeprefix("//"))
        if url.hostname and url.port and not url.path.strip("/"):
            return url.hostname.encode("idna").decode(), url.port
    raise InputError(f"{target}: give the game's host and port, as in {SCHEME}127.0.0.1:8053.")
