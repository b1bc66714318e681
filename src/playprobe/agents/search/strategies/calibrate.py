"""Tries each control alone on a new body, so that the avatar learns what it does."""

from collections import Counter

from playprobe.agents.search.play import Play
from playprobe.agents.search.strategies.strategy import Moves, Strategy
from playprobe.core.action import Detail, Hold

_STEPS_OF_A_JUMP = 15


class Calibrate(Strategy):
    def __init__(self, play: Play) -> None:
        super().__init__(play)
        self._tries: Counter[str] = Counter()
        self._tries_on_the_move: Counter[str] = Counter()

    def offer(self) -> float:
        avatar = self.play.avatar
        if avatar.pose is None or avatar.screen.is_paused:
            return 0
        tries, handling = self._tries[avatar.pose.body], avatar.handling
        is_unmeasured = handling.jump and not avatar.jump_heights[avatar.pose.body]
        has_all = len(handling.movers) >= (2 if handling.jump and avatar.pose.is_flat else 4)
        if not (has_all or handling.turners) and avatar.moved_by:
            # Earlier tries may have fallen into a cut scene.
            return 40 / (1 + self._tries_on_the_move[avatar.pose.body]) ** 3
        is_due = tries < 2 or len(handling.movers) < 2 or is_unmeasured
        return 40 / (1 + tries) ** 3 if is_due else 0

    def moves(self) -> Moves:
        play, avatar, rng = self.play, self.play.avatar, self.rng
        assert avatar.pose
        self._tries[avatar.pose.body] += 1
        self._tries_on_the_move[avatar.pose.body] += bool(avatar.moved_by)
        controls = [control for control in play.screen.controls if play.safety(control) > 0.2]
        for control in rng.sample(controls, len(controls)):
            start = avatar.pose
            yield Hold((control,), 10, detail=Detail.POSE)
            if start and avatar.pose and start.position != avatar.pose.position:
                yield Hold((control,), 10, detail=Detail.POSE)
                yield Hold((), 14, detail=Detail.POSE)
        for look in (
            ((40, 20), (-60, -30), (20, 10)) if avatar.pose and not avatar.pose.is_flat else ()
        ):
            yield Hold((), 4, rest=8, look=look, detail=Detail.POSE)
        yield from self._measure_the_jump()

    def _measure_the_jump(self) -> Moves:
        avatar = self.play.avatar
        if jump := avatar.handling.jump:
            yield Hold((), 40, detail=Detail.POSE)
            start = avatar.pose
            for _ in range(_STEPS_OF_A_JUMP if start and start.is_grounded else 0):
                yield Hold((jump,), 4, detail=Detail.POSE)
                if not (start and avatar.pose) or avatar.pose.is_grounded:
                    return
                rise = min(avatar.pose.position[1] - start.position[1], 6 * start.size)
                avatar.jump_heights[start.body] = max(avatar.jump_heights[start.body], rise)
