"""The game's wire protocol: a line of JSON each way, with no handshake and no error replies."""

import json
from contextlib import suppress

from pydantic import ValidationError

from playprobe.core.errors import InputError, TargetError
from playprobe.core.geometry import Point
from playprobe.core.options import explain
from playprobe.worlds.connection import Connection, Reply, address_in
from playprobe.worlds.labrecruits import SCHEME
from playprobe.worlds.labrecruits.messages import NavMesh, Sighting

_TIMEOUTS_TO_LOAD = 3


class Client(Connection):
    """Silence is also how the game refuses a request."""

    listener = "game"
    advice = (
        "Start Lab Recruits first. It listens on 127.0.0.1:8053 only, so forward that port if it "
        "runs elsewhere."
    )

    def __init__(self, target: str, timeout: float) -> None:
        if not (address := address_in(target)) or not address[1]:
            example = f"{SCHEME}127.0.0.1:8053"
            raise InputError(f"{target}: give the game's host and port, as in {example}.")
        super().__init__(address, timeout)

    def load(self, **settings: object) -> NavMesh:
        """Start a level afresh, and connect first if need be."""
        if not self.is_open:
            self.open()
        return self._ask("INIT", settings, NavMesh, self.timeout * _TIMEOUTS_TO_LOAD)

    def look(self, agent: str) -> Sighting:
        return self._command("DONOTHING", agent, agent)

    def move(self, agent: str, target: Point) -> Sighting:
        """The agent walks on until it is there. The reply is from before it sets out."""
        argument = {"object1": dict(zip("xyz", target, strict=True)), "object2": False}
        return self._command("MOVETOWARD", agent, agent, argument)

    def press(self, agent: str, button: str) -> Sighting:
        """The reply already shows the press, if it worked."""
        return self._command("INTERACT", agent, button)

    def leave(self) -> None:
        with suppress(TargetError):
            self.exchange(_line("DISCONNECT", None), min(self.timeout, 1))
        self.close()

    def _command(self, command: str, agent: str, target: str, argument: object = None) -> Sighting:
        order = {"cmd": command, "agentId": agent, "targetId": target, "arg": argument}
        return self._ask("AGENTCOMMAND", order, Sighting, self.timeout)

    def _ask(self, command: str, argument: object, model: type[Reply], timeout: float) -> Reply:
        reply = self.exchange(_line(command, argument), timeout)
        try:
            return model.model_validate_json(reply)
        except ValidationError as error:
            raise TargetError(
                f"The reply of {self.name} to {command} is not that of Lab Recruits 2.3: "
                f"{explain(error)} Check the port and the game's version."
            ) from error


def _line(command: str, argument: object) -> bytes:
    """The game reads ASCII."""
    return json.dumps({"cmd": command, "arg": argument}).encode("ascii")
