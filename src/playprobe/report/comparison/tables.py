"""A comparison in words and numbers."""

from statistics import median

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from playprobe.campaigns.comparing.comparison import COSTS, Comparison, Run, by_target, measures_of
from playprobe.report import wording

SIGNIFICANT = 0.05


def name(measure: str) -> str:
    return wording.measure(measure)


def number(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def medians(agents: dict[str, list[Run]]) -> list[list[str]]:
    """A row for each measure, with a column for each agent."""
    rows = []
    for measure in (*measures_of(agents), *COSTS):
        curves = [run.curves.get(measure) for runs in agents.values() for run in runs]
        total = max((curve.total or 0 for curve in curves if curve), default=0)
        cells = [number(median(run.value(measure) for run in runs)) for runs in agents.values()]
        rows.append([name(measure) + (f", of {total:,}" if total else ""), *cells])
    return rows


def tally(comparison: Comparison) -> str:
    reused = f", {comparison.reused:,} of them made earlier" if comparison.reused else ""
    return f"{wording.count(len(comparison.runs), 'run')}{reused}."


def _safe(text: str) -> str:
    return wording.one_line(text, 400)


def summary(comparison: Comparison) -> RenderableType:
    parts: list[RenderableType] = []
    for target, agents in by_target(comparison.runs).items():
        table = Table("Median", box=None, pad_edge=False)
        for agent in agents:
            table.add_column(Text(_safe(agent)), justify="right", overflow="fold")
        for row in medians(agents):
            table.add_row(*map(Text, row))
        parts += [Text(_safe(target), "bold"), table, ""]
    parts += [Text(f"Doubt: {_safe(doubt)}", "yellow") for doubt in comparison.doubts]
    return Group(*parts, tally(comparison))
