import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from playprobe.core.entity import Affordance
from playprobe.protocol.probe.messages import ACTIONS, Capability
from playprobe.protocol.probe.schema import as_text
from tests.worlds.tcp.probes import calling, served

ROOT = Path(__file__).parents[3]
MANUAL = (ROOT / "docs" / "protocol.md").read_text(encoding="utf-8")
PUBLISHED = (ROOT / "docs" / "protocol.schema.json").read_text()
SESSION = re.findall(r"^> (.*)\n< (.*(?:\n .*)*)", MANUAL, re.MULTILINE)


def fits(line, definition):
    schema = {"$defs": json.loads(PUBLISHED)["$defs"], "$ref": f"#/$defs/{definition}"}
    return Draft202012Validator(schema).is_valid(json.loads(line))


def test_the_published_schema_is_current_and_valid():
    remedy = "Run python -m playprobe.protocol.probe.schema > docs/protocol.schema.json"
    assert as_text() == PUBLISHED, remedy
    Draft202012Validator.check_schema(json.loads(PUBLISHED, parse_constant=pytest.fail))


def test_the_manual_names_every_action_affordance_and_capability():
    named = {"wait", *re.findall(r"`(\w+)`", MANUAL)}
    assert {*ACTIONS, *Affordance, *Capability} - named == set()


def test_the_session_in_the_manual_fits_the_schema():
    assert [fits(request, "Request") for request, _ in SESSION] == [True] * 5 + [False, True]
    assert all(fits(reply, "Reply") for _, reply in SESSION)
    assert not fits('{"agents": {"player": {"position": [0, "far", 0]}}}', "Reply")


def test_what_serve_says_fits_the_schema():
    requests = '{"type": "hello", "protocol": 1}', '{"type": "reset", "seed": 0}'
    with served(ROOT / "examples" / "levels" / "vault.csv") as target, calling(target) as ask:
        replies = [ask(each) for each in (*requests, '{"type": "blueprint"}')]
    assert all(map(fits, replies, ("Welcome", "Frame", "Plan")))
