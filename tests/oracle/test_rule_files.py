"""Reading rule files, good and bad."""

import pickle
import re
from pathlib import Path

import pytest

from playprobe.core.errors import InputError
from playprobe.oracle import field_paths, judge, judge_columns, load_rules, parse_rules
from playprobe.oracle.language import schema, series
from playprobe.oracle.language.functions import ARITHMETIC
from playprobe.oracle.language.values import OVER_TIME
from tests.oracle.helpers import rows, rules_for

MANUAL = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
FILE = '''\
[signals]
speed = "/odom:twist.twist.linear.x"
door = "/fridge/joint_states:position[up]"

[situations.Moving]
while = "speed > 0.1"

[steps.OpenFridge]
while = "door > 3.0"

[[rules]]
name = "First"
require = "speed < 2"

[[rules]]
name = "Stops soon after the door opens"
situation = "Moving"
require = """
    OpenFridge
    -> eventually[0s, 3s](speed < 0.1)
"""
'''
AVAILABLE = {
    "/odom": field_paths({"twist": {"twist": {"linear": {"x": 0, "y": 0}}}}),
    "/fridge/joint_states": field_paths({"name": ["up", "down"], "position": [0, 0]}),
}


def test_a_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "rules.toml"
    path.write_bytes(FILE.replace("\n", "\r\n").encode("utf-8-sig"))
    rules = load_rules(path)
    rules.check_signals(AVAILABLE)
    assert (rules.text, rules.topics) == (FILE, set(AVAILABLE))


def test_rules_can_go_to_another_process():
    rules = pickle.loads(pickle.dumps(rules_for("abs(x) < 1")))
    assert judge(rules, rows(x=[2])).rules[0].verdict == "failed"


