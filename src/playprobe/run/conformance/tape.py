"""Plays a world and keeps every moment, for the checks to read and to play again."""

from dataclasses import dataclass

from playprobe.core.action import Action
from playprobe.core.entity import Entity
from playprobe.core.observation import Observation
from playprobe.core.world import HasTruth, World
from playprobe.session.session import Session
from playprobe.session.setup import Setup


@dataclass(frozen=True)
class Moment:
    action: Action | None
    """What led to it. None after a reset."""
    now: Observation
    truth: tuple[Entity, ...] | None
    faults: frozenset[str]
    is_broken: bool

    @property
    def things(self) -> tuple[Entity, ...]:
        """As many as are known."""
        return self.truth or self.now.entities


Episode = list[Moment]


class Tape(Session):
    def __init__(self, world: World, setup: Setup) -> None:
        super().__init__(world, setup)
        self.episodes: list[Episode] = []

    def reset(self) -> None:
        super().reset()
        self.episodes.append([self._moment(None)])

    def step(self, action: Action, of_mates: object = None) -> None:
        if not self.broken:
            super().step(action)
            self.episodes[-1].append(self._moment(action))

    def _moment(self, action: Action | None) -> Moment:
        world = self.world
        truth = world.truth() if isinstance(world, HasTruth) and not self.broken else None
        faults = frozenset(f"{fault.kind}: {fault.key}" for fault in self.faults)
        return Moment(action, self.now, truth, faults, self.broken)
