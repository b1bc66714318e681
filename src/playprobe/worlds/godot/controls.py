"""How a game is played, as the probe needs to know it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from playprobe.worlds.godot.options import Frame

THEN = " > "
"""Between an input that opens a menu and a button in it."""


@dataclass(frozen=True)
class Jump:
    input: str
    height: float
    rise_seconds: float
    fall_seconds: float
    speed: float
    """Over the ground, from a standstill."""


@dataclass(frozen=True)
class Controls:
    moves: dict[str, float] = field(default_factory=dict)
    """For each input, how many radians to the left of the frame's forward it moves the player."""
    frame: Frame = "world"
    forward: str = ""
    strafes: bool = True
    """False if the player must turn to where it goes."""
    speed: float = 0.0
    lag: float = 0.0
    """The seconds that inertia costs at a start."""
    patience: float = 0.0
    """After so many seconds without headway, something is in the way."""
    turn_left: str = ""
    turn_right: str = ""
    turn_speed: float = 0.0
    mouse_yaw: float = 0.0
    """In radians for each pixel."""
    mouse_pitch: float = 0.0
    is_turned_by_hand: bool = False
    jump: Jump | None = None
    use: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    """The other inputs that are worth pressing."""
    menus: tuple[str, ...] = ()
    """Those of them that pause the game or bring up buttons."""
    quits: tuple[str, ...] = ()

    def guesses(self) -> Iterator[str]:
        yield f"moves with {', '.join(self.moves)}, relative to the {self.frame}"
        if self.mouse_yaw:
            yield "turns with the mouse"
        elif self.turn_left:
            yield f"turns with {self.turn_left} and {self.turn_right}"
        elif self.is_turned_by_hand:
            yield "is turned by the probe, since no input turns it without a screen"
        jump = self.jump
        yield f"jumps {jump.height:.1f} high with {jump.input}" if jump else "does not jump"
        yield f"uses things with {', '.join(self.use) or 'no input'}"
