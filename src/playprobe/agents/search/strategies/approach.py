"""Goes to a thing, into it if it can, and tries the controls there."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence

from playprobe.agents.search.play import Play, tap
from playprobe.agents.search.strategies.strategy import Moves, Retry, Strategy
from playprobe.avatar.travel import Travel
from playprobe.core.action import Detail, Hold
from playprobe.core.screen import Thing, type_of

_MOST_CONTROLS = 6
_MOST_RETRIES = 5


class Approach(Strategy):
    def __init__(self, play: Play) -> None:
        super().__init__(play)
        self._tries: Counter[Hashable] = Counter()
        self._retries: Counter[Hashable] = Counter()
        self._thing: Thing | None = None

    def offer(self) -> float:
        return 4.0 * bool(self.play.screen.things and self.play.avatar.can_walk)

    def moves(self) -> Moves:
        play, avatar, rng = self.play, self.play.avatar, self.rng
        is_a_retry = bool(self.retry and self._thing)
        thing = (self.retry and self._thing) or self.choose(play.screen.things)
        self._thing, self.retry = thing, None
        travel = Travel(avatar, rng, thing.position, thing.id)
        was_level = bool(avatar.pose and avatar.pose.is_grounded) and not self._is_below(travel)
        for hold in travel.go(within=1.1 if thing.is_body else rng.choice((0.4, 0.8))):
            yield hold
            if was_level and self._is_below(travel) and self._may_retry(thing):
                self.retry = Retry.FROM_THE_SAME_PLACE
                return
        if avatar.screen.focus is None:
            return
        has_paid_off = play.ticks - play.resumed_at > 2 * play.reset_ticks
        if has_paid_off and self._is_below(travel) and self._may_retry(thing):
            self.retry = Retry.FROM_THE_ENTRANCE
            return
        if avatar.gap_to(travel.goal) > 3:
            self._tries[play.episodes, play.screen.scene, thing.id] += 3
            self._tries[play.screen.scene, thing.id] += 2
            # Another of its type may be easier to get to.
            self._tries[type_of(thing.id)] -= not is_a_retry
            return
        yield Hold((), 2, look=avatar.look_at(travel.goal), detail=Detail.POSE)
        controls = [control for control in play.actions if rng.random() < play.safety(control)]
        aim = "" if avatar.handling.yaw_per_pixel else thing.id
        for control in rng.sample(controls, min(len(controls), _MOST_CONTROLS)):
            ticks = rng.choice((3, 3, 3, 3, 3, 70))
            yield Hold((control,), ticks, 6, at=aim, watching=thing.id, detail=Detail.POSE)
        if rng.random() < 0.3 and avatar.can_walk:
            yield from [avatar.step_towards(travel.goal)] * 6
        yield tap(rest=10)

    def choose(self, things: Sequence[Thing]) -> Thing:
        """One that is near, seldom tried, and has code left that has not run."""
        play, tries = self.play, self._tries

        def keys(thing: Thing) -> tuple[Hashable, ...]:
            scene = play.screen.scene
            return type_of(thing.id), (scene, thing.id), (play.episodes, scene, thing.id)

        def weight(thing: Thing) -> float:
            of_type, of_thing, of_late = (1 + tries[key] for key in keys(thing))
            nearness = 1 / (1 + play.avatar.gap_to(thing.position) / 12) ** 2
            # A swarm of one type must not crowd out the rest.
            share = math.pow(crowds[type_of(thing.id)], -0.7) * (1 if thing.is_tangible else 0.2)
            share *= 0.1 if play.avatar.pose and play.avatar.pose.body in thing.scripts else 1
            rarity = math.pow(of_type * of_thing, -0.7) / of_late
            return play.contexts.interest(thing.scripts) * nearness * share * rarity

        crowds = Counter(type_of(thing.id) for thing in things)
        weights = [each if each > 0 else 1e-9 for each in map(weight, things)]
        thing = self.rng.choices(things, weights)[0]
        tries.update(keys(thing))
        return thing

    def _is_below(self, travel: Travel) -> bool:
        avatar = self.play.avatar
        if not ((pose := avatar.pose) and avatar.handling.jump):
            return False
        return travel.goal[1] - pose.position[1] > 0.8 * pose.size

    def _may_retry(self, thing: Thing) -> bool:
        """The way back up may be long, and the edge is known by now."""
        key = self.play.screen.scene, type_of(thing.id)
        self._retries[key] += 1
        return (
            self._retries[key] <= _MOST_RETRIES and self.play.contexts.interest(thing.scripts) > 1
        )
