"""The coverage-guided search: return to a promising state, and play on with raw controls."""

import random
from collections.abc import Callable, Mapping
from typing import Any

from playprobe.agents.agent import Script
from playprobe.agents.colleagues import Colleagues
from playprobe.agents.search.archive import Checkpoint
from playprobe.agents.search.contexts import Context
from playprobe.agents.search.episode import Episodes
from playprobe.agents.search.errands import Errands
from playprobe.agents.search.mutation import some, varied
from playprobe.agents.search.scheduler import Scheduler
from playprobe.agents.search.strategies import STRATEGIES
from playprobe.agents.search.strategies.strategy import Retry, Strategy
from playprobe.core.action import Action, Hold
from playprobe.skills.plan import Call, as_calls
from playprobe.skills.player import Player

_QUIET_STEPS = 10_000
_QUIET_RESETS = 15
_QUIET_RESETS_A_BLOCK = 6
_TICKS_OF_AN_UNKNOWN_RESET = 5000
_PROGRESS = 0.03
"""The share by which the archive must grow, or a margin fall, to count as getting somewhere."""
_LEAST_STEPS = 30
_LEAST_TICKS = 300
_LONGEST_TICKS = 72_000
_SHARE_OF_RECORDS = 0.35
_LAST_TRIES = 4
_TICKS_TO_LAND = 20
_RESETS_OF_THE_LONG_WAIT = 8


