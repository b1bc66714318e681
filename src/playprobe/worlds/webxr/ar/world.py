"""The WebXR world, with a phone in a room for its headset once the app turns out to be AR."""

from dataclasses import replace
from typing import Any

from playprobe.core.action import Action, Hold, Press
from playprobe.core.avoid import avoid_expression
from playprobe.core.entity import Entity
from playprobe.core.errors import TargetError
from playprobe.core.observation import Observation
from playprobe.core.world import Blueprint
from playprobe.worlds.webxr.ar.options import AROptions
from playprobe.worlds.webxr.ar.venue import Venue, read_path
from playprobe.worlds.webxr.ar.visit import Visit
from playprobe.worlds.webxr.journal import Json
from playprobe.worlds.webxr.tab import Tab
from playprobe.worlds.webxr.world import WebXRWorld

_UNHEARD = (
    "The app has no select listener, transient hit test or overlay button, so taps tested nothing."
)
_TOO_MANY = (
    "More objects were placed at once than the {} that can be judged. "
    "Name those that matter with --set placed=PATTERN."
)
_NO_ROOM = (
    "The app asks for hit tests, which met just a bare floor, since only an immersive-ar session "
    "of three.js or A-Frame gets a room. To test it with no surfaces, add --set room=none."
)


class ARWorld(WebXRWorld):
    def __init__(self, target: str, options: AROptions) -> None:
        self._ar = options
        self._track = read_path(options)
        self._venue: Venue | None = None
        if options.room != "none" and (options.room or options.path):
            self._venue = Venue(options, self._track)
        self._wishes: Json = {}
        """What the app asked for while it started."""
        self._visit: Visit | None = None
        self._was_heard = False
        self._unjudged: list[str] = []
        super().__init__(target, options)

    def reset(self, seed: int) -> None:
        had = self._venue, self._wishes.get("mesh", False)
        self._visit = Visit(self._venue, self._ar.most_placed) if self._venue else None
        super().reset(seed)
        if self._wishes.get("room") and self._ar.room != "none":
            self._venue = self._venue or Venue(self._ar, None)
        if self._venue and had != (self._venue, self._wishes.get("mesh", False)):
            self.reset(seed)
        elif self._venue and self._tab:
            for note in self._venue.notes:
                self._tab.journal.note(note)

    def observe(self, agent: str) -> Observation:
        if self._visit is None:
            return super().observe(agent)
        now = self._visit.observe(self._steps * self.traits.step_seconds, self._used)
        return now if self._is_alive else replace(now, ready=(), alive=False)

    def truth(self) -> tuple[Entity, ...]:
        things = super().truth()
        return self._visit.truth(things) if self._visit else things

    def blueprint(self) -> Blueprint:
        return Blueprint(walls=self._venue.walls) if self._venue else super().blueprint()

    def doubts(self) -> list[str]:
        if self._venue:
            return [*self._app.doubts, *self._unjudged, *[_UNHEARD] * (not self._was_heard)]
        lacks_a_room = self._wishes.get("hits") and not self._wishes["fits"]
        return [_NO_ROOM] if lacks_a_room and self._ar.room != "none" else super().doubts()

    def _settings(self, seed: int) -> dict[str, Any]:
        settings = super()._settings(seed)
        settings["hasBareFloor"] = not self._venue and self._ar.room != "none"
        if venue := self._venue:
            settings["ar"] = {
                **venue.for_page(with_mesh=self._wishes.get("mesh", False)),
                "placed": [avoid_expression(pattern) for pattern in self._ar.placed],
            }
        return settings

    def _hold(self, hold: Hold, tab: Tab) -> None:
        """A phone has no raw controls."""
        if self._visit:
            self._walk(None, tab)
        else:
            super()._hold(hold, tab)

    def _command(self, action: Action | None) -> dict[str, Any]:
        if self._visit is None:
            return super()._command(action)
        pressed = action.entity if isinstance(action, Press) else None
        return self._visit.advance(self._steps * self.traits.step_seconds, pressed)

    def _read(self, report: Json, tab: Tab) -> None:
        super()._read(report, tab)
        if not self._steps:
            self._wishes = report.get("wishes", {})
        if self._visit and not (self._steps or self._wishes["fits"]):
            raise TargetError(
                f"{self._app.target}: it did not start an immersive-ar session with three.js or "
                "A-Frame, so it cannot be played in a room. Drop the options room and path."
            )
        if self._visit:
            seen = report["ar"]
            self._visit.read(seen)
            if len(seen["placed"]) < seen["count"]:
                self._unjudged = [_TOO_MANY.format(len(seen["placed"]))]
            self._was_heard |= bool(report["wishes"]["taps"] or seen["buttons"] or seen["count"])
