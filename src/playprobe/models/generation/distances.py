"""How far a configuration is from a goal: the fewest guards on a way there that are false now."""

from collections import deque
from collections.abc import Callable
from functools import lru_cache

from playprobe.models.generation.regions import Move, View
from playprobe.models.terms import Values

Distance = Callable[[int, Values], int]
"""From a region, with some values."""

VALUES_KEPT = 1_000
"""A search meets the same values in region after region."""


def distance_to(goal: int, view: View) -> Distance:
    ends = [move for move in view.moves.values() if goal in move.edge.goals]
    entrances: list[list[Move]] = [[] for _ in view.exits]
    for region, exits in enumerate(view.exits):
        for move in exits:
            if (there := view.region[move.edge.target]) != region:
                entrances[there].append(move)

    @lru_cache(VALUES_KEPT)
    def by_region(values: Values) -> dict[int, int]:
        """A breadth-first search backwards, in which only a false guard has a length."""
        distances: dict[int, int] = {}
        queue: deque[tuple[int, int]] = deque()

        def back_over(moves: list[Move], distance: int) -> None:
            for move in moves:
                if (source := view.region[move.edge.source]) in distances:
                    continue
                if move.is_enabled(values):
                    queue.appendleft((source, distance))
                else:
                    queue.append((source, distance + 1))

        back_over(ends, 0)
        while queue:
            region, distance = queue.popleft()
            if region not in distances:
                distances[region] = distance
                back_over(entrances[region], distance)
        return distances

    return lambda region, values: by_region(values).get(region, len(view.exits) + 1)
