"""The pictures of a comparison on one target, as data URLs."""

import base64
import math
from collections.abc import Iterator, Sequence
from io import BytesIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from playprobe.campaigns.comparing.comparison import COSTS, Run, measures_of
from playprobe.campaigns.comparing.sampling import Curve, Sample
from playprobe.core.text import printable
from playprobe.report.comparison.tables import name

_COLUMNS = 3
_WIDTH_INCHES = 11
_MOST_CELLS = 300


def boxes(agents: dict[str, list[Run]]) -> str:
    measures = [*measures_of(agents), *COSTS]
    figure, panels = _grid(len(measures), height=0.9 + 0.3 * len(agents), sharey=True)
    for measure, panel in zip(measures, panels, strict=True):
        for index, runs in enumerate(agents.values()):
            panel.boxplot(
                [run.value(measure) for run in runs],
                positions=[-index],
                orientation="horizontal",
                widths=0.6,
                patch_artist=True,
                boxprops={"facecolor": f"C{index}", "alpha": 0.5},
                medianprops={"color": f"C{index}", "linewidth": 2.5},
            )
        panel.set_title(name(measure), fontsize=10)
        panel.update_datalim([(0, 0)])
        panel.autoscale_view()
    panels[0].set_yticks(range(0, -len(agents), -1), [*map(_label, agents)])
    return _url(figure)


def curves(agents: dict[str, list[Run]]) -> str:
    """The median and the quartiles. A run that has ended keeps its count."""
    measures = measures_of(agents)
    figure, panels = _grid(len(measures), height=2.6)
    last = max(run.cost.steps for runs in agents.values() for run in runs)
    steps = np.geomspace(1, max(last, 2), 300)
    for measure, panel in zip(measures, panels, strict=True):
        for agent, runs in agents.items():
            counts = [_at(run.curves.get(measure, Curve()), steps) for run in runs]
            low, middle, high = np.percentile(counts, [25, 50, 75], axis=0)
            panel.plot(steps, middle, label=_label(agent))
            panel.fill_between(steps, low, high, alpha=0.2)
        panel.set(xscale="log", xlabel="Steps", ylim=(0, None))
        panel.set_title(name(measure), fontsize=10)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return _url(figure)


def heat_maps(agents: dict[str, list[Sample]]) -> str | None:
    """From above, with all floors together. None in a world where nobody walks."""
    visits = {a: np.array([v for each in own for v in each.visits]) for a, own in agents.items()}
    cells = np.concatenate([*visits.values()])[:, :2].astype(float)
    low, high = cells.min(axis=0) - 0.5, cells.max(axis=0) + 0.5
    if (high - low).max() <= 1:
        return None
    bins = np.minimum(high - low, _MOST_CELLS).astype(int)
    heats = [
        np.histogramdd(own[:, :2], bins, np.c_[low, high], weights=own[:, 2])[0] / len(runs)
        for own, runs in zip(visits.values(), agents.values(), strict=True)
    ]
    scale = LogNorm(min(heat[heat > 0].min() for heat in heats), max(map(np.max, heats)))
    figure, panels = _grid(len(agents), height=3.6)
    for (agent, samples), heat, panel in zip(agents.items(), heats, panels, strict=True):
        extent = low[0], high[0], low[1], high[1]
        image = panel.imshow(heat.T, "YlOrRd", scale, origin="lower", extent=extent)
        panel.add_collection(PolyCollection([*_outlines(samples[0])], color="0.3", alpha=0.5, lw=0))
        panel.autoscale()
        panel.set_title(_label(agent), fontsize=10)
    figure.colorbar(image, ax=panels, label="Steps in a run", shrink=0.8)
    return _url(figure)


def _outlines(sample: Sample) -> Iterator[list[tuple[float, float]]]:
    for (left, _, near), (right, _, far) in sample.walls:
        yield [(left, near), (right, near), (right, far), (left, far)]


def _at(curve: Curve, steps: np.ndarray) -> np.ndarray:
    times, counts = np.array([(0, 0), *curve.rises]).T
    return np.asarray(counts[np.searchsorted(times, steps, side="right") - 1])


def _grid(count: int, height: float, sharey: bool = False) -> tuple[Figure, Sequence[Axes]]:
    rows = math.ceil(count / _COLUMNS)
    figure = Figure((_WIDTH_INCHES, height * rows), layout="constrained")
    panels = list(figure.subplots(rows, min(count, _COLUMNS), sharey=sharey, squeeze=False).flat)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def _label(agent: str) -> str:
    """Matplotlib would take what stands between dollar signs for a formula."""
    return printable(agent)[:60].replace("$", r"\$")


def _url(figure: Figure) -> str:
    figure.savefig(picture := BytesIO(), format="png", dpi=130)
    return f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
