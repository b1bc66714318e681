"""`playprobe schema`."""

import json

import click
from pydantic import BaseModel

from playprobe.agents.papers.learning.scriptless.model import StateModel
from playprobe.agents.papers.learning.table import StoredTable
from playprobe.agents.search.stored import StoredArchive
from playprobe.campaigns.comparing.comparison import Comparison
from playprobe.cli.settings import Settings
from playprobe.core.errors import Exit
from playprobe.findings.finding import Finding
from playprobe.formats.site import Site
from playprobe.models.efsm import Model
from playprobe.models.suite import Suite
from playprobe.oracle.language.schema import RuleFile
from playprobe.run.regression.storing import StoredCode
from playprobe.run.result import Result
from playprobe.session.step_log import Steps
from playprobe.worlds.webxr.ar.tracks import Recorded

FORMATS: dict[str, type[BaseModel]] = {
    "archive": StoredArchive,
    "baseline": StoredCode,
    "comparison": Comparison,
    "finding": Finding,
    "model": Model,
    "path": Recorded,
    "q-table": StoredTable,
    "result": Result,
    "rules": RuleFile,
    "settings": Settings,
    "site": Site,
    "states": StateModel,
    "steps": Steps,
    "suite": Suite,
}


@click.command()
@click.argument("name", type=click.Choice([*FORMATS], case_sensitive=False))
def command(name: str) -> Exit:
    """Print the JSON Schema of one of Playprobe's file formats."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    click.echo(json.dumps(dialect | FORMATS[name].model_json_schema(), indent=2))
    return Exit.PASSED
