"""A damaged file gives a result, or an InputError that names it. No reader may do anything else."""

import io
import json
import re
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.writer import CompressionType, Writer

from playprobe.api.converting import convert, describe
from playprobe.api.models import open_model
from playprobe.core.errors import InputError
from playprobe.findings.finding import Finding
from playprobe.formats.level import read_level
from playprobe.formats.recordings import open_recording
from playprobe.formats.recordings.survey import survey
from playprobe.formats.site import read_site
from playprobe.formats.trace import read_about, read_trace
from playprobe.formats.unity.contents import contents_of
from playprobe.formats.unity.handlers import handlers
from playprobe.formats.unity.hierarchy import read_scene
from playprobe.formats.unity.influence import Influence
from playprobe.models.generation import generate
from playprobe.models.generation.job import Budget
from playprobe.models.suite import read_suite
from playprobe.oracle import parse_rules
from playprobe.oracle.rules import load_rules
from playprobe.run.judging.recording import judge_recording
from tests.formats.recordings.test_bvh import ARM
from tests.formats.unity import writing

ROOT = Path(__file__).parents[2]
STORED = Path(__file__).parent / "samples" / "1"

RULES = """stale = "2s"
clock = "receive"
[signals]
gap = { value = "abs(x - 2) * norm(vector(x, 1))", debounce = "200ms", initial = 0 }
height = { column = "x", scale = 0.5 }
[steps.Open]
start = "start(x > 1)"
while = "height < 9 and mode == 'auto'"
[situations.Slow]
while = "speed(x, 100ms) < 5"
[[rules]]
name = "a"
situation = "Slow"
require = "gap > 1 -> eventually[0s, 3s](x < 2 until[1s, 2s] not Open)"
weight = 2
[[rules]]
name = "b"
require = "duration(Open.start, Slow.end) < 1.5s or (Open during Slow) or min(x, 2) ^ 2 % 3 != 1"
"""
TABLE = 'Run 7\ntime;x;mode\ns;m;\n0;0,5;auto\n1;1,5;"auto"\n2,5;3;manual\n9;1;auto\n'
MESSAGES = [
    ("/playprobe/start", {"topics": ["arm"]}),
    ("arm", {"header": {"stamp": {"sec": 1, "nanosec": 5}}, "x": [1.5, 2], "name": ["a", "b"]}),
    ("/playprobe/note", {"text": "Slow"}),
    ("arm", {"header": {"stamp": {"sec": 2, "nanosec": 0}}, "x": [3], "name": ["b"]}),
    ("/playprobe/end", {}),
]
PLAYED = [
    ("/world/reset", {"seed": 0}),
    ("/world/entity", {"id": "d", "kind": "door", "position": [1, 0, 2], "properties": {"x": 1}}),
    ("/world/agent", {"id": "ann", "position": [0, 0, 0], "properties": {}, "used": ["d"]}),
    ("/world/entity", {"id": "d", "gone": True}),
]
GRAPHWALKER = {
    "name": "Shop",
    "generator": "quick_random(edge_coverage(100) or length(9)) a_star(reached_vertex(v_B))",
    "startElementId": "e0",
    "actions": ["var n = 0; global.who = 'ann';"],
    "vertices": [
        {"id": "a", "sharedState": "S", "requirements": ["R1"], "properties": {"x": 1}},
        {"id": "b", "name": "v_B", "actions": ["if (n > 1) { n -= 1 } else n = n % 2 ? 1 : -1;"]},
    ],
    "edges": [
        {"id": "e0", "targetVertexId": "a"},
        {"id": "e1", "sourceVertexId": "a", "targetVertexId": "b", "actions": ["n++"], "weight": 1},
        {
            "id": "e2",
            "sourceVertexId": "b",
            "targetVertexId": "a",
            "guard": "!(Math.min(n,2) < 0)",
        },
    ],
    "predefinedPathEdgeIds": ["e0", "e1"],
}

_TOKEN = re.compile(rb'"[^"\n]*"|\[[^][]*\]|\{[^{}]*\}|[\w.]+|.', re.DOTALL)
_WORD = re.compile(rb"\w+|.", re.DOTALL)
_ODD_WORDS = """0 -1 1.5 1e308 -1e999 1e-320 nan inf null true "" [] {} [[]] [1] ["a"] {"a":1} {a=1}
"\\u0000" "\\n" "\\ud800" 1979-05-27 4611686018 -4611686018 ( ) [ ] { } , ; : . " ' ` | ^ # ² ٣ é"""
ODD = [*_ODD_WORDS.encode().split(), b"", b" ", b"\n", b"\0", b"\xff", b"9" * 30, b"9" * 5000]


def damaged(data, random):
    """Cut short, or with a few bytes, words, values or lines changed."""
    for _ in range(random.choice((1, 1, 2, 3))):
        cuts = random.choice((_TOKEN.findall, _WORD.findall, lambda text: text.splitlines(True)))
        parts = cuts(data) or [b""]
        at = random.choices(range(len(parts)), [1 + 4 * (len(part) > 1) for part in parts])[0]
        match random.randrange(12):
            case 0:
                del parts[at:]
            case 1:
                parts[at] = random.randbytes(len(parts[at]))
            case 2:
                parts[at] *= random.choice((2, 70))
            case 3 | 4:
                parts[at] = random.choice(parts)
            case 5:
                parts.insert(at, random.choice(ODD))
            case _:
                parts[at] = random.choice(ODD)
        data = b"".join(parts)
    return data


def lines(messages):
    rows = ({"t": time, "topic": topic, "msg": data} for time, (topic, data) in enumerate(messages))
    return "".join(json.dumps(row) + "\n" for row in rows)


