"""Any environment as a world: raw actions go in, and signals come out."""

import io
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from PIL import Image

from playprobe.core.action import Action, Input
from playprobe.core.entity import Value
from playprobe.core.errors import PlayprobeError
from playprobe.core.incident import Fault, Incident, Kind, Note
from playprobe.core.observation import Controls, Observation, Place
from playprobe.core.world import Traits
from playprobe.worlds.gym.games import Game, Turn
from playprobe.worlds.gym.spaces import action_in, axes_of, misfits, name_in, signals_of
from playprobe.worlds.python import FAILURES
from playprobe.worlds.python.exceptions import fault_from, fault_from_hang
from playprobe.worlds.python.guard import close
from playprobe.worlds.python.watchdog import Hang, Watchdog

PLAYER = "agent"
_NOWHERE = Place((0.0, 0.0, 0.0), exits=())
_MOST_NAMED = 12
_MASK = "action_mask"


class EnvWorld:
    """One player holds the controls of all seats, so that a plan has every move in it."""

    def __init__(self, game: Game, step_seconds: float, hang_timeout: float) -> None:
        self.traits = Traits((PLAYER,), step_seconds, speed=0, radius=0, height=0, reach=0)
        self._game, self._watchdog = game, Watchdog(hang_timeout)
        self._axes = {
            seat: axes_of(actions, name_in(seat, "action"))
            for seat, (actions, _) in game.seats.items()
        }
        self._controls = Controls(axes=tuple(a for axes in self._axes.values() for a in axes))
        self._turns: dict[str, Turn] = {}
        self._signals: dict[str, Value] = {}
        self._pending: list[Incident] = []
        if 1 < len(axes := self._controls.axes) <= _MOST_NAMED:
            names = ", ".join(axis.name for axis in axes)
            self._pending.append(Note(f"The numbers of an input are {names}."))
        self._steps = 0
        self._is_over = self.has_started = False

    def reset(self, seed: int) -> None:
        self._turns, self._signals, self._steps = {}, {}, 0
        self.has_started = self._is_over = False
        try:
            self._pending += self._take_in(self._watchdog.call(self._game.reset, seed))
            self.has_started = True
        except Hang as hang:
            self._pending.append(fault_from_hang(hang))
        except PlayprobeError:
            raise
        except FAILURES as error:
            self._pending.append(fault_from(error, Kind.CRASH))

    def observe(self, agent: str) -> Observation:
        return Observation(
            seconds=self._steps * self.traits.step_seconds,
            position=_NOWHERE.position,
            place=_NOWHERE.position,
            entities=(),
            places=(_NOWHERE,),
            properties=self._signals,
            alive=not self._is_over,
            controls=self._controls,
            over=self._is_over,
        )

    def step(self, actions: Mapping[str, Action]) -> Sequence[Incident]:
        action, count = actions.get(PLAYER), len(self._controls.axes)
        is_raw = isinstance(action, Input) and len(action.values) == count
        return self.play(action.values if isinstance(action, Input) and is_raw else (0,) * count)

    def play(self, values: Sequence[float] | None) -> list[Incident]:
        """One step, in which the environment stands still if there are no values."""
        incidents, self._pending = self._pending, []
        self._steps += 1
        if values is None or self._is_over or not self.has_started:
            return incidents
        try:
            turns = self._watchdog.call(self._game.step, dict(self._actions(values)))
            return incidents + self._take_in(turns)
        except Hang as hang:
            self._is_over = True
            return [*incidents, fault_from_hang(hang)]
        except FAILURES as error:
            self._is_over = True
            return [*incidents, fault_from(error, Kind.EXCEPTION)]

    def screenshot(self, agent: str) -> bytes:
        env = self._game.env
        if getattr(env, "render_mode", None) != "rgb_array":
            return b""
        try:
            Image.fromarray(np.asarray(env.render())).save(file := io.BytesIO(), "JPEG")
        except FAILURES as error:
            self._pending.append(Note(f"There are no pictures, since `render` fails: {error}"))
            return b""
        return file.getvalue()

    def close(self) -> None:
        close(self._game.env, self._watchdog)

    def _actions(self, values: Sequence[float]) -> Iterator[tuple[str, Any]]:
        rest, movers = iter(values), self._game.movers()
        for seat, axes in self._axes.items():
            share = [axis.nearest(value) for axis, value in zip(axes, rest, strict=False)]
            if seat in movers:
                space = self._game.seats[seat][0]
                yield seat, _allowed(action_in(space, iter(share)), space, self._turns.get(seat))

    def _take_in(self, turns: Mapping[str, Turn]) -> list[Incident]:
        faults: list[Incident] = []
        self._turns |= turns
        self._is_over = not self._game.movers()
        signals = self._signals = dict(self._signals)
        for seat, turn in turns.items():
            obs, reward, score = (name_in(seat, word) for word in ("obs", "reward", "score"))
            faults += misfits(self._game.seats[seat][1], turn.observation, obs)
            signals |= signals_of(turn.observation, obs)
            signals |= signals_of(turn.info, name_in(seat, "info"))
            signals[reward] = earned = _number(turn.reward)
            signals[score] = float(signals.get(score, 0.0)) + earned
            signals[name_in(seat, "terminated")] = turn.terminated
            signals[name_in(seat, "truncated")] = turn.truncated
            if not math.isfinite(earned):
                message = f"{reward} is {turn.reward!s:.60}, and no finite number."
                faults.append(Fault(Kind.BAD_VALUE, reward, message))
        return faults


def _number(reward: Any) -> float:
    """Several objectives count as their sum."""
    rewards = np.asarray(reward)
    return float(rewards.sum()) if rewards.dtype.kind in "biuf" else math.nan


def _allowed(action: Any, space: spaces.Space[Any], turn: Turn | None) -> Any:
    """The next choice that a mask allows, since a game may rightly refuse any other."""
    if turn and isinstance(space, spaces.Discrete):
        told = (each for each in (turn.observation, turn.info) if isinstance(each, Mapping))
        for mask in (*(each.get(_MASK, ()) for each in told), turn.mask):
            if np.shape(mask) == (space.n,):
                skipped = np.argmax(np.roll(mask, space.start - action) != 0)
                return int(space.start + (action - space.start + skipped) % space.n)
    return action
