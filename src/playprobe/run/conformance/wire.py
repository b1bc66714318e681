"""What only a probe's own messages show."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from playprobe.core.errors import TargetError, suggest
from playprobe.protocol.probe.messages import ACTIONS, Capability, Frame, Refusal, Welcome
from playprobe.run.conformance.audit import Audit, Topic
from playprobe.worlds.tcp.link import RefusedError
from playprobe.worlds.tcp.world import ProbeWorld

_INVALID = "invalid"


def listen(world: ProbeWorld, audit: Audit) -> None:
    """A run ignores unknown keys and stops at the first wrong one, and this names them all."""

    def read(request: str, line: bytes, model: type[BaseModel]) -> None:
        try:
            model.model_validate_json(line, extra="forbid")
        except ValidationError as error:
            _blame_each(request, error, audit)
        with suppress(ValidationError):
            if model is Frame:
                _count_ids(Frame.model_validate_json(line), audit)

    world.link.on_reply = read
    read("hello", world.link.last_reply, Welcome)
    _check_names(world.welcome.capabilities, list(Capability), "capability", audit)
    _check_names(world.welcome.actions, ACTIONS, "action", audit)


def has_blamed(audit: Audit) -> bool:
    return (Topic.REPLIES, _INVALID) in audit.problems


def ask_the_unknown(world: ProbeWorld, audit: Audit) -> None:
    """Later versions add requests, which an older probe must refuse and outlive."""
    try:
        world.link.ask({"type": "no such request"}, Refusal)
    except RefusedError:
        pass
    except TargetError as error:
        message = f"A request of an unknown type must get an error reply, but: {error}"
        audit.blame(Topic.REPLIES, "unknown", message)


def _check_names(names: Sequence[str], known: Sequence[str], sort: str, audit: Audit) -> None:
    for name in names:
        if name not in known:
            audit.blame(Topic.REPLIES, sort, f"'{name}' is no {sort}.{suggest(name, known)}", name)


def _blame_each(request: str, error: ValidationError, audit: Audit) -> None:
    for problem in error.errors():
        place = ".".join("*" if isinstance(part, int) else part for part in problem["loc"])
        if problem["type"] == "extra_forbidden":
            message = f"The reply to '{request}' has {place}, which is no key of the protocol."
            audit.blame(Topic.REPLIES, "key", message, place)
        elif request != "no such request":
            message = f"The reply to '{request}', at {place or 'the top level'}: {problem['msg']}."
            audit.blame(Topic.REPLIES, _INVALID, message, place)


def _count_ids(frame: Frame, audit: Audit) -> None:
    views = frame.agents.values()
    for changes in (frame.entities, *(v.entities for v in views), *(v.listing for v in views)):
        for name, count in Counter(
            entity.id for entity in (changes.set if changes else ())
        ).items():
            if count > 1:
                audit.blame(Topic.IDS, "shared", f"{count} entities have the id '{name}'.", name)
