"""The raw controls, and the buttons that a hold of them comes to."""

from collections.abc import Iterator

from playprobe.core.action import TICKS_PER_SECOND, Hold
from playprobe.worlds.doom.steering import Buttons

TICS_PER_SECOND = 35
_MOVES = {"move_forward": 1, "move_back": -1, "move_right": 1j, "move_left": -1j}
CONTROLS = *_MOVES, "run", "use", "fire"
"""None changes the weapon. The game takes up each new one, and a stray press draws the fist."""

_WALKING_PUSH = 25
_DEGREES_A_PIXEL = 0.25


def strokes(hold: Hold, start: int, longest: int) -> Iterator[tuple[Buttons, int]]:
    """Buttons with their tics, for a hold that begins at this tick. A turn comes all at once."""
    held = set(hold.controls)
    push = sum(_MOVES.get(name, 0) for name in held) * _WALKING_PUSH * (1 + ("run" in held))
    turn = (hold.look[0] * _DEGREES_A_PIXEL + 180) % 360 - 180
    down = Buttons(push.real, push.imag, 0, "use" in held, "fire" in held)
    ticks = start, start + hold.ticks, start + hold.ticks + hold.rest
    first, middle, last = (each * TICS_PER_SECOND // TICKS_PER_SECOND for each in ticks)
    for buttons, begin, end in ((down, first, middle), (Buttons(0, 0, 0), middle, last)):
        for tic in range(begin, end, longest):
            yield buttons._replace(turn_right=turn * (tic == first)), min(longest, end - tic)