def test_only_the_signals_in_use_are_read():
    head = 'clock = "/clock"\n[signals]\nx = { frame = "a", relative_to = "b" }\ny = "/y:data"'
    assert rules_for("x.z < 1", head).topics == {"/clock", "/tf", "/tf_static"}


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("(speed < 0.1)", "(sped < 0.1)", 20, "Did you mean 'speed'?"),
        ("    OpenFridge\n", "    openfridge\n", 19, "Did you mean 'OpenFridge'?"),
        ("linear.x", "liner.x", 2, "Did you mean 'twist.twist.linear.x'?"),
        ("/odom:", "odom:", 2, "Did you mean '/odom'?"),
        ("[up]", "[upp]", 3, "Did you mean 'position[up]'?"),
        ("[up]", "[up", 3, "is not a path"),
        ('situation = "Moving"', 'situation = "moving"', 17, "Did you mean 'Moving'?"),
        ('situation = "Moving"', 'step = "Moving"', 17, "no step 'Moving'"),
        ('require = "speed < 2"', 'requires = "speed < 2"', 13, "Did you mean 'require'?"),
        ('require = "speed < 2"', "", 11, "no 'require'"),
        ('require = "speed < 2"', 'require = "speed < 2"\nweight = -1', 14, "weight"),
        ('require = "speed < 2"', 'require = "speed < 2"\nclock = "header"', 14, "at the top"),
        ('require = "speed < 2"', "require = speed < 2", 13, "not TOML"),
        ('require = "speed < 2"', 'require =\xa0"speed < 2"', 13, "(no-break space)"),
        ('require = "speed < 2', "a." * 200 + 'b = "', 13, "limit of 100 parts"),
        ("speed < 2", "iff(speed) < 2", 13, "takes at least 2"),
        ("speed < 2", "abz(speed) < 2", 13, "Did you mean 'abs'?"),
        ("speed < 2", "distance(speed) < 2", 13, "takes at least 2"),
        ("speed < 2", "speed < '2'", 13, "Text has no order"),
        ("speed < 2", "speed - 2", 13, "not a condition"),
        ("speed < 2", "'speed < 2'", 13, "not a condition"),
        ("twist.linear.x", "twist", 2, "has no field 'twist.twist'"),
        ("speed < 2", "speed < 1 / 0", 13, "has no value"),
        ("speed < 2", "Moving > 2", 13, "condition over time"),
        ("speed < 2", "duration(Moving) < 2", 13, "with its unit"),
        ("speed < 2", "duration(Moving, OpenFridge) < 2s", 13, "Add .start or .end"),
        ("speed < 2", "exists d in door: once d.open", 13, "Move it outside"),
        ("speed < 2", "count(speed > 2) < 1", 13, "is about messages"),
        ("speed < 2", "rate(speed, 2) < 1", 13, "a length of time"),
        ("speed < 2", "for all v in speed: rising(v)", 13, "has no past"),
        ("[signals]", '[[use]]\npack = "helth"\n[signals]', 2, "Did you mean 'health'?"),
        ("[signals]", '[[use]]\npack = "health"\nherz = 5\n[signals]', 3, "mean 'hertz'?"),
        ("[signals]", '\n[[use]]\npack = "health"\n[signals]', 2, "no signal 'signal'"),
        ("[signals]", '[[use]]\nsignal = "speed"\n[signals]', 1, "no 'pack'"),
        ("[signals]", '[parameters]\nsoon = "3 sec"\n[signals]', 2, "soon: 'sec'"),
        ("[0s, 3s]", "[0, 3]", 20, "units"),
        ('"First"', '"Stops soon after the door opens"', 16, "Another rule"),
        ('"door > 3.0"', '"door > 3.0 and once OpenFridge"', 9, "OpenFridge -> OpenFridge"),
        ('while = "door > 3.0"', "", 8, "no constraint"),
        ("steps.OpenFridge", "steps.Moving", 8, "Rename one"),
        ("[signals]", "[signal]", 1, "Did you mean 'signals'?"),
        ("[signals]", "format = 2\n[signals]", 1, "Upgrade"),
        ("[signals]", 'clock = "headers"\n[signals]', 1, "Did you mean 'header'?"),
        ("[signals]", "stale = 2\n[signals]", 1, "units"),
        ("[signals]", '[signals]\na = { value = "b" }\nb = { value = "a" }', 2, "a -> b -> a"),
        ("[signals]", '[signals]\na = { from = "b", value = "1" }', 2, "exactly one"),
        ("[signals]", '[signals]\na = { frame = "b" }', 2, "relative_to"),
        ("[signals]", '[signals]\na = { from = "b", scael = 2 }', 2, "Did you mean 'scale'?"),
        ("[signals]", "[signals]\na = [3]", 2, "topic:field"),
        ('"/odom:twist.twist.linear.x"', '"door * 2"', 2, "value ="),
        (FILE, "", 1, "There is no rule"),
        (FILE, '[rules]\nname = "a"', 1, "double brackets"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_errors_give_the_file_the_line_and_what_to_do(old, new, line, words):
    assert old in FILE
    with pytest.raises(InputError, match=rf"^rules.toml, line {line}\b.*{re.escape(words)}"):
        parse_rules(FILE.replace(old, new), "rules.toml").check_signals(AVAILABLE)


def test_a_misspelt_column_gets_a_suggestion():
    rules_for("norm(Hand) < tz").check_signals({"": ["tz", "Hand.x", "Hand.y"]})
    with pytest.raises(InputError, match=r"line 4: .* Did you mean 'Hand.x'"):
        rules_for("hand.x < 1").check_signals({"": ["tz", "Hand.x"]})


@pytest.mark.parametrize("order", [1, -1])
def test_a_long_chain_of_definitions_is_refused(order):
    chain = [f's{i} = {{ value = "s{i + 1} + s{i + 1}" }}' for i in range(300)]
    with pytest.raises(InputError, match="limit"):
        rules_for("s0 > 0", "\n".join(["[signals]", *chain[::order]]))


@pytest.mark.parametrize(
    "template", ["({} <-> x)", "start({})", "curvature({})", "(x until[1s, 2s] {})", "(0 < {} < 1)"]
)
def test_forms_that_repeat_their_operand_stay_cheap_when_nested(template):
    require = "x"
    for _ in range(24):
        require = template.format(require)
    try:
        (result,) = judge(rules_for(require), rows(x=[1, 1])).rules
    except InputError as error:
        assert "middle of a comparison" in str(error)
    else:
        assert result.require == require


def test_columns_with_times_in_seconds_are_refused():
    with pytest.raises(InputError, match="nanoseconds"):
        judge_columns(rules_for("x < 1"), [0.0, 0.5], {"x": [0, 0]})


def test_the_manual_names_every_key_and_function():
    tables = (
        schema.RuleFile,
        schema.SignalTable,
        schema.PhaseTable,
        schema.RuleTable,
        schema.UseTable,
    )
    keys = {field.alias or name for table in tables for name, field in table.model_fields.items()}
    functions = {
        name for name in (*ARITHMETIC, *OVER_TIME, *series.FUNCTIONS) if name.isidentifier()
    } - {"negative"}
    named = re.findall(r"\w+", " ".join(re.findall(r"`+([^`]+)`+", MANUAL)))
    assert (keys | functions) - set(named) == set()


def test_the_rule_files_in_the_manual_load():
    files = [text for text in re.findall(r"```toml\n(.*?)```", MANUAL, re.S) if "[[rules]]" in text]
    assert len(files) >= 3
    assert all(parse_rules(text).rules for text in files)