class Search:
    def __init__(
        self, player: Player, margins: Callable[[], Mapping[str, float]], rng: random.Random
    ) -> None:
        self.episodes = episodes = Episodes(player, margins, rng)
        self.colleagues = Colleagues()
        self.seeds: list[list[Action]] = []
        """Episodes of an earlier run, to play first."""
        self.is_playing = self._has_lingered = False
        self._rng, self._margins = rng, margins
        self._play = episodes.play
        self._scheduler = Scheduler([make(self._play) for make in STRATEGIES], rng)
        self._retry: tuple[list[Action], Strategy] | None = None
        self._errands = Errands(episodes, rng)
        self._count = self._shared = self._progress_at = 0
        self._record = 0, 0
        """How many have been broken, and the effort at the last."""
        self._mark: tuple[int, float, dict[str, float]] = 0, 0, {}

    @property
    def is_saturated(self) -> bool:
        return self.saturation >= 1

    @property
    def saturation(self) -> float:
        """1 once it has found nothing for a good while, and for as long as its finds took."""
        episodes, screen = self.episodes, self._play.screen
        quiet = episodes.effort - self._progress_at
        if episodes.now.screen is None:
            return quiet / _QUIET_STEPS
        resets = _QUIET_RESETS + _QUIET_RESETS_A_BLOCK * screen.blocks_left
        patience = resets * max(screen.reset_ticks or _TICKS_OF_AN_UNKNOWN_RESET, 20)
        share = quiet / max(patience, self._progress_at)
        return 0 if self.seeds else min(share, (episodes.effort - self._record[1]) / patience)

    def episode(self, *, resets: bool = True) -> Script:
        """One return and the play that follows it. Without `resets`, it plays on where it is."""
        self.is_playing = True
        self._count += not (self.seeds or self._retry)
        episodes, effort = self.episodes, self.episodes.effort
        if resets:
            yield from self._return()
        else:
            episodes.begin()
            if self.seeds and episodes.now.screen:
                yield from episodes.play_again(self.seeds.pop(0))
        if not (episodes.now.alive or episodes.trail):
            yield from episodes.collect_faults()
        paid = episodes.effort - effort
        if self._is_time_to_linger():
            yield from self._linger()
        elif not self.seeds:
            yield from self._venture(paid)
        self.confer()
        self._take_stock()
        self.is_playing = False

    def add(self, strategy: Strategy) -> None:
        self._scheduler.strategies = [*self._scheduler.strategies, strategy]

    def confer(self) -> None:
        """Exchange the ways to weighty features with the other workers."""
        episodes, ways = self.episodes, dict[int, Any]()
        for feature, checkpoint in episodes.majors[self._shared :]:
            features = ways.setdefault(id(checkpoint.episode), (checkpoint.episode, []))[1]
            features.append((feature, checkpoint.length, checkpoint.ticks))
        self._shared = len(episodes.majors)
        for actions, features in self.colleagues.exchange(list(ways.values())):
            for feature, length, ticks in features:
                if episodes.archive.add(feature, Checkpoint(actions, length, ticks)):
                    self._progress_at = episodes.effort

    def shortcut(self) -> list[Call] | None:
        """The quickest known way to the scene that is being played."""
        return None if (way := self._way_in()) is None else as_calls(way)

    def _way_in(self) -> list[Action] | None:
        entry = self.episodes.archive.entries.get(("scene", self._play.avatar.screen.scene))
        return entry.checkpoint.actions if entry else None

    def _return(self) -> Script:
        episodes, rng, now = self.episodes, self._rng, self.episodes.now
        if self.seeds:
            yield from episodes.return_to([])
            return (yield from episodes.play_again(self.seeds.pop(0)))
        if self._retry:
            (actions, strategy), self._retry = self._retry, None
            yield from episodes.return_to(actions)
            yield from episodes.perform(Hold(ticks=_TICKS_TO_LAND))
            if strategy.offer():
                yield from self._turn(strategy)
            strategy.retry = strategy.retry if self._retry else None
            return
        if episodes.returns_quickly and (errand := self._errands.first_press()):
            yield from episodes.return_to(errand[0])
            for hold in errand[1]:
                yield from episodes.perform(hold)
        self._play.contexts.appraise()
        lows = [low for rule, (_, low) in episodes.lows.items() if rule in self._margins()]
        rivals = 4 ** rng.randint(1, 3) * (1 + self._play.screen.reset_ticks // 150)
        checkpoint = rng.choice(lows) if lows and rng.random() < 0.5 else None
        if not checkpoint and episodes.returns_quickly:
            checkpoint = self._errands.untried_widget()
            if not checkpoint and rng.random() < _SHARE_OF_RECORDS:
                checkpoint = episodes.records.choose()
        checkpoint = checkpoint or episodes.archive.choose(rivals, self._promise)
        if checkpoint is None:
            return (yield from episodes.return_to([]))
        actions = checkpoint.actions
        if now.screen is None and rng.random() < 0.5:
            same, rest = varied(actions, now.controls.axes, rng)
            yield from episodes.return_to(same)
            yield from episodes.play_again(rest)
        elif now.screen is None or rng.random() < 0.3:
            # The last steps may have led past a better turn.
            most = min(len(actions), 12) if now.screen else len(actions)
            yield from episodes.return_to(actions[: len(actions) - some(most, rng)])
        else:
            yield from episodes.return_to(actions, checkpoint.digest)

    def _promise(self, checkpoint: Checkpoint) -> float:
        if self.episodes.now.screen is None:
            return 1.0
        context = checkpoint.context if isinstance(checkpoint.context, Context) else None
        cost = 1 + checkpoint.ticks / (3 * self._play.screen.reset_ticks + _LEAST_TICKS)
        cost = cost**0.3 if self.episodes.returns_quickly else cost
        return (context.value if context else 30) / cost

    def _is_time_to_linger(self) -> bool:
        """Once, when little else is found, if there is code that a timer might still run."""
        play, quiet = self._play, self.episodes.effort - self._progress_at
        if self._retry or self._has_lingered or play.screen.is_paused:
            return False
        has_code_left = bool(play.screen.blocks_left or not play.contexts.unreached)
        return has_code_left and 0 < _RESETS_OF_THE_LONG_WAIT * play.screen.reset_ticks < quiet

    def _linger(self) -> Script:
        """Minutes of doing nothing."""
        play, self._has_lingered = self._play, True
        for _ in range(_RESETS_OF_THE_LONG_WAIT * play.screen.reset_ticks // _LEAST_TICKS):
            if self.episodes.now.alive and not play.screen.is_paused:
                yield from self.episodes.perform(Hold(ticks=_LEAST_TICKS))

    def _venture(self, paid: int) -> Script:
        """For twice as long as the way here took, and on while that brings news."""
        play, episodes = self._play, self.episodes
        if screen := episodes.now.screen:
            # 1, 2, 1, 4, 1, 2, 1, 8 times as long, since some things take minutes to happen.
            longer = 2 * play.reset_ticks * (max(1, self._count & -self._count) - 1)
            patience = max(_LEAST_TICKS, 2 * paid) + min(longer, 14 * screen.reset_ticks)
            # Where it is quick to come back, shorter ways are worth more than going on.
            longest = 3 * patience if episodes.returns_quickly else _LONGEST_TICKS
            worth, last = patience / 2, play.ticks + longest
        else:
            patience = max(_LEAST_STEPS, play.ticks // 2)
            worth, last = 5.0 * patience, play.ticks + _QUIET_STEPS
        end = float(play.ticks + patience)
        while episodes.now.alive and play.ticks < min(end, last) and not self._retry:
            gain, ticks, context, deaths = play.gain, play.ticks, play.context, play.deaths
            yield from self._turn()
            is_thrown_back = play.deaths > deaths and play.gain < gain + 1
            if is_thrown_back and episodes.returns_quickly and self._rng.random() < 0.7:
                return
            end -= (play.ticks - ticks) * play.contexts.dullness(context)
            end = min(end + (play.gain - gain) * worth, max(end, play.ticks + patience))
        play.is_expendable = True
        for _ in range(_LAST_TRIES if screen else 0):
            is_due = self._rng.random() * play.screen.reset_ticks < patience / 2
            if episodes.now.alive and is_due and not self._retry:
                yield from self._turn()

    def _turn(self, strategy: Strategy | None = None) -> Script:
        """Let one strategy play, until it is done or the scene is another."""
        play, episodes = self._play, self.episodes
        if episodes.now.screen and play.looked_at != play.ticks:
            yield from episodes.perform(Hold())
        situation, gain, effort = play.context.key[:3], play.gain, episodes.effort
        strategy, scene = strategy or self._scheduler.choose(situation), situation[:2]
        start = len(episodes.trail)
        for move in strategy.moves() if episodes.now.alive else ():
            yield from (
                episodes.perform(*move) if isinstance(move, tuple) else episodes.perform(move)
            )
            screen = episodes.now.screen
            if not episodes.now.alive or (screen and (screen.scene, screen.is_paused) != scene):
                break
        if play.gain > gain and episodes.returns_quickly:
            episodes.save(is_urgent=play.screen.scene != scene[0])
        if strategy.retry is Retry.FROM_THE_SAME_PLACE:
            self._retry = episodes.trail[:start], strategy
        elif strategy.retry:
            self._retry = self._way_in() or [], strategy
        if episodes.effort == effort and episodes.now.screen:
            yield from episodes.perform(Hold())
        lost = 0 if episodes.now.alive or play.is_expendable else play.reset_ticks
        self._scheduler.credit(
            situation, strategy, play.gain - gain, episodes.effort - effort + lost
        )

    def _take_stock(self) -> None:
        episodes, (majors, worth, lows) = self.episodes, self._mark
        if episodes.returns_quickly and episodes.records.broken > self._record[0]:
            self._record = episodes.records.broken, episodes.effort
        now = {rule: low for rule, (low, _) in episodes.lows.items()}
        has_pushed = any(r not in lows or lows[r] - now[r] > _PROGRESS * abs(now[r]) for r in now)
        has_grown = episodes.archive.worth > worth * (1 + _PROGRESS)
        # Where code is counted, new cells and values alone are no reason to go on for ever.
        is_blind = not self._play.contexts.unreached
        if has_pushed or len(episodes.majors) > majors or (has_grown and is_blind):
            self._mark = len(episodes.majors), episodes.archive.worth, now
            self._progress_at = episodes.effort
