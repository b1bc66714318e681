"""How paths are drawn, crossed and mutated. None of it looks at a guard."""

from collections import Counter, defaultdict
from functools import cache
from random import Random

from playprobe.models.generation.job import Test
from playprobe.models.machine import Machine, Step

LONGEST_WALK = 100
_DETOURS = range(2, 6)


class Operators:
    def __init__(self, machine: Machine, random: Random) -> None:
        self._start, self._steps, self._random = machine.start, machine.steps, random
        self._loops = {n: [s for s in steps if s.target == n] for n, steps in self._steps.items()}
        self._sources: dict[str, list[str]] = defaultdict(list)
        for steps in self._steps.values():
            for step in steps:
                self._sources[step.target].append(step.source)
        self._ways = cache(self._count_ways)

    def draw(self) -> Test:
        return self._walk(self._start, self._random.randint(1, LONGEST_WALK))

    def cross(self, first: Test, second: Test) -> tuple[Test, Test] | None:
        """Swaps the tails where each first takes a transition that they share."""
        if not (shared := list(filter(set(second).__contains__, dict.fromkeys(first)))):
            return None
        step = self._random.choice(shared)
        here, there = first.index(step), second.index(step)
        return first[:here] + second[there:], second[:there] + first[here:]

    def mutate(self, path: Test, passed: int | None) -> Test:
        """`passed` is how many of its steps were feasible, if it was ever executed."""
        if passed == len(path):
            end = path[-1].target if path else self._start
            return path + self._walk(end, self._random.randint(1, 2))
        if passed:
            return path[:passed]
        return self._random.choice((self._with_loop, self._without_loop, self._with_detour))(path)

    def _walk(self, node: str, length: int) -> Test:
        path, steps, random = [], self._steps, self._random.random
        for _ in range(length):
            if not (leaving := steps[node]):
                break
            path.append(step := leaving[int(random() * len(leaving))])
            node = step.target
        return path

    def _with_loop(self, path: Test) -> Test:
        nodes = [self._start, *(step.target for step in path)]
        if not (places := [i for i, node in enumerate(nodes) if self._loops[node]]):
            return path
        place = self._random.choice(places)
        return [*path[:place], self._random.choice(self._loops[nodes[place]]), *path[place:]]

    def _without_loop(self, path: Test) -> Test:
        if not (places := [i for i, step in enumerate(path) if step.source == step.target]):
            return path
        place = self._random.choice(places)
        return path[:place] + path[place + 1 :]

    def _with_detour(self, path: Test) -> Test:
        """All detours around the step are equally likely."""
        place = self._random.randrange(len(path))
        node, target = path[place].source, path[place].target
        if not any(weights := [self._ways(target, length)[node] for length in _DETOURS]):
            return path
        detour: list[Step] = []
        for left in reversed(range(*self._random.choices(_DETOURS, weights))):
            leaving, ways = self._steps[node], self._ways(target, left)
            detour += self._random.choices(leaving, [ways[step.target] for step in leaving])
            node = detour[-1].target
        return path[:place] + detour + path[place + 1 :]

    def _count_ways(self, target: str, length: int) -> Counter[str]:
        """By node: how many walks of this length lead from there to the target."""
        if length == 0:
            return Counter([target])
        ways: Counter[str] = Counter()
        for node, count in self._ways(target, length - 1).items():
            for source in self._sources[node]:
                ways[source] += count
        return ways
