"""One episode in a room: where the device is, what can be tapped, and what has been placed."""

from collections import defaultdict, deque
from dataclasses import replace
from typing import Any

from playprobe.core.entity import Entity, Value
from playprobe.core.observation import Observation
from playprobe.worlds.webxr.ar.directions import AHEAD, Array, unit
from playprobe.worlds.webxr.ar.placements import Json, Placements
from playprobe.worlds.webxr.ar.screen import eccentricity, tappable
from playprobe.worlds.webxr.ar.venue import TAPPABLE, Venue

_ROOM = "room"
_FAR_TAP = 2.0


class Visit:
    def __init__(self, venue: Venue, most_placed: int) -> None:
        self._venue = venue
        self._most_placed = most_placed
        self._taps = deque(venue.path.taps)
        self._placements = Placements(venue.room)
        self._count = 0
        self._tapped: defaultdict[str, list[Array]] = defaultdict(list)
        self._buttons: dict[str, Entity] = {}
        self._offered: tuple[Entity, ...] = ()
        self._shown: dict[str, Entity] = {}
        self._truth: tuple[Entity, ...] = ()
        self._inert: dict[str, tuple[Entity, Entity]] = {}
        self._move_to(0.0)

    def advance(self, seconds: float, pressed: str | None) -> dict[str, Any]:
        """The command that takes the page to a time. A recorded tap gives way to the agent's."""
        room = self._venue.room
        tap = self._aim(pressed) if pressed and pressed in self._spots else None
        used = [pressed] if tap is not None or pressed in self._buttons else []
        if not used and self._taps and self._taps[0].seconds <= seconds:
            when, direction = self._taps.popleft()
            position, turn = self._venue.path.at(when)
            ray = turn.apply(unit(direction))
            away, kind = room.cast(position[None], ray[None])
            tap = position + ray * (away[0] if kind[0] else _FAR_TAP)
        self._move_to(seconds)
        return {"to": self._pose.for_page(), "tap": tap is not None and tap.tolist(), "used": used}

    def read(self, report: Json) -> None:
        self._placements.update(report, self._pose)
        self._count = report["count"]
        box = self._venue.room.box_of("floor")
        self._buttons = {name: Entity(name, "button", box, TAPPABLE) for name in report["buttons"]}
        offered = (*(self._venue.surfaces[kind] for kind in self._spots), *self._buttons.values())
        self._offered = self._offered if offered == self._offered else offered
        self._shown.update((entity.id, entity) for entity in self._offered)

    def observe(self, seconds: float, used: tuple[str, ...]) -> Observation:
        place = self._venue.place
        x, _, z = self._pose.position.round(3).tolist()
        return Observation(
            seconds=seconds,
            position=(x, place.position[1], z),
            place=place.position,
            entities=self._offered,
            places=(place,),
            listing=self._offered,
            ready=(*self._spots, *self._buttons),
            used=used,
            facing=tuple(self._pose.turn.apply(AHEAD).tolist()),
            cycle=self._venue.path.duration,
        )

    def truth(self, things: tuple[Entity, ...]) -> tuple[Entity, ...]:
        """The room's entities, and those of the app's things whose ids these leave free."""
        venue = self._venue
        facts: dict[str, Value] = {
            "name": venue.room.name,
            "placed": self._count,
            "most_placed": self._most_placed,
        }
        room = Entity(_ROOM, _ROOM, venue.room.box_of("floor"), properties=facts)
        if self._truth and room == self._truth[0]:
            room = self._truth[0]
        own = (room, *self._shown.values(), *self._placements.entities)
        taken = {entity.id for entity in own}
        truth = (*own, *(self._untappable(thing) for thing in things if thing.id not in taken))
        self._truth = self._truth if truth == self._truth else truth
        return self._truth

    def _aim(self, surface: str) -> Array:
        """A surface's second tap goes where its first did, to see what the app makes of that."""
        earlier = self._tapped[surface]
        repeats = len(earlier) == 1 and eccentricity(self._pose, earlier[0]) < 1
        earlier.append(earlier[0] if repeats else self._spots[surface])
        return earlier[-1]

    def _untappable(self, thing: Entity) -> Entity:
        if self._inert.get(thing.id, (None,))[0] is not thing:
            self._inert[thing.id] = thing, replace(thing, affordances=frozenset())
        return self._inert[thing.id][1]

    def _move_to(self, seconds: float) -> None:
        self._pose = self._venue.path.at(seconds)
        self._spots = tappable(self._venue.room, self._pose)
