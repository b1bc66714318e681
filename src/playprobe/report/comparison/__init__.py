"""A comparison of agents as JSON and as a page."""

from collections.abc import Sequence
from importlib.metadata import version

import orjson

from playprobe.campaigns.comparing.comparison import Comparison, by_target
from playprobe.campaigns.comparing.sampling import Sample
from playprobe.report.comparison import plots, tables
from playprobe.report.html import styles, template
from playprobe.run.folder import Folder


def write_comparison(comparison: Comparison, samples: Sequence[Sample], folder: Folder) -> None:
    data = orjson.dumps(comparison.model_dump(mode="json"))
    (folder.path / "comparison.json").write_bytes(data)
    maps: dict[str, dict[str, list[Sample]]] = {}
    for run, sample in zip(comparison.runs, samples, strict=True):
        maps.setdefault(run.target, {}).setdefault(run.agent, []).append(sample)
    page = template("comparison.html").render(
        comparison=comparison,
        targets=by_target(comparison.runs),
        maps=maps,
        plots=plots,
        tables=tables,
        version=version("playprobe"),
        style=styles("base", "report", "comparison"),
    )
    folder.report.write_text(page, encoding="utf-8")
