"""The floors of a level, one for each shape that it takes. They outlast the engine's restarts."""

from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Box, Point
from playprobe.core.world import Traits
from playprobe.worlds.godot.controls import Jump
from playprobe.worlds.godot.engine import Engine
from playprobe.worlds.godot.floor import MOST_PLACES, SurveyedFloor

_COARSENINGS = 2
_MOST_SURVEYS = 40


class Atlas:
    floor: SurveyedFloor

    def __init__(self, engine: Engine, traits: Traits, jump: Jump | None, spacing: float) -> None:
        self.doubts: dict[str, None] = {}
        self._engine = engine
        self._traits = traits
        self._jump = jump
        self._spacing = spacing or max(0.05, round(1.25 * traits.radius * 20) / 20)
        self._coarsenings = 0 if spacing else _COARSENINGS
        self._floors: dict[str, SurveyedFloor] = {}
        self._surveys = 0
        self._scene: tuple[Entity, ...] = ()
        self._barriers: list[Box] = []

    def update(self) -> None:
        """After a start, or when the level has changed its shape."""
        status = self._engine.status()
        self._engine.loose.update(status.loosened)
        if status.version not in self._floors and self._may_survey():
            self._floors[status.version] = self._survey()
        self.floor = self._floors.get(status.version) or self.floor

    def locate(self) -> Point | None:
        """The player's place. Where a teleport has left it, the floor is surveyed first."""
        now = self._engine.now
        if now.place is None:
            return None
        if (listing := now.listing or ()) is not self._scene:
            self._scene = listing
            self._barriers = [each.box for each in listing if _bars(each)]
        place = self.floor.place_at(now.position, self._barriers)
        if place is None and self.floor.place_at(now.position) is None and self._may_survey():
            self.floor.extend(self._engine)
        return place or self.floor.place_at(now.position)

    def places(self) -> list[Point] | None:
        return sorted({p for floor in self._floors.values() for p in floor.places}) or None

    def _may_survey(self) -> bool:
        self._surveys += 1
        if self._surveys > _MOST_SURVEYS:
            doubt = "The level kept changing its shape, so the player's map of it fell behind."
            self.doubts[doubt] = None
        return self._surveys <= _MOST_SURVEYS

    def _survey(self) -> SurveyedFloor:
        """Only the first may be coarser, since places must keep their positions."""
        while True:
            floor = SurveyedFloor(self._traits, self._spacing, self._jump)
            floor.extend(self._engine)
            if floor.is_whole or self._floors or not self._coarsenings:
                break
            self._coarsenings -= 1
            self._spacing *= 2
        if not floor.is_whole:
            doubt = (
                f"The level has over {MOST_PLACES:,} places {self._spacing:g} apart, so only those "
                "nearest the start were played. Raise --set spacing."
            )
            self.doubts[doubt] = None
        return floor


def _bars(entity: Entity) -> bool:
    return Affordance.BLOCKS in entity.affordances and Affordance.MOVES not in entity.affordances
