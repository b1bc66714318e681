"""Measures what the controls that the avatar has found do, as exactly as a survey needs it."""

import cmath
import math
import re
from collections.abc import Sequence
from dataclasses import replace

from playprobe.avatar.handling import Handling, wrapped
from playprobe.core.errors import InputError, suggest
from playprobe.core.geometry import flat_distance
from playprobe.core.screen import POINTER_BUTTONS
from playprobe.worlds.godot.controls import THEN, Controls, Jump
from playprobe.worlds.godot.engine import Status
from playprobe.worlds.godot.options import Frame, GodotOptions
from playprobe.worlds.godot.trials import STEPS, Trial, Trials

NO_JUMP = "none"

_FRAMES: dict[str, Frame] = {"view": "camera", "heading": "body", "world": "world"}
_USES = re.compile("interact|^use|_use|activate|action|pick|grab|open|talk", re.IGNORECASE)
_CLOSE = "window:quit"
_MOST_USES = 5
_SQUARE = math.radians(12)
_STEPS_IN_THE_AIR = 50

_Tried = dict[str, Trial]


class Calibration:
    def __init__(self, trials: Trials, handling: Handling, options: GodotOptions) -> None:
        self._trials, self._handling, self._options = trials, handling, options
        self._frame = options.relative_to or _FRAMES[handling.frame]

    def measure(self) -> Controls | None:
        """None if the player does not stand still, or nothing moves it."""
        idle = self._trials.hold()
        if idle is None or idle.afterwards is None or idle.moves:
            return None
        self._check_options(idle.afterwards)
        names = self._options.move or tuple(self._handling.movers)
        movers = {name: t for name in names if (t := self._trials.hold(name)) and t.moves}
        if not movers:
            return None
        moves = {name: _squared(self._heading(name, movers.get(name))) for name in names}
        fastest = max(movers.values(), key=lambda trial: trial.speed)
        others = (name for name in self._trials.controls if name not in (*moves, _CLOSE))
        spare = {name: trial for name in others if (trial := self._trials.hold(name))}
        controls = Controls(
            moves=moves,
            frame=self._frame,
            forward=min(movers, key=lambda n: (-round(movers[n].speed, 1), abs(moves[n]))),
            speed=fastest.speed,
            lag=fastest.lag,
            jump=self._jump(list(movers), spare),
        )
        controls = self._with_turning(controls, spare, idle.bodies[0].has_own_eyes)
        return self._with_the_rest(controls, spare, idle.afterwards)

    def _check_options(self, status: Status) -> None:
        options = self._options
        if options.player not in ("", status.player):
            raise InputError(
                f"Option player: no input moves a 3D node at '{options.player}', but one moves "
                f"{status.player}."
            )
        for name in options.inputs:
            if name not in status.actions and not name.startswith("key:"):
                own = ", ".join(each for each in status.actions if not each.startswith("ui_"))
                hint = suggest(name, status.actions) or f" It has: {own or 'only ui_ actions'}."
                raise InputError(f"The game has no input action '{name}'.{hint}")

    def _heading(self, name: str, trial: Trial | None) -> float:
        """The player may start with its back to a wall, where only the avatar has moved it."""
        if trial:
            return trial.heading(self._frame)
        if name not in self._handling.movers:
            raise InputError(f"Option move: '{name}' does not move the player.")
        ahead = math.pi / 2 if self._handling.frame == "world" else 0
        return wrapped(cmath.phase(self._handling.movers[name]) - ahead)

    def _with_turning(self, controls: Controls, spare: _Tried, eyes: bool) -> Controls:
        handling, chosen = self._handling, self._options.turn
        frame: Frame = "body" if controls.frame == "body" and not eyes else "camera"
        trials = {name: spare.get(name) for name in chosen or handling.turners}
        rates = {
            name: trial.turn(frame) / (STEPS * trial.step_seconds)
            for name, trial in trials.items()
            if trial and not trial.moves
        }
        if rates and min(rates.values()) < 0 < max(rates.values()):
            right, *_, left = sorted(rates, key=rates.__getitem__)
            controls = replace(controls, turn_left=left, turn_right=right, turn_speed=rates[left])
        elif chosen:
            raise InputError("Option turn: give two input actions that turn the player both ways.")
        if not chosen:
            yaw, pitch = handling.yaw_per_pixel, handling.pitch_per_pixel
            controls = replace(controls, mouse_yaw=yaw, mouse_pitch=pitch)
        can_turn = bool(controls.mouse_yaw or controls.turn_left)
        must_turn = len(controls.moves) < 3 and controls.frame != "world" and (can_turn or eyes)
        turning = math.pi / controls.turn_speed if must_turn and controls.turn_speed else 0.0
        return replace(
            controls,
            strafes=not must_turn,
            is_turned_by_hand=eyes and not can_turn,
            patience=0.2 + 4 * controls.lag + turning,
        )

    def _jump(self, movers: Sequence[str], spare: _Tried) -> Jump | None:
        lifts = (name for name, trial in spare.items() if _lifts(trial))
        name = self._options.jump or self._handling.jump or next(lifts, "")
        if name in ("", NO_JUMP):
            return None
        # On a seam of the floor, a body is not always standing when the key goes down.
        trials = ((n, self._trials.hold(name, steps=_STEPS_IN_THE_AIR, delay=n)) for n in range(4))
        delay, trial = next(((n, t) for n, t in trials if t and _lifts(t)), (0, None))
        if trial is None:
            if self._options.jump:
                raise InputError(f"Option jump: '{name}' does not lift the player.")
            return None
        heights = [y - trial.positions[0][1] for _, y, _ in trial.positions]
        # A held key may make it jump again, so the first arc counts.
        top = next((i for i in range(1, len(heights) - 1) if heights[i] > heights[i + 1]), 0)
        if not top:
            return None
        falling = (i for i in range(top, len(heights) - 1) if heights[i] <= heights[i + 1])
        end = next(falling, len(heights) - 1)
        leaps = filter(None, (self._trials.hold(name, m, steps=end, delay=delay) for m in movers))
        length = max((flat_distance(t.positions[0], t.positions[-1]) for t in leaps), default=0)
        step = trial.step_seconds
        return Jump(name, heights[top], top * step, (end - top) * step, length / (end * step))

    def _with_the_rest(self, controls: Controls, tried: _Tried, before: Status) -> Controls:
        """A struggle to get free may press any input but those that pause or quit."""
        turners = controls.turn_left, controls.turn_right
        spare = {name: trial for name, trial in tried.items() if name not in turners}
        quits = [name for name, trial in spare.items() if trial.ends_the_game]
        menus = {n: each for n, t in spare.items() if (each := _menu(before, t)) is not None}
        plain = [
            name
            for name, trial in spare.items()
            if name not in (*quits, *menus) and not trial.moves and not _lifts(trial)
            if name == "ui_accept" or not name.startswith("ui_")
        ]
        use = self._options.use or list(filter(_USES.search, plain)) or plain[:_MOST_USES]
        keys = [name for name in spare if name not in (*quits, *POINTER_BUTTONS)]
        keys += [name + THEN + button for name, buttons in menus.items() for button in buttons]
        return replace(
            controls, use=tuple(use), keys=tuple(keys), menus=tuple(menus), quits=tuple(quits)
        )


def _lifts(trial: Trial) -> bool:
    return trial.rise > trial.bodies[0].height / 10


def _menu(before: Status, trial: Trial) -> list[str] | None:
    """The buttons that it brought up, or None if it neither did so nor paused the game."""
    after = trial.afterwards
    buttons = [name for name in after.buttons if name not in before.buttons] if after else []
    return buttons if buttons or (after and after.paused) else None


def _squared(angle: float) -> float:
    square = round(angle / (math.pi / 2)) * math.pi / 2
    return square if abs(angle - square) < _SQUARE else angle
