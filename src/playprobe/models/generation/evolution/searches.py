"""The searches, with EvoMBT's settings.

Parents are chosen from a population that is sorted, the best first. The rankings are stable, so a
shuffle beforehand lets equals take each other's places, and the search drift.
"""

import math
from collections.abc import Callable
from itertools import chain

import numpy as np

from playprobe.models.generation.evolution import ranking
from playprobe.models.generation.evolution.fitness import Candidate, Fitness, scores
from playprobe.models.generation.evolution.operators import Operators
from playprobe.models.generation.job import Job

POPULATION = 50
CROSSOVER_RATE = 0.75
MUTATION_RATE = 0.25
"""Of NSGA-II and SPEA2. The others mutate every offspring."""
_NEWCOMERS = POPULATION // 10
_MOSA_TOURNAMENT = 10
_RANK_BIAS = 1.7

Population = list[Candidate]


class Evolution:
    def __init__(self, job: Job) -> None:
        self.job, self._random = job, job.random
        self._operators, self._fitness = Operators(job.machine, job.random), Fitness(job)

    def run(self, search: Callable[["Evolution"], None]) -> None:
        try:
            if self.job.machine.steps[self.job.machine.start] and self.job.open:
                search(self)
        finally:
            self.job.tests = self._fitness.suite()

    def draw(self, count: int) -> Population:
        return [self._fitness.evaluate(self._operators.draw()) for _ in range(count)]

    def tournament(self, population: Population, size: int) -> Candidate:
        return population[min(self._random.choices(range(len(population)), k=size))]

    def by_rank(self, population: Population) -> Candidate:
        """Whitley's linear ranking."""
        root = math.sqrt(_RANK_BIAS**2 - 4 * (_RANK_BIAS - 1) * self._random.random())
        return population[int(len(population) * (_RANK_BIAS - root) / 2 / (_RANK_BIAS - 1))]

    def mate(self, first: Candidate, second: Candidate, mutation_rate: float = 1) -> Population:
        crosses = self._random.random() < CROSSOVER_RATE
        crossed = self._operators.cross(first.path, second.path) if crosses else None
        self.job.budget.spent += 1
        offspring = []
        for parent, path in zip((first, second), crossed or (first.path, second.path), strict=True):
            if self._random.random() < mutation_rate:
                path = self._operators.mutate(path, None if crossed else parent.passed)
            offspring.append(parent if path == parent.path else self._fitness.evaluate(path))
        return offspring

    def breed(self, population: Population, tournament: int, mutation_rate: float) -> Population:
        """Without the offspring that came out the same as their parent."""

        def parent() -> Candidate:
            return self.tournament(population, tournament)

        pairs = (self.mate(parent(), parent(), mutation_rate) for _ in range(POPULATION // 2))
        return [each for each in chain.from_iterable(pairs) if each not in population]


def random_search(evolution: Evolution) -> None:
    while not evolution.job.is_over:
        evolution.draw(1)


def mosa(evolution: Evolution) -> None:
    """Panichella, Kifetew and Tonella, 2015: the objectives are the goals not yet covered."""
    union = evolution.draw(POPULATION)
    while not evolution.job.is_over:
        evolution.job.random.shuffle(union)
        objectives = scores(union)[:, sorted(evolution.job.open)]
        fronts = ranking.preference_fronts(objectives, [len(each.path) for each in union])
        best = ranking.best_first(objectives, fronts, POPULATION, ranking.rarity)
        population = [union[i] for i in best]
        offspring = evolution.breed(population, _MOSA_TOURNAMENT, mutation_rate=1)
        union = population + offspring + evolution.draw(_NEWCOMERS)


def nsga2(evolution: Evolution) -> None:
    """Deb and others, 2002."""
    union = evolution.draw(POPULATION)
    while not evolution.job.is_over:
        evolution.job.random.shuffle(union)
        fronts = ranking.pareto_fronts(objectives := scores(union), np.arange(len(union)))
        best = ranking.best_first(objectives, fronts, POPULATION, ranking.crowding)
        population = [union[i] for i in best]
        union = population + evolution.breed(population, 2, MUTATION_RATE)


def spea2(evolution: Evolution) -> None:
    """Zitzler, Laumanns and Thiele, 2001."""
    union = evolution.draw(POPULATION)
    while not evolution.job.is_over:
        evolution.job.random.shuffle(union)
        archive = [union[i] for i in ranking.strength_order(scores(union), POPULATION)]
        union = archive + evolution.breed(archive, 2, MUTATION_RATE)


def monotonic(evolution: Evolution) -> None:
    """A generation is the elite, and of each mating the offspring, unless the parents beat them."""
    population = evolution.draw(POPULATION)
    while not evolution.job.is_over:
        population.sort(key=_cost)
        generation = population[:1]
        while len(generation) < POPULATION:
            parents = [evolution.by_rank(population), evolution.by_rank(population)]
            generation += min(evolution.mate(parents[0], parents[1]), parents, key=_least_cost)
        population = generation[:POPULATION]


def steady_state(evolution: Evolution) -> None:
    """Offspring take their parents' places at once, unless the parents beat them."""
    population = evolution.draw(POPULATION)
    while not evolution.job.is_over:
        population.sort(key=_cost)
        parents = [evolution.by_rank(population), evolution.by_rank(population)]
        offspring = evolution.mate(parents[0], parents[1])
        if _least_cost(offspring) <= _least_cost(parents):
            others = [each for each in population if each not in parents]
            population = others + sorted(offspring, key=_cost)[: POPULATION - len(others)]


def _cost(candidate: Candidate) -> tuple[float, int]:
    return candidate.total, len(candidate.path)


def _least_cost(candidates: Population) -> tuple[float, int]:
    return min(map(_cost, candidates))


SEARCHES = {
    "random": random_search,
    "mosa": mosa,
    "nsga2": nsga2,
    "spea2": spea2,
    "monotonic": monotonic,
    "steady-state": steady_state,
}
