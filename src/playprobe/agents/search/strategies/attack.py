"""Closes in on a body, aims at it and fires, for as long as hits land."""

from playprobe.agents.search.strategies.approach import Approach
from playprobe.agents.search.strategies.strategy import Moves
from playprobe.avatar.travel import Travel
from playprobe.core.action import Detail, Hold

_MOST_ROUNDS = 12
_SHOTS_A_ROUND = 6
_ATTACKS_TO_DOUBT = 5
"""That anything in this game can be hurt."""


class Attack(Approach):
    _attacks = 0

    def offer(self) -> float:
        play = self.play
        has_foes = any(thing.is_body for thing in play.screen.things)
        is_armed = play.avatar.pose and not play.screen.is_paused and play.screen.things
        hope = 1 if play.weapons.hits else 1 / (1 + self._attacks / _ATTACKS_TO_DOUBT)
        return (3.0 if has_foes else 0.7) * hope * bool(is_armed and play.actions)

    def moves(self) -> Moves:
        play, avatar, rng = self.play, self.play.avatar, self.rng
        bodies = [thing for thing in play.screen.things if thing.is_body]
        thing = self.choose(bodies if bodies and rng.random() < 0.8 else play.screen.things)
        weights = [play.weapons.odds(each) ** 2 * play.safety(each) for each in play.actions]
        weapons = tuple(dict.fromkeys(rng.choices(play.actions, weights, k=rng.randint(1, 2))))
        reach, ticks = rng.choice((1.2, 2, 5, 9)), rng.choice((3, 3, 12, 50))
        goal, self._attacks = thing.position, self._attacks + 1
        for _ in range(_MOST_ROUNDS):
            if avatar.can_walk:
                yield from Travel(avatar, rng, goal, thing.id).go(within=reach)
            before = play.weapons.hits, play.gain
            for _ in range(_SHOTS_A_ROUND if ticks < 50 else 2):
                yield from self._shoot(thing.id, weapons, ticks, reach)
                if avatar.screen.focus is None:
                    break
            goal = avatar.screen.focus or goal
            yield Hold(ticks=4, watching=thing.id)
            has_missed = before == (play.weapons.hits, play.gain)
            # From afar, a wall may have been in the way.
            is_afar = reach >= 2 and 2 < avatar.gap_to(goal) < reach + 1
            if avatar.screen.focus is None or (has_missed and not is_afar):
                return
            reach = 1.5 if has_missed else reach

    def _shoot(self, name: str, weapons: tuple[str, ...], ticks: int, reach: float) -> Moves:
        avatar, focus = self.play.avatar, self.play.avatar.screen.focus
        if focus and avatar.handling.yaw_per_pixel:
            if any(look := avatar.look_at(focus)):
                yield Hold((), 2, look=look, watching=name, detail=Detail.POSE)
        elif focus and avatar.can_walk and (reach < 5 or self.rng.random() < 0.3):
            # Where nothing aims, the body strikes the way that it last walked.
            yield avatar.step_towards(focus, watching=name)
        aim = "" if avatar.handling.yaw_per_pixel else name
        yield Hold(weapons, ticks, rest=5, at=aim, watching=name, detail=Detail.POSE)
