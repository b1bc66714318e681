"""A strategy of the search: the walker goes on to what is new, and shoots what it meets."""

from itertools import islice

from playprobe.agents.auto.greedy_exploration import GreedyExploration
from playprobe.agents.auto.tasks import TaskRunner
from playprobe.agents.search.play import Play
from playprobe.agents.search.strategies.strategy import Moves, Strategy
from playprobe.core.action import Hold, Wait
from playprobe.core.screen import Thing
from playprobe.core.world import Traits
from playprobe.skills.player import Player

_MOST_STEPS = 80
_RANGE = 8
"""In heights of the body."""
_TICKS_A_SHOT = 20
_MOST_SHOTS = 40
_MISSES = 3


class Advance(Strategy):
    """It has a memory of its own, since raw play would mislead the one that learns causes."""

    def __init__(self, play: Play, traits: Traits) -> None:
        super().__init__(play)
        self._player = player = Player(traits)
        self._exploration = GreedyExploration(player, TaskRunner(player))
        self._episode = 0
        self._spared: set[str] = set()
        """What shots did not harm in this turn."""

    def offer(self) -> float:
        return 60 if self.play.avatar.can_walk else 1

    def moves(self) -> Moves:
        play, memory = self.play, self._player.memory
        self._player.plan.clear()
        self._spared.clear()
        if self._episode != play.episodes:
            self._episode = play.episodes
            self._player.restart()
            self._exploration.restart()
        yield from self._fight()
        yield Wait()
        memory.update(play.now)
        steps = self._exploration.go_on(to_the_end=self._episode % 2 == 1)
        for action in islice(steps, _MOST_STEPS):
            yield action
            memory.update(play.now)
            if self._foe():
                return (yield from self._fight())

    def _fight(self) -> Moves:
        play, misses = self.play, 0
        # From side to side, so that missiles go by.
        sides = [(n,) for n, v in play.avatar.handling.movers.items() if abs(v.imag) > abs(v.real)]
        for shot in range(_MOST_SHOTS):
            if (foe := self._foe()) is None:
                return
            hits, weapon = play.weapons.hits, max(play.actions, key=play.weapons.odds)
            dodge = sides[shot // 2 % len(sides)] if sides else ()
            yield Hold((weapon, *dodge), _TICKS_A_SHOT, look=play.avatar.look_at(foe.position))
            misses = 0 if play.weapons.hits > hits else misses + 1
            if misses >= _MISSES:
                self._spared.add(foe.id)
                misses = 0

    def _foe(self) -> Thing | None:
        play, gap_to = self.play, self.play.avatar.gap_to
        can_aim = play.actions and play.avatar.handling.yaw_per_pixel
        bodies = (t for t in play.screen.things if t.is_body and t.id not in self._spared)
        nearest = min(bodies, key=lambda body: gap_to(body.position), default=None)
        return nearest if nearest and can_aim and gap_to(nearest.position) < _RANGE else None
