"""Closes in on a body, aims at it and fires, for as long as hits land."""

from collections import Counter

from playprobe.agents.search.play import Play
from playprobe.agents.search.strategies.approach import Approach
from playprobe.agents.search.strategies.strategy import Moves
from playprobe.avatar.travel import Travel
from playprobe.core.action import Detail, Hold

_MOST_ROUNDS = 12
_SHOTS_A_ROUND = 8


class Attack(Approach):
    def __init__(self, play: Play) -> None:
        super().__init__(play)
        self._uses: Counter[str] = Counter()
        self._successes: Counter[str] = Counter()

    def offer(self) -> float:
        play = self.play
        has_foes = any(thing.is_body for thing in play.screen.things)
        is_armed = play.avatar.pose and not play.screen.is_paused and play.screen.things
        return (3.0 if has_foes else 0.7) * bool(is_armed and play.actions)

    def moves(self) -> Moves:
        play, avatar, rng = self.play, self.play.avatar, self.rng
        bodies = [thing for thing in play.screen.things if thing.is_body]
        thing = self.choose(bodies if bodies and rng.random() < 0.8 else play.screen.things)
        odds = [(self._successes[c] + 0.5) / (self._uses[c] + 1) for c in play.actions]
        weights = [odd**2 * play.safety(c) for odd, c in zip(odds, play.actions, strict=True)]
        weapons = tuple(dict.fromkeys(rng.choices(play.actions, weights, k=rng.randint(1, 2))))
        reach, ticks = rng.choice((1.2, 2, 5, 9)), rng.choice((3, 3, 12, 50))
        goal, has_landed = thing.position, False
        for _ in range(_MOST_ROUNDS):
            if avatar.can_walk:
                yield from Travel(avatar, rng, goal, thing.id).go(within=reach)
            before = play.hits, play.gain
            for _ in range(_SHOTS_A_ROUND if ticks < 50 else 2):
                yield from self._shoot(thing.id, weapons, ticks, reach)
                if avatar.screen.focus is None:
                    break
            goal = avatar.screen.focus or goal
            is_landing = before != (play.hits, play.gain)
            has_landed |= is_landing
            if avatar.screen.focus is None or not is_landing:
                break
        self._uses.update(weapons)
        self._successes.update(weapons if has_landed else ())

    def _shoot(self, name: str, weapons: tuple[str, ...], ticks: int, reach: float) -> Moves:
        avatar, focus = self.play.avatar, self.play.avatar.screen.focus
        if focus and avatar.handling.yaw_per_pixel:
            yield Hold((), 2, look=avatar.look_at(focus), watching=name, detail=Detail.POSE)
        if focus and avatar.can_walk and (reach < 5 or self.rng.random() < 0.3):
            # Where nothing aims, the body strikes the way that it last walked.
            yield avatar.step_towards(focus, watching=name)
        aim = "" if avatar.handling.yaw_per_pixel else name
        yield Hold(weapons, ticks, rest=5, at=aim, watching=name, detail=Detail.POSE)
