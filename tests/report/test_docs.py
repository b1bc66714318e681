import re
from pathlib import Path

from playprobe.core.event import Topic
from playprobe.core.incident import Kind
from playprobe.findings.finding import Finding
from playprobe.protocol.marks import MARKS
from playprobe.run.result import Result

MANUAL = Path(__file__).parents[2] / "docs" / "reports.md"


def test_the_manual_names_every_stored_key_kind_skill_and_topic():
    roots = [model.model_json_schema() for model in (Result, Finding)]
    schemas = [each for root in roots for each in (root, *root["$defs"].values())]
    fields = [each for schema in schemas for each in schema.get("properties", {}).items()]
    keys = {key for key, _ in fields}
    skills = {field["const"] for key, field in fields if key == "skill"}

    named = set(re.findall(r"`([^`]+)`", MANUAL.read_text(encoding="utf-8")))

    assert {*keys, *skills, *Kind, *Topic, *MARKS} - named == set()
