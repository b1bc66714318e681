"""What `--set` can tell a Godot world. Each option replaces a guess."""

from typing import Literal

from pydantic import Field

from playprobe.core.avoid import Patterns, avoid_expression, is_avoided
from playprobe.core.options import Options, Texts

Frame = Literal["world", "camera", "body"]
"""What the directions of the movement inputs turn with."""


class GodotOptions(Options):
    godot: str = ""
    """The engine's program."""
    scene: str = ""
    flat: bool = False
    """Whether a game for a headset is played without one."""
    menu: Texts = ()
    """The buttons or input actions that lead from the first scene into the game."""
    player: str = ""
    move: Texts = ()
    turn: Texts = ()
    relative_to: Frame | None = None
    jump: str = ""
    """An input action, or `none`."""
    use: Texts = ()
    interactables: Texts = ()
    """Patterns for nodes that are certainly meant to be used."""
    avoid: Patterns = ()
    """Patterns for nodes, buttons and input actions to leave alone."""
    spacing: float = Field(default=0, ge=0, le=100)
    """Between the places of the floor, in the game's units. 0 goes by the player's size."""
    grace: float = Field(default=10.0, gt=0, le=600)
    """The seconds of play that a game has to bring the player back, or to let it move again."""
    timeout: float = Field(default=20.0, gt=0, le=3600)
    """For one step, in wall-clock seconds."""
    snapshots: bool = True

    @property
    def inputs(self) -> list[str]:
        """Those that the options name."""
        return [*self.move, *self.turn, *self.use, *[self.jump] * (self.jump not in ("", "none"))]

    @property
    def avoided(self) -> str:
        """For the probe, as one regular expression."""
        return "|".join(map(avoid_expression, self.avoid))

    def avoids(self, name: str) -> bool:
        return is_avoided(self.avoid, name)
