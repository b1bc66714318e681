"""An engine behind a probe, as a world."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from playprobe.core.action import Action, Press, name_of
from playprobe.core.entity import Entity
from playprobe.core.errors import TargetError
from playprobe.core.incident import Effect, Fault, Incident
from playprobe.core.observation import Observation
from playprobe.core.world import Blueprint
from playprobe.navigation.blocks import Block
from playprobe.protocol.probe import messages
from playprobe.protocol.probe.changes import BY_ID, Receiver
from playprobe.protocol.probe.messages import VERSION, Capability, Frame, Welcome, tagged
from playprobe.worlds.connection import TIMEOUTS_TO_LOAD, LostError, Reply
from playprobe.worlds.tcp.link import Link
from playprobe.worlds.tcp.survey import Survey
from playprobe.worlds.tcp.viewer import Viewer

RESHAPED = Effect("the level changed its shape")

_LONGEST_LEAP = 1e8
"""In seconds. A few such steps would use up the clock of a trace."""


class ProbeWorld:
    def __init__(self, link: Link) -> None:
        self.link = link
        self.welcome = self._greet()
        self.traits = self.welcome.traits
        self._can = frozenset(self.welcome.capabilities)
        self._scene: Receiver[Entity] = Receiver(BY_ID)
        self._viewers: dict[str, Viewer] = {}
        self._now: dict[str, Observation] = {}
        self._unreported: list[Incident] = []
        self._unknown_keys: set[str] = set()
        self._steps, self._started, self._is_broken = 0, 0.0, False
        self._survey = self._survey_of([], Frame(agents={}))
        optional: dict[str, tuple[bool, Callable[..., object]]] = {
            "truth": (Capability.SIGHT not in self._can, lambda: self._scene.items),
            "screenshot": (False, self._screenshot),
            "code_coverage": (False, self._code_coverage),
            "gestures": (False, self._gestures),
        }
        for name, (is_implied, method) in optional.items():
            if is_implied or name in self._can:
                setattr(self, name, method)

    def reset(self, seed: int) -> None:
        request = {"type": "reset", "seed": seed}
        frame = None if self._is_broken else self._try(request, Frame, TIMEOUTS_TO_LOAD)
        frame = frame or self._revive(request)
        self._steps, self._started, self._is_broken = 0, time.monotonic(), False
        self._scene = Receiver(BY_ID)
        self._viewers = {name: Viewer(self._can, self.traits.reach) for name in self.traits.agents}
        self._unreported += [*frame.incidents, *self._take(frame, "reset")]

    def observe(self, agent: str) -> Observation:
        return self._now[agent]

    def step(self, actions: Mapping[str, Action]) -> Sequence[Incident]:
        incidents, self._unreported = self._unreported, []
        if not is_fatal(incidents):
            incidents += self._step(actions)
        self._is_broken = is_fatal(incidents)
        return incidents

    def blueprint(self) -> Blueprint:
        if Capability.BLUEPRINT not in self._can:
            return self._survey.blueprint()
        reply = self._try({"type": "blueprint"}, messages.Plan, TIMEOUTS_TO_LOAD)
        return reply.blueprint if reply else Blueprint()

    def doubts(self) -> Sequence[str]:
        is_asked = Capability.DOUBTS in self._can
        reply = self._try({"type": "doubts"}, messages.Doubts) if is_asked else None
        lost = [each.message for each in self._unreported if isinstance(each, Fault) and each.fatal]
        misspelt = (
            f"What frames gave as '{key}' was ignored, faults too. Call it 'incidents'."
            for key in sorted(self._unknown_keys)
            if key.lower().removesuffix("s") == "incident"
        )
        return [*(reply.doubts if reply else ()), *lost, *misspelt]

    def close(self) -> None:
        self.link.close()

    def _survey_of(self, solids: Sequence[Block], frame: Frame) -> Survey:
        landmarks = [view.position for view in frame.agents.values()]
        landmarks += [entity.box.centre for entity in self._scene.items]
        return Survey(solids, self.traits, self.welcome.climb, landmarks)

    def _greet(self) -> Welcome:
        try:
            welcome = self.link.greet()
        except BaseException:
            self.close()
            raise
        if welcome.protocol != VERSION:
            self.close()
            raise TargetError(
                f"The probe at {self.link.name} speaks version {welcome.protocol} of the "
                f"protocol, and this Playprobe version {VERSION}. Update the older one."
            )
        return welcome

    def _revive(self, reset: Mapping[str, object]) -> Frame:
        """A probe that reported a fatal fault itself may well be able to go on."""
        if self.link.is_open:
            with suppress(LostError):
                return self.link.ask(reset, Frame, TIMEOUTS_TO_LOAD)
        self._greet()
        try:
            return self.link.ask(reset, Frame, TIMEOUTS_TO_LOAD)
        except LostError as error:
            message = f"{error} It could not be reset.\n{self.link.tail()}"
            raise TargetError(message.strip()) from error

    def _step(self, actions: Mapping[str, Action]) -> list[Incident]:
        declared = self.welcome.actions
        sent = {agent: tagged(each) for agent, each in actions.items() if name_of(each) in declared}
        try:
            frame = self.link.ask({"type": "step", "actions": sent}, Frame)
        except LostError as error:
            pressed = tuple(each.entity for each in actions.values() if isinstance(each, Press))
            return [self._fault(error, pressed)]
        self._steps += 1
        survey, clock = self._survey, self._clock()
        falls = [] if is_fatal(frame.incidents) else self._take(frame, "step")
        if (leap := self._clock() - clock) > _LONGEST_LEAP:
            raise self.link.breach("step", f"'seconds' leaps by {leap:g}. Is it in seconds?")
        reshaped = [] if self._survey is survey else [RESHAPED]
        return [*frame.incidents, *falls, *reshaped]

    def _take(self, frame: Frame, request: str) -> list[Fault]:
        """Bring everything up to date, and say who fell."""
        if missing := [name for name in self._viewers if name not in frame.agents]:
            raise self.link.breach(request, f"'agents' lacks '{missing[0]}'.")
        self._unknown_keys.update(key for key, each in (frame.model_extra or {}).items() if each)
        try:
            self._scene.apply(frame.entities)
            if frame.solids is not None:
                solids = [solid.block for solid in frame.solids]
                if solids != self._survey.solids:
                    self._survey = self._survey_of(solids, frame)
            seconds, scene = self._seconds(), self._scene.items
            for name, viewer in self._viewers.items():
                view = frame.agents[name]
                self._now[name] = viewer.observation(view, seconds, scene, self._survey)
        except KeyError as error:
            problem = f"'only' names {error}, which was not set since the reset."
            raise self.link.breach(request, problem) from error
        falls = []
        for name, now in self._now.items():
            if now.alive and (
                fall := self._survey.fall(now.position, self._viewers[name].last_place)
            ):
                falls.append(fall)
                now.alive = False
        return falls

    def _clock(self) -> float:
        return self._now[self.traits.agents[0]].seconds

    def _seconds(self) -> float:
        nominal = self._steps * self.traits.step_seconds
        passed = time.monotonic() - self._started if self.traits.realtime and self._steps else 0
        return round(max(nominal, passed), 6)

    def _try(
        self, request: Mapping[str, object], model: type[Reply], patience: int = 1
    ) -> Reply | None:
        """An engine that ends between steps is reported with the next step."""
        if not self.link.is_open:
            return None
        try:
            return self.link.ask(request, model, patience)
        except LostError as error:
            self._unreported.append(self._fault(error))
            return None

    def _fault(self, error: LostError, pressed: tuple[str, ...] = ()) -> Fault:
        key = " ".join(("engine", *pressed))
        return Fault(error.kind, key, str(error), pressed, self.link.tail())

    def _screenshot(self, agent: str) -> bytes:
        reply = self._try({"type": "screenshot", "agent": agent}, messages.Screenshot)
        return reply.screenshot if reply else b""

    def _code_coverage(self) -> Mapping[str, Mapping[str, bool]]:
        reply = self._try({"type": "code_coverage"}, messages.CodeCoverage, TIMEOUTS_TO_LOAD)
        return reply.code_coverage if reply else {}

    def _gestures(self) -> Sequence[str]:
        reply = self._try({"type": "gestures"}, messages.Gestures)
        return reply.gestures if reply else ()


def is_fatal(incidents: Sequence[Incident]) -> bool:
    return any(isinstance(incident, Fault) and incident.fatal for incident in incidents)
