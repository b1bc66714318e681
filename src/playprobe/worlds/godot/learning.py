"""Learns a game's controls by trying its inputs."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from playprobe.avatar.handling import wrapped
from playprobe.core.errors import InputError, suggest
from playprobe.core.geometry import flat_distance
from playprobe.worlds.godot.controls import THEN, Controls, Jump
from playprobe.worlds.godot.engine import Push, Status
from playprobe.worlds.godot.options import Frame, GodotOptions
from playprobe.worlds.godot.trials import STEPS, Trial, Trials

NO_JUMP = "none"

_BUILT_IN_KEYS = "ui_accept", "ui_select", "ui_cancel"
_BUILT_IN = "ui_up", "ui_down", "ui_left", "ui_right", *_BUILT_IN_KEYS
_BARE_KEYS = "key:W", "key:S", "key:A", "key:D", "key:Space", "key:E", "key:F"
_USUAL_USES = "ui_accept", "key:E", "key:F"
# Names only break ties, such as between walking and dashing forward.
_WALKS = re.compile("move|walk|forward|back|left|right|up|down|^key:[WASD]$", re.IGNORECASE)
_USES = re.compile("interact|^use|_use|activate|action|pick|grab|open|talk", re.IGNORECASE)
_MOST_USES = 5
_SAME_WAY = math.radians(30)
_SQUARE = math.radians(12)
_LEAST_TURN = 0.05
_PIXELS = 10
_STEPS_IN_THE_AIR = 50


def check_inputs(options: GodotOptions, status: Status) -> None:
    jumps = [options.jump] if options.jump not in ("", NO_JUMP) else []
    for name in (*options.move, *options.turn, *options.use, *jumps):
        if name not in status.actions and not name.startswith("key:"):
            own = ", ".join(each for each in status.actions if not each.startswith("ui_"))
            hint = suggest(name, status.actions) or f" It has: {own or 'only ui_ actions'}."
            raise InputError(f"The game has no input action '{name}'.{hint}")


class Learner:
    def __init__(self, trials: Trials, status: Status, options: GodotOptions) -> None:
        self._trials = trials
        self._options = options
        self._buttons = status.buttons
        self._inputs = _inputs_of(status, options)
        self._tried: dict[str, Trial] = {}

    def learn(self) -> Controls | None:
        """None if nothing moves the player."""
        idle = self._trials.hold()
        if idle is None or idle.moves:
            return None
        self._tried = {name: trial for name in self._inputs if (trial := self._trials.hold(name))}
        if not (movers := self._movers()):
            return None
        turners = self._turners(movers)
        frame = self._options.relative_to or self._frame(movers, turners)
        moves = {name: _squared(trial.heading(frame)) for name, trial in movers.items()}
        fastest = max(movers.values(), key=lambda trial: trial.speed)
        controls = Controls(
            moves=moves,
            frame=frame,
            forward=min(moves, key=lambda name: (-round(movers[name].speed, 1), abs(moves[name]))),
            speed=fastest.speed,
            lag=fastest.lag,
            jump=self._jump(movers),
        )
        controls = self._with_turning(controls, turners, idle.bodies[0].has_own_eyes)
        return self._with_the_rest(controls, [*movers, *turners])

    def _movers(self) -> dict[str, Trial]:
        """One input for each direction."""
        names = self._options.move or sorted(self._tried, key=lambda name: not _WALKS.search(name))
        tried = {name: self._tried[name] for name in names if name in self._tried}
        movers: dict[str, Trial] = {}
        _add_movers(movers, tried.items())
        if 0 < len(movers) < 4:
            # The player may have started with its back to a wall.
            aside = [*[Push([next(iter(movers))])] * (STEPS // 2), *[Push()] * STEPS]
            if (idle := self._trials.hold(after=aside)) and not idle.moves:
                still = (n for n, t in tried.items() if not (t.moves or t.ends_the_game))
                _add_movers(movers, ((n, self._trials.hold(n, after=aside)) for n in still))
        idlers = [name for name in self._options.move if name not in movers]
        if movers and idlers:
            raise InputError(f"Option move: '{idlers[0]}' moves the player in no new direction.")
        return movers

    def _turners(self, movers: dict[str, Trial]) -> dict[str, Trial]:
        return {
            name: trial
            for name, trial in self._tried.items()
            if name in (self._options.turn or self._tried) and name not in movers
            if not trial.moves and abs(trial.turn("body")) + abs(trial.turn("camera")) > _LEAST_TURN
        }

    def _frame(self, movers: dict[str, Trial], turners: Iterable[str]) -> Frame:
        """Turn the body or the camera in every known way, and see what the moves turn with."""
        name, first = next(iter(movers.items()))
        nudges = [[Push(spin=1.0)], [Push(mouse=(_PIXELS, 0))] * STEPS]
        nudges += [[Push([other])] * 2 * STEPS for other in [*turners, *movers] if other != name]
        trials = (self._trials.hold(name, after=[*nudge, *[Push()] * STEPS]) for nudge in nudges)
        clear = [trial for trial in trials if trial and trial.speed > 0.9 * first.speed]

        def misfit(frame: Frame) -> tuple[float, bool]:
            errors = (abs(wrapped(each.heading(frame) - first.heading(frame))) for each in clear)
            is_square = _squared(first.heading(frame)) % (math.pi / 2) == 0
            return sum(error for error in errors if error > _SQUARE), not is_square

        # Of frames that never turned apart, the camera's is the likeliest to matter later.
        frames: tuple[Frame, ...] = "camera", "world", "body"
        return min(frames, key=misfit)

    def _with_turning(self, controls: Controls, turners: dict[str, Trial], eyes: bool) -> Controls:
        frame: Frame = "body" if controls.frame == "body" and not eyes else "camera"
        rates = {name: t.turn(frame) / (STEPS * t.step_seconds) for name, t in turners.items()}
        if rates and min(rates.values()) < 0 < max(rates.values()):
            right, *_, left = sorted(rates, key=rates.__getitem__)
            controls = replace(controls, turn_left=left, turn_right=right, turn_speed=rates[left])
        elif self._options.turn:
            raise InputError("Option turn: give two input actions that turn the player both ways.")
        if not self._options.turn:
            yaw, pitch = self._mouse(frame)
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

    def _mouse(self, frame: Frame) -> tuple[float, float]:
        trial = self._trials.run([Push(mouse=(_PIXELS, _PIXELS)), *[Push()] * STEPS])
        if trial is None or abs(trial.turn(frame)) < _LEAST_TURN / 10:
            return 0.0, 0.0
        pixels = _PIXELS * round(60 * trial.step_seconds)
        tilt = trial.bodies[-1].pitch - trial.bodies[0].pitch
        return trial.turn(frame) / pixels, tilt / pixels if abs(tilt) > _LEAST_TURN / 10 else 0.0

    def _jump(self, movers: Iterable[str]) -> Jump | None:
        chosen = self._options.jump
        names = [] if chosen == NO_JUMP else [chosen] if chosen else self._tried
        for name in names:
            trial = self._tried.get(name)
            if trial and not trial.moves and trial.rise > trial.bodies[0].height / 10:
                return self._measure_jump(name, movers)
        if chosen and chosen != NO_JUMP:
            raise InputError(f"Option jump: '{chosen}' does not lift the player.")
        return None

    def _measure_jump(self, name: str, movers: Iterable[str]) -> Jump | None:
        if (trial := self._trials.hold(name, steps=_STEPS_IN_THE_AIR)) is None:
            return None
        heights = [y - trial.positions[0][1] for _, y, _ in trial.positions]
        # A held key may make it jump again, so the first arc counts.
        top = next((i for i in range(1, len(heights) - 1) if heights[i] > heights[i + 1]), 0)
        if not top:
            return None
        falling = (i for i in range(top, len(heights) - 1) if heights[i] <= heights[i + 1])
        end = next(falling, len(heights) - 1)
        leaps = filter(None, (self._trials.hold(name, mover, steps=end) for mover in movers))
        length = max((flat_distance(t.positions[0], t.positions[-1]) for t in leaps), default=0)
        step = trial.step_seconds
        return Jump(name, heights[top], top * step, (end - top) * step, length / (end * step))

    def _with_the_rest(self, controls: Controls, taken: Sequence[str]) -> Controls:
        spare = {n: t for n, t in self._tried.items() if n not in taken}
        quits = [name for name, trial in spare.items() if trial.ends_the_game]
        rest = [name for name in self._inputs if name not in (*taken, *quits)]
        own = [name for name in rest if name not in (*_BUILT_IN, *_BARE_KEYS)]
        menus = {n: each for n, t in spare.items() if (each := self._menu_after(t)) is not None}
        plain = [
            name
            for name, trial in spare.items()
            if name in (*own, *_USUAL_USES) and name not in (*quits, *menus)
            if not trial.moves and trial.rise < _LEAST_TURN
        ]
        use = self._options.use or list(filter(_USES.search, plain)) or plain[:_MOST_USES]
        keys = [name for name in rest if name in (*own, *menus, *_BUILT_IN_KEYS)]
        keys += [name + THEN + button for name, buttons in menus.items() for button in buttons]
        return replace(
            controls, use=tuple(use), keys=tuple(keys), menus=tuple(menus), quits=tuple(quits)
        )

    def _menu_after(self, trial: Trial) -> list[str] | None:
        """The buttons that it brought up, or None if it neither did so nor paused the game."""
        status = trial.afterwards
        buttons = [name for name in status.buttons if name not in self._buttons] if status else []
        return buttons if buttons or (status and status.paused) else None


def _inputs_of(status: Status, options: GodotOptions) -> list[str]:
    """One for each key: the game's own name for it, where it has one."""
    chosen = [*options.move, *options.turn, *options.use, options.jump]
    own = [name for name in status.actions if not name.startswith("ui_")]
    by_key: dict[str, str] = {}
    for name in (*chosen, *own, *_BUILT_IN, *_BARE_KEYS):
        if name in status.actions or name.startswith("key:"):
            by_key.setdefault(status.actions.get(name, name.removeprefix("key:")), name)
    return [name for name in by_key.values() if not options.avoids(name)]


def _add_movers(movers: dict[str, Trial], trials: Iterable[tuple[str, Trial | None]]) -> None:
    for name, trial in trials:
        if trial and trial.moves:
            ways = (other.heading("world") - trial.heading("world") for other in movers.values())
            if all(abs(wrapped(way)) > _SAME_WAY for way in ways):
                movers[name] = trial


def _squared(angle: float) -> float:
    square = round(angle / (math.pi / 2)) * math.pi / 2
    return square if abs(angle - square) < _SQUARE else angle
