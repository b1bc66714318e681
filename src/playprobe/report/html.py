"""The report: one HTML file that needs no other."""

import base64
import hashlib
import re
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from playprobe.core.geometry import Point
from playprobe.core.text import printable
from playprobe.models.efsm import Model
from playprobe.report import diagram, graph, routes, wording
from playprobe.report.atlas import read_atlas
from playprobe.report.bugs import Bug
from playprobe.report.states import read_tour
from playprobe.report.thinning import simplified
from playprobe.report.timeline import timeline_data
from playprobe.run.folder import Folder
from playprobe.run.result import Result
from playprobe.skills.plan import StepOff, describe

MOST_SCREENSHOT_BYTES = 3_000_000
_ROUTE_POINTS = 150
_STYLES = (
    *("base", "report", "findings", "rules", "timeline"),
    *("map", "model", "coverage", "links", "routes"),
)
_SCRIPTS = ("common", "scene", "painter", "map", "plots", "timeline", "layout", "diagram", "main")
"""Each after those that it imports, since they become one module."""
_IMPORT = re.compile(r"^import [^;]+;\n", re.MULTILINE)


def html_report(result: Result, bugs: list[Bug], folder: Folder, model: Model | None = None) -> str:
    atlas = read_atlas(folder.trace) if result.agent is not None else None
    timeline = result.timeline and timeline_data(result.timeline, result.rules or [])
    links = graph.all_links(result.links or [], result.likely_links or [])
    tour = read_tour(folder)
    drawn = tour.drawn(result) if tour else model and diagram.diagram(model, result)
    data = {
        "diagram": drawn,
        "atlas": atlas,
        "findings": [_on_the_map(bug) for bug in bugs] if atlas else [],
        "timeline": timeline,
        "progress": result.progress,
        "seconds": result.cost and (result.cost.world_seconds or result.cost.wall_seconds),
    }
    script = _IMPORT.sub("", _joined(_SCRIPTS, "js"))
    return template("report.html").render(
        result=result,
        bugs=bugs,
        pictures=_pictures(bugs),
        atlas=atlas,
        timeline=timeline,
        diagram=drawn,
        tour=tour,
        paths=diagram,
        names=diagram.names_of(model),
        links=links,
        groups=graph.groups(links),
        routing=routes,
        describe=describe,
        say=wording,
        plan=[describe(call) for call in result.plan or []],
        version=version("playprobe"),
        style=styles(*_STYLES),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # With no "<" in it, nothing can end the script element that holds it.
        data=Markup(orjson.dumps(data).decode().replace("<", "\\u003c")),
    )


@cache
def template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader(__package__, "page"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda each: printable(each) if type(each) is str else each,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(name)


def styles(*names: str) -> Markup:
    return Markup(_joined(names, "css"))


def _joined(names: tuple[str, ...], suffix: str) -> str:
    page = files(__package__) / "page"
    return "\n".join((page / f"{name}.{suffix}").read_text(encoding="utf-8") for name in names)


def _on_the_map(bug: Bug) -> dict[str, Any]:
    finding = bug.finding
    last = finding.calls[-1] if finding.calls else None
    return {
        "number": bug.number,
        "id": finding.id,
        "severity": finding.severity,
        "message": wording.one_line(finding.message, 200),
        "entities": [*map(printable, finding.entities)],
        "uses": [printable(getattr(call, "entity", "")) for call in finding.calls[-_ROUTE_POINTS:]],
        "edge": last.towards if isinstance(last, StepOff) else None,
        "time": round(finding.found_at * 1000),
        "route": _corners(finding.route),
        "matesRoutes": [*map(_corners, finding.mates_routes)],
    }


def _corners(route: list[Point]) -> Any:
    # Timed by distance, so that only corners count.
    points = np.array(route, dtype=float).reshape(-1, 3)
    walked = np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1).cumsum()
    track = np.column_stack([walked * 1000, points, np.zeros(len(points))])
    return simplified(track, _ROUTE_POINTS)[:, 1:4].tolist()


def _pictures(bugs: list[Bug]) -> dict[str, str]:
    """Data URLs by file name. Each finding gets its last screenshot before any gets two."""
    wanted = [
        (rank, bug.file.with_name(Path(shot.file).name))
        for bug in bugs
        for rank, shot in enumerate(reversed(bug.finding.screenshots))
    ]
    pictures, room = {}, MOST_SCREENSHOT_BYTES
    for _, file in sorted(wanted, key=lambda each: each[0]):
        if file.is_file() and (size := file.stat().st_size) <= room:
            room -= size
            encoded = base64.b64encode(file.read_bytes()).decode()
            pictures[file.name] = f"data:image/jpeg;base64,{encoded}"
    return pictures
