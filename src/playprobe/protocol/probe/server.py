"""The probe's end of the protocol, for any world in Python."""

import base64
import socket
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import fields
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError

from playprobe.core.action import Action, Wait
from playprobe.core.entity import Entity
from playprobe.core.errors import PlayprobeError
from playprobe.core.incident import Fault, Incident
from playprobe.core.observation import Observation, Place
from playprobe.core.options import explain
from playprobe.core.text import printable
from playprobe.core.world import HasTruth, World
from playprobe.protocol.probe.changes import BY_ID, BY_POSITION, Sender
from playprobe.protocol.probe.lines import Lines, TooLongError
from playprobe.protocol.probe.messages import (
    ACTIONS,
    VERSION,
    Capability,
    Hello,
    Photograph,
    Query,
    Request,
    Reset,
    Step,
    tagged,
)

Json = dict[str, Any]

_SECONDS_TO_GREET = 10.0
_OPTIONAL = Capability.SCREENSHOT, Capability.CODE_COVERAGE, Capability.DOUBTS, Capability.GESTURES
_DEFAULTS = {field.name: field.default for field in fields(Observation)}


def serve(listener: socket.socket, open_world: Callable[[], World], name: str) -> None:
    """One caller at a time, each with a fresh world, until the listener is shut down."""
    requests: TypeAdapter[Request] = TypeAdapter(Request)
    while True:
        try:
            connection, _ = listener.accept()
        except OSError:
            return
        with closing(Lines(connection)) as lines, suppress(OSError):
            try:
                # A web page can reach a loopback port, but cannot begin with a line of JSON.
                Hello.model_validate_json(lines.receive(_SECONDS_TO_GREET))
                with closing(open_world()) as world:
                    _converse(lines, Conversation(world, name), requests)
            except ValidationError:
                lines.send({"error": f'Begin with {{"type": "hello", "protocol": {VERSION}}}.'})
            except TooLongError as error:
                lines.send({"error": f"The request is {error}."})
            except PlayprobeError as error:
                lines.send({"error": printable(str(error))})


def _converse(lines: Lines, conversation: "Conversation", requests: TypeAdapter[Request]) -> None:
    lines.send(conversation.welcome())
    while True:
        line = lines.receive()
        try:
            lines.send(conversation.answer(requests.validate_json(line)))
        except ValidationError as error:
            lines.send({"error": explain(error)})
        except (PlayprobeError, PydanticSerializationError) as error:
            lines.send({"error": printable(str(error))})


class Conversation:
    def __init__(self, world: World, name: str) -> None:
        self._world, self._name = world, name
        self._truth = world.truth if isinstance(world, HasTruth) else None
        self._can = [Capability.SIGHT, Capability.PLACES]
        self._can += [Capability.TRUTH, Capability.BLUEPRINT] if self._truth else []
        self._can += [each for each in _OPTIONAL if hasattr(world, each)]
        self._scene: Sender[Entity] = Sender(BY_ID)
        self._views: dict[str, _View] = {}

    def welcome(self) -> Json:
        return {
            "protocol": VERSION,
            "name": printable(self._name),
            "traits": self._world.traits,
            "actions": ACTIONS,
            "capabilities": self._can,
        }

    def answer(self, request: Request) -> Json:
        world: Any = self._world
        match request:
            case Hello():
                return self.welcome()
            case Reset():
                return self._reset(request.seed)
            case Step():
                return self._step(request.actions)
            case Photograph() if request.type in self._can:
                self._check_agents([request.agent])
                return {"screenshot": base64.b64encode(world.screenshot(request.agent)).decode()}
            case Query() if request.type in self._can:
                return {request.type: getattr(world, request.type)()}
        raise PlayprobeError(f"'{request.type}' is not among this world's capabilities.")

    def _reset(self, seed: int) -> Json:
        self._views = {}
        self._world.reset(seed)
        self._scene = Sender(BY_ID)
        self._views = {name: _View() for name in self._world.traits.agents}
        return self._frame(())

    def _step(self, actions: Mapping[str, Action]) -> Json:
        self._check_agents(list(actions))
        incidents = self._world.step(actions or {self._world.traits.agents[0]: Wait()})
        if any(isinstance(each, Fault) and each.fatal for each in incidents):
            self._views = {}
        return self._frame(incidents)

    def _check_agents(self, names: Sequence[str]) -> None:
        if not self._views:
            raise PlayprobeError("Send 'reset' first, as after every crash or hang.")
        if strangers := [name for name in names if name not in self._views]:
            known = ", ".join(self._views)
            raise PlayprobeError(f"There is no agent '{strangers[0]}' among {known}.")

    def _frame(self, incidents: Sequence[Incident]) -> Json:
        observe = self._world.observe
        frame: Json = {"agents": {n: view.of(observe(n)) for n, view in self._views.items()}}
        if self._views and self._truth and (changes := self._scene.changes(self._truth())):
            frame["entities"] = changes
        if incidents:
            frame["incidents"] = [_encodable(tagged(incident)) for incident in incidents]
        return frame


class _View:
    def __init__(self) -> None:
        self._entities: Sender[Entity] = Sender(BY_ID)
        self._listing: Sender[Entity] = Sender(BY_ID)
        self._places: Sender[Place] = Sender(BY_POSITION)

    def of(self, now: Observation) -> Json:
        values = {name: getattr(now, name) for name in _DEFAULTS}
        values["entities"] = self._entities.changes(now.entities)
        values["listing"] = self._listing.changes(now.listing)
        values["places"] = self._places.changes(now.places)
        return {k: value for k, value in values.items() if value not in (None, _DEFAULTS[k])}


def _encodable(values: Mapping[str, object]) -> Json:
    """An app's messages may hold half a surrogate pair, which UTF-8 cannot carry."""
    return {k: printable(each) if isinstance(each, str) else each for k, each in values.items()}