def mcap(library):
    """Without compression and checksums, so that damage gets through to what is inside."""
    writer = Writer(file := io.BytesIO(), 150, CompressionType.NONE, enable_crcs=False)
    writer.start(library=library)
    writer.add_metadata("playprobe", {"format": "1"})
    channels = {topic: writer.register_channel(topic, "json", 0) for topic in dict(MESSAGES)}
    for time, (topic, data) in enumerate(MESSAGES):
        writer.add_message(channels[topic], time, json.dumps(data).encode(), time)
    writer.finish()
    return file.getvalue()


def scene(folder):
    prefab = writing.File(folder, "Lamp.prefab")
    lamp = prefab.add("Lamp", writing.box(), writing.trigger((100, "Light")))
    prefab.save()
    file = writing.File(folder)
    camera = file.add("Camera", ("Camera", {"m_Enabled": 1}), m_Layer=2)
    file.add("Ball", ("CapsuleCollider", {"m_Radius": 1, "m_Direction": 1}), writing.grabbable())
    canvas = file.add("UI", ("Canvas", {"m_RenderMode": 2}), rect={"m_SizeDelta": (2, 1)})
    file.add("Go", writing.button((camera, "Go")), parent=canvas, rect={"m_Pivot": (0, 1)})
    changes = [(lamp + 1, "m_LocalPosition.x", 2), (lamp + 3, "m_Delegates.Array.size", 2)]
    file.stub(file.instance("Lamp.prefab", changes, parent=camera), lamp + 1, "Transform")
    return file.save().read_bytes()


def use_scene(path):
    influence = Influence(read := read_scene(path))
    contents_of(read)
    for node in read.nodes:
        assert isinstance(influence.may_move(node) or influence.stops_rays(node), bool)
        assert all(isinstance(handler.fault(read), str) for handler in handlers(node))


def use_model(path):
    machine = open_model(path)
    assert list(describe(machine))
    try:
        generate(machine, "effect", budget=Budget(steps=100))
        generate(machine, algorithm="graphwalker", budget=Budget(steps=20))
    except InputError:
        pass  # It opened, and so the fault is the generator's.
    for form in ("json", "dot", "graphwalker"):
        convert([str(path)], form)


def use_rules(path):
    path.with_name("run.csv").write_text(TABLE)
    judge(load_rules(path), path.with_name("run.csv"))


def judge(rules, path):
    judge_recording(rules, open_recording(path), fail_fast=False).model_dump_json()


def use_recording(require, head=""):
    def use(path):
        survey(open_recording(path))
        judge(parse_rules(f'{head}\n[[rules]]\nname = "r"\nrequire = "{require}"', path.name), path)

    return use


def use_trace(path):
    read_about(path)
    return list(read_trace(path)), list(read_trace(path, ["/world/map"]))


use_table = use_recording("x > 1 -> once[0s, 1s] derivative(x) < 1")
use_messages = use_recording("x < 2", 'clock = "header"\nsignals.x = "arm:x[b]"')
use_played = use_recording("for all e in door: e.used -> distance(agent, e) < e.x")

READERS = {
    "level.csv": (ROOT / "examples/levels/vault.csv", read_level),
    "maze.site.toml": (ROOT / "examples/sites/maze.site.toml", read_site),
    "rules.toml": (RULES, use_rules),
    "vending.toml": (ROOT / "examples/models/vending.toml", use_model),
    "graphwalker.json": (json.dumps({"models": [GRAPHWALKER]}, indent=0), use_model),
    "model.json": (STORED / "model.json", use_model),
    "suite.json": (STORED / "suite.json", read_suite),
    "finding.json": (STORED / "findings/rule-53c96fd6.json", Finding.read),
    "table.csv": (TABLE, use_table),
    "table.txt": ("# time x\n2024-01-31T08:30:00.5 1\n2024-01-31T08:30:01+00:00 2.5\n", use_table),
    "rows.jsonl": ('{"t": 1, "x": 2, "p": {"q": [1]}}\n{"t": 1700000000.5, "x": 1}\n', use_table),
    "messages.jsonl": (lines(MESSAGES), use_messages),
    "played.jsonl": (lines(PLAYED), use_played),
    "arm.bvh": (ARM, use_recording("distance(Base, ElbowEnd) < 3")),
    "bag.mcap": (mcap("other"), use_messages),
    "killed.mcap": (mcap("playprobe")[:-20], use_messages),
    "trace.mcap": (mcap("playprobe"), use_trace),
    "Main.unity": (scene, use_scene),
}


def sound_file(name, folder):
    source, use = READERS[name]
    data = source(folder) if callable(source) else source
    data = data.read_bytes() if isinstance(data, Path) else data
    (path := folder / "Assets" / name).parent.mkdir(exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    use(path)
    return path, use


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("maze.site.toml", b"size = [", b"size = [" + b"9" * 5000),
        ("played.jsonl", b'"id": "d"', b'"id": {}'),
        ("played.jsonl", b'["d"]', b"1"),
        ("played.jsonl", b'"door"', b"1.5"),
        ("arm.bvh", b"CHANNELS 4", b"CHANNELS 1 Xposition CHANNELS 4"),
    ],
    ids=range(5),
)
def test_damage_that_is_too_rare_to_be_drawn(name, old, new, tmp_path):
    path, use = sound_file(name, tmp_path)
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(InputError, match=name):
        use(path)


@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_is_read_or_refused_by_name(name, tmp_path):
    path, use = sound_file(name, tmp_path)
    sound = path.read_bytes()

    @settings(max_examples=50)
    @given(st.integers(0, 2**32).map(lambda seed: damaged(sound, Random(seed))))
    def check(data):
        path.write_bytes(data)
        try:
            use(path)
        except InputError as error:
            assert name in str(error) or "Lamp.prefab" in str(error)

    check()
