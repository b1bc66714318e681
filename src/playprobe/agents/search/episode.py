"""Plays the actions of the search, keeps their trail, and files what they find in the archive."""

import random
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from playprobe.agents.agent import Request, Returns, Script
from playprobe.agents.search.archive import Archive, Checkpoint, Feature
from playprobe.agents.search.features import CODE, MAJOR, Signals, digest_of, of_screen
from playprobe.agents.search.play import Play
from playprobe.agents.search.records import Records
from playprobe.agents.search.starts import Starts
from playprobe.core.action import TICKS_PER_SECOND, Action, Detail, Hold, Wait
from playprobe.core.observation import Observation
from playprobe.skills.plan import Call, as_calls
from playprobe.skills.player import Player

_TICKS_BETWEEN_LOOKS = 75
_TICKS_A_STEP_COSTS = 2
_TICKS_A_RESTORE_COSTS = 200
_TICKS_BETWEEN_SNAPSHOTS = 300


class _Past(NamedTuple):
    """What led to a snapshot."""

    trail: list[Action]
    plan: list[Call]
    ticks: int


class Episodes:
    def __init__(
        self, player: Player, margins: Callable[[], Mapping[str, float]], rng: random.Random
    ) -> None:
        self.play = Play(rng)
        self.archive = Archive[Checkpoint](rng)
        self.records = Records(self.play.contexts, rng)
        self.starts = Starts(self.play.avatar, self.archive)
        self.trail: list[Action] = []
        """What was done in this episode."""
        self.effort = 0
        """All that was played, in ticks, or in steps where there is no screen."""
        self.majors: list[tuple[Feature, Checkpoint]] = []
        """The weighty features, in the order of their discovery."""
        self.lows: dict[str, tuple[float, Checkpoint]] = {}
        """The least margin of each rule."""
        self.returns = self.drifts = 0
        self.snapshots: Returns | None = None
        self.returns_quickly = False
        """Whether there are snapshots."""
        self._saved_at = 0
        self._ran: set[str] = set()
        self._player, self._margins = player, margins
        self._signals = Signals()

    @property
    def now(self) -> Observation:
        return self._player.memory.now

    def begin(self) -> None:
        """After a reset."""
        play, screen = self.play, self.now.screen
        resumed = self.snapshots and self.snapshots.resumed()
        past = resumed if isinstance(resumed, _Past) else _Past([], [], 0)
        self.trail, self._saved_at = past.trail[:], past.ticks
        self._player.plan += past.plan
        self._ran.clear()
        play.restart(past.ticks)
        if screen:
            play.reset_ticks = _TICKS_A_RESTORE_COSTS if resumed else screen.reset_ticks
            self.effort += play.reset_ticks
        if screen and self.snapshots and not self.returns_quickly:
            self.returns_quickly = self.snapshots.keep(past)
            play.reset_ticks = _TICKS_A_RESTORE_COSTS if self.returns_quickly else play.reset_ticks
        if not self.trail:
            play.note(None, self.now)
            self._file()

    def save(self, *, is_urgent: bool = False) -> None:
        """Take a snapshot, unless the last one is quickly played on from."""
        ticks, player = self.play.ticks, self._player
        gap = _TICKS_BETWEEN_SNAPSHOTS if self.now.screen and not is_urgent else 0
        # The walker, which learns from every use, would miss those that are skipped.
        if self.snapshots and ticks > self._saved_at + gap and not player.memory.causality.uses:
            self.snapshots.keep(_Past(self.trail[:], player.plan[:], ticks))
            self._saved_at = ticks

    def collect_faults(self) -> Script:
        """Those of a start that failed come with the first step."""
        action = Hold() if self.now.screen else Wait()
        self._player.plan += as_calls([action])
        yield action
        self._advance(action)

    def follow(self, action: Action) -> None:
        """Take in a step that another part of the agent has made."""
        self._advance(action)
        self.play.now = self.now
        self._file()

    def perform(self, action: Action, steps: int = 1) -> Script:
        play = self.play
        if isinstance(action, Hold) and play.ticks - play.looked_at >= _TICKS_BETWEEN_LOOKS:
            action = replace(action, detail=max(action.detail, Detail.SCREEN))
        hold = action if isinstance(action, Hold) else None
        self._player.plan += as_calls([action] * steps)
        for _ in range(steps):
            if not self.now.alive:
                return
            yield action
            self._advance(action)
            if hold and (screen := self.now.screen) and screen.missed:
                # The pointer stayed, and in a replay it must do so too.
                self.trail[-1] = hold = replace(hold, at="", pointer=None)
                self._player.plan[-1:] = as_calls([hold])
            play.note(hold, self.now)
            self._file()

    def play_again(self, actions: Iterable[Action]) -> Script:
        """With all that it finds on the way."""
        for action, run in groupby(actions):
            steps = len(list(run))
            if isinstance(action, Hold):
                for _ in range(steps):
                    yield from self.perform(replace(action, detail=Detail.POSE, way_to=None))
            elif self.now.alive:
                yield from self.perform(action, steps)

    def return_to(self, actions: list[Action], digest: Hashable = None) -> Script:
        """Start an episode, as quickly as the world can. Only the last step is looked at."""
        if self.snapshots:
            self.snapshots.head_for(actions[:-1])
        yield Request.RESET
        self.begin()
        if not (actions and self.now.alive):
            return
        for index, (action, run) in enumerate(runs := _runs(actions[len(self.trail) :]), 1):
            if index == len(runs):
                self.save()
            sent = action
            if isinstance(action, Hold):
                detail = Detail.SCREEN if index == len(runs) else Detail.NONE
                sent = replace(action, detail=detail, way_to=None)
            self._player.plan += as_calls([action] * run)
            for _ in range(run):
                if not self.now.alive:
                    return
                yield sent
                self._advance(sent)
                self.trail[-1] = action  # Ways that begin alike share their holds.
        self.play.note(None, self.now)
        self.play.entered_at = -self.play.ticks
        self._file()
        if digest is not None:
            self.returns += 1
            self.drifts += digest != digest_of(self.now)

    def _advance(self, action: Action) -> None:
        ticks = 1
        if isinstance(action, Hold):
            ticks = action.ticks + action.rest
        elif self.now.screen:
            ticks = round(self._player.memory.traits.step_seconds * TICKS_PER_SECOND)
        self.trail.append(action)
        self.play.ticks += ticks
        self.effort += ticks + _TICKS_A_STEP_COSTS * isinstance(action, Hold)
        if isinstance(action, Hold) and action.detail > Detail.NONE:
            self.play.context.barren_ticks += ticks

    def _file(self) -> None:
        """Nothing can follow a step that ends the episode, so its features lead to just before."""
        now, play = self.now, self.play
        if not (now.alive or now.screen):
            return
        length = len(self.trail) - (not now.alive and bool(self.trail))
        digest = digest_of(now) if now.alive else None
        checkpoint = Checkpoint(self.trail, length, play.ticks, play.context, digest)
        if now.screen:
            self._ran.update(now.screen.ran)
            self.starts.note(checkpoint)
            if now.alive:
                self.records.note(now.screen.ran, checkpoint)
        features = (
            of_screen(now.screen, len(self._ran)) if now.screen else self._signals.features(now)
        )
        for feature in features:
            if gain := self.archive.add(feature, checkpoint):
                play.gain += gain
                if feature.weight >= MAJOR:
                    self.majors.append((feature, checkpoint))
                if feature.group == CODE:
                    play.context.barren_ticks *= 0.7
        for rule, margin in self._margins().items():
            if rule not in self.lows or margin < self.lows[rule][0]:
                self.lows[rule] = margin, checkpoint
                play.gain += 0.2


def _runs(actions: list[Action]) -> list[tuple[Action, int]]:
    """Each hold is a run of its own."""
    runs: list[tuple[Action, int]] = []
    for action, run in groupby(actions):
        steps = len(list(run))
        runs += [(action, 1)] * steps if isinstance(action, Hold) else [(action, steps)]
    return runs
