"""Looking around after an action, with a fresh mind."""

import random
from collections.abc import Callable

from playprobe.core.entity import Entity
from playprobe.core.geometry import Point
from playprobe.core.observation import Observation, Place
from playprobe.navigation.paths import cheapest_path
from playprobe.skills.plan import GoTo
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill, land, path_to, walk

# A new place comes into sight with each step, so planning anew at once would only dither.
_LEAST_STEPS_OF_A_LEG = 6


class Scout:
    """Keeps what was sighted since it last forgot. The map stays, as the papers' mesh does."""

    def __init__(self, player: Player) -> None:
        self.sighted: dict[str, Entity] = {}
        self._player = player
        self._memory = player.memory
        self._seen: set[Place] = set()
        self._tried: set[Point] = set()
        self._latest: tuple[Place, ...] | None = None

    def __contains__(self, place: object) -> bool:
        """Whether a place is still to be looked at."""
        known = self._memory.terrain.places.get(place)  # type: ignore[call-overload]
        return known not in self._seen and place not in self._tried

    def forget(self) -> None:
        self.sighted, self._seen, self._tried, self._latest = {}, set(), set(), None
        self.notice(self._memory.now)

    def notice(self, now: Observation) -> None:
        for entity in now.entities:
            self.sighted[entity.id] = entity
        if now.places is not self._latest:
            self._latest = now.places
            self._seen.update(now.places)

    def known(self, shared: dict[str, Entity]) -> list[Entity]:
        """What it or others sighted or, where there is a listing, all that this has."""
        sighted = shared | self.sighted
        if (listing := self._memory.now.listing) is None:
            return list(sighted.values())
        return [sighted.get(entity.id, entity) for entity in listing]

    def explore(self) -> Skill:
        """Head for the nearest place that was not seen since, for as long as there is one."""
        memory, costs = self._memory, self._memory.terrain.costs
        while memory.now.alive:
            if costs:
                yield from land(memory)
            start = memory.now.place
            if not (start and start in costs and (path := cheapest_path(costs, start, self))):
                break
            leg = walk(memory, path, self._has_seen(path[-1]))
            yield from self._player.perform(GoTo(position=path[-1]), leg)
            self._tried.add(path[-1])
        return True

    def stray(self, rng: random.Random) -> Skill:
        """Where seeing the floor turns up nothing to do, walk to any place."""
        places = list(self._memory.terrain.places)
        path = places and path_to(self._memory, {rng.choice(places)})
        return bool(path and (yield from self._player.follow(path)))

    def _has_seen(self, place: Point) -> Callable[[], bool]:
        memory = self._memory
        enough = memory.steps + _LEAST_STEPS_OF_A_LEG
        return lambda: memory.steps >= enough and place not in self
