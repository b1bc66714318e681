"""The content of `comparison.json`, and its statistics."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import median
from typing import Literal

from pydantic import BaseModel, computed_field

from playprobe.campaigns.comparing.sampling import Scores
from playprobe.core.errors import Exit

COSTS = ("steps", "world_seconds", "wall_seconds")
_MAGNITUDES = ((0.56, "negligible"), (0.64, "small"), (0.71, "medium"))


class Run(Scores):
    target: str
    agent: str
    seed: int

    def value(self, measure: str) -> float:
        if measure in COSTS:
            return float(getattr(self.cost, measure))
        return self.curves[measure].final if measure in self.curves else 0


class Contrast(BaseModel):
    target: str
    measure: str
    agents: tuple[str, str]
    medians: tuple[float, float]
    p: float
    """Of Wilcoxon's rank-sum test, two-sided."""
    a12: float
    """Vargha and Delaney's: the chance that a run of the first scores higher, with ties as half."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def magnitude(self) -> str:
        size = round(max(self.a12, 1 - self.a12), 9)
        return next((name for limit, name in _MAGNITUDES if size < limit), "large")


class Comparison(BaseModel):
    format: Literal[1] = 1
    runs: list[Run]
    contrasts: list[Contrast]
    reused: int
    """How many of the runs an earlier call had made."""
    doubts: list[str]

    @property
    def exit(self) -> Exit:
        return Exit.NO_ANSWER if self.doubts else Exit.PASSED


def by_target(runs: Sequence[Run]) -> dict[str, dict[str, list[Run]]]:
    """And then by agent."""
    grouped: dict[str, dict[str, list[Run]]] = {}
    for run in runs:
        grouped.setdefault(run.target, {}).setdefault(run.agent, []).append(run)
    return grouped


def measures_of(agents: dict[str, list[Run]]) -> list[str]:
    """Those that any run scored on."""
    curves = (each for runs in agents.values() for run in runs for each in run.curves.items())
    return list(dict.fromkeys(name for name, curve in curves if curve.rises))


def contrasts(runs: Sequence[Run]) -> Iterator[Contrast]:
    for target, agents in by_target(runs).items():
        for measure in (*measures_of(agents), *COSTS):
            values = {name: [run.value(measure) for run in own] for name, own in agents.items()}
            for a, b in combinations(agents, 2):
                p, a12 = rank_sum(values[a], values[b])
                medians = median(values[a]), median(values[b])
                yield Contrast(
                    target=target, measure=measure, agents=(a, b), medians=medians, p=p, a12=a12
                )


def rank_sum(first: Sequence[float], second: Sequence[float]) -> tuple[float, float]:
    """The p-value and the effect size."""
    if len({*first, *second}) == 1:
        return 1.0, 0.5
    from scipy.stats import mannwhitneyu

    wins, p = mannwhitneyu(first, second)
    return float(p), float(wins) / (len(first) * len(second))
