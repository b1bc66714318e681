"""All that changes while a level is played."""

from dataclasses import dataclass, field

from playprobe.core.geometry import Point

STEP_SECONDS = 0.1
FULL_HEALTH = 100


@dataclass(slots=True)
class Player:
    feet: Point
    health: int = FULL_HEALTH
    score: int = 0
    touching: frozenset[str] = frozenset()
    touched: set[str] = field(default_factory=set)
    switched_on: set[str] = field(default_factory=set)
    used: tuple[str, ...] = ()

    @property
    def alive(self) -> bool:
        return self.health > 0

    def hurt(self, damage: int) -> None:
        self.health = max(0, self.health - damage)


@dataclass(slots=True)
class Monster:
    feet: Point
    awake: bool
    hits: int = 0
    rests_until: int = 0


@dataclass(slots=True)
class Walker:
    feet: Point
    route: list[Point]
    leg: int = 0


@dataclass(slots=True)
class State:
    players: dict[str, Player]
    monsters: dict[str, Monster]
    walkers: dict[str, Walker]
    active: set[str]
    """The buttons that are on and the doors that are open."""
    pressed_at: dict[str, int] = field(default_factory=dict)
    step: int = 0
    finished: bool = False
