import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playprobe.core.errors import InputError
from playprobe.formats.unity import prefabs
from playprobe.formats.unity.contents import contents_of
from playprobe.formats.unity.documents import read_documents
from playprobe.formats.unity.handlers import handlers
from playprobe.formats.unity.hierarchy import read_scene
from tests.formats.unity.writing import (
    File,
    about,
    box,
    button,
    grabbable,
    save_asset,
    script,
    to,
    trigger,
)

MAZE = "maze/Assets/Maze/Scenes/Maze.unity"
CALLS = "m_Delegates.Array.data[0].callback.m_PersistentCalls.m_Calls.Array"


def nodes_of(file):
    return {node.id: node for node in read_scene(file.save()).nodes}


def wiring(file):
    scene = read_scene(file.save())
    return {(n.id, h.method): h.fault(scene) for n in scene.nodes for h in handlers(n)}


@pytest.mark.parametrize(
    ("path", "counts"),
    [
        ("random-blocks/Assets/Scenes/RandomBlocks.unity", (27, 10, 12, 4)),
        (MAZE, (210, 36, 113, 56)),
        ("cave/Assets/Cave/Scenes/Main.unity", (54, 7, 12, 11)),
    ],
)
def test_real_scenes_have_their_objects_triggers_colliders_and_instances(shared, path, counts):
    documents = read_documents(shared / "unity" / path).values()
    types = Counter(document.type for document in documents)
    triggers = sum("m_Delegates" in document for document in documents)
    colliders = sum(count for kind, count in types.items() if kind.endswith("Collider"))
    instances = types["Prefab"] + types["PrefabInstance"]
    assert (types["GameObject"], triggers, colliders, instances) == counts


def test_overrides_give_what_unity_itself_stored(shared, monkeypatch):
    """The maze holds each instance in full. With those copies stripped, the result is the same."""

    def summary():
        scene = read_scene(shared / "unity" / MAZE)
        return sorted(
            (
                node.name,
                (node.matrix.round(2) + 0).tolist(),
                node.active,
                sorted(part.type for part in node.components),
                [(h.event, h.method, scene.owners[h.target.id].name) for h in handlers(node)],
            )
            for node in scene.nodes
        )

    def stripping(path):
        documents = read_documents(path)
        for name, document in documents.items():
            source = document.reference("m_PrefabParentObject").guid
            if project.find(source) and document.reference("m_PrefabInternal").id:
                documents[name] = replace(document, stripped=True)
                stripped.append(name)
        return documents

    stored, stripped, project = summary(), [], prefabs.Project(shared / "unity" / MAZE)
    monkeypatch.setattr(prefabs, "read_documents", stripping)
    assert summary() == stored
    assert len(stripped) == 600


def turned_by(quaternion, vector):
    axis, w = np.array(quaternion[:3]), quaternion[3]
    return vector + 2 * np.cross(axis, np.cross(axis, vector) + w * vector)


TRIPLES = st.tuples(*[st.integers(-3, 3)] * 3)
TURNS = st.builds(about, st.sampled_from("xyz"), st.integers(-180, 180))


@settings(max_examples=30)
@given(st.lists(st.tuples(TRIPLES, TURNS, TRIPLES), min_size=1, max_size=4))
def test_a_position_is_carried_up_through_each_parent(tmp_path_factory, chain):
    file, parent, expected = File(tmp_path_factory.mktemp("chain")), 0, np.zeros(3)
    for at, turn, size in chain:
        parent = file.add("Link", at=at, turn=turn, size=size, parent=parent)
    for at, turn, size in reversed(chain):
        expected = turned_by(turn, expected * size) + at
    assert read_scene(file.save()).nodes[-1].position == pytest.approx(expected, abs=1e-9)


@pytest.fixture
def lamp(tmp_path):
    """A prefab whose ids are: Lamp 100, its script 102; Switch 200, collider 202, trigger 203."""
    prefab = File(tmp_path, "Lamp.prefab")
    root = prefab.add("Lamp", script())
    prefab.add("Switch", box(), trigger((root + 2, "Toggle")), at=(0, 1, 0), parent=root)
    prefab.save()
    return "Lamp.prefab"


def test_each_instance_has_its_own_overrides(tmp_path, lamp):
    file = File(tmp_path)
    table = file.add("Table", at=(10, 0, 0))
    file.instance(lamp, [(100, "m_Name", "Left"), (101, "m_LocalPosition.z", 2)], parent=table)
    file.instance(lamp, [(100, "m_IsActive", 0), (999, "m_Gone.x", 1)])
    nodes = nodes_of(file)
    assert nodes["Left/Switch"].position.tolist() == [10, 1, 2]
    assert nodes["Lamp/Switch"].position.tolist() == [0, 1, 0]
    assert (nodes["Left/Switch"].active, nodes["Lamp/Switch"].active) == (True, False)


def test_a_scene_overrides_a_variant_of_a_nested_prefab(tmp_path, lamp):
    desk = File(tmp_path, "Desk.prefab")
    inner = desk.instance(lamp, [(201, "m_LocalPosition.x", 1)], parent=desk.add("Desk"))
    desk.save()
    variant = File(tmp_path, "Tall.prefab")
    base = variant.instance("Desk.prefab", [(inner ^ 201, "m_LocalPosition.y", 2)])
    variant.save()
    file = File(tmp_path)
    file.instance("Tall.prefab", [(base ^ inner ^ 201, "m_LocalPosition.z", 3)])
    switch = nodes_of(file)["Switch"]
    assert switch.position.tolist() == [1, 2, 3]
    assert [node.name for node in switch.lineage()] == ["Switch", "Lamp", "Desk"]
    assert wiring(file) == {("Switch", "Toggle"): ""}


def test_objects_are_added_to_and_removed_from_an_instance(tmp_path, lamp):
    file = File(tmp_path)
    instance = file.instance(lamp, m_RemovedGameObjects=[200])
    file.add("Shade", parent=file.stub(instance, 101, "Transform") - 1)
    assert [child.name for child in nodes_of(file)["Lamp"].children] == ["Shade"]


def test_overrides_rewire_calls(tmp_path, lamp):
    file = File(tmp_path)
    bell = file.add("Bell", script())
    added = [
        (203, f"{CALLS}.data[1].m_Target", to(bell + 2)),
        (203, f"{CALLS}.data[1].m_MethodName", "Ring"),
        (203, f"{CALLS}.data[1].m_CallState", 2),
        (203, f"{CALLS}.data[2].m_MethodName", "Stale"),
        (203, f"{CALLS}.size", 2),
    ]
    file.instance(lamp, [(200, "m_Name", "A"), *added], m_RemovedComponents=[102])
    file.instance(lamp, [(200, "m_Name", "B"), (203, f"{CALLS}.data[0].m_Target", to(0))])
    assert wiring(file) == {
        ("A", "Toggle"): "its target has been deleted",
        ("A", "Ring"): "",
        ("B", "Toggle"): "no target is set",
    }


def test_dead_calls_are_found_in_every_kind_of_event(tmp_path):
    file = File(tmp_path)
    lost = file.add("Lost", ("MonoBehaviour", {"m_Script": to(0)}))
    file.add("Ui", button((0, "Play"), (0, "")), m_IsActive=0)
    file.add("Cup", grabbable((lost + 2, "Fill"), (lost, "SetActive")))
    assert wiring(file) == {
        ("Ui", "Play"): "no target is set",
        ("Cup", "Fill"): "its target has lost its script",
        ("Cup", "SetActive"): "",
    }


def test_a_target_in_what_could_not_be_read_is_trusted(tmp_path):
    variant = File(tmp_path, "Robot.prefab")
    model = variant.instance("Robot.fbx", [(400000, "m_LocalPosition.x", 1)])
    variant.save()
    file = File(tmp_path)
    direct = file.stub(file.instance("Absent.prefab"), 11400000, "MonoBehaviour")
    nested = file.stub(file.instance("Robot.prefab"), model ^ 9500000, "Animator")
    file.add("Knob", trigger((direct, "Run"), (nested, "Play")))
    assert wiring(file) == {("Knob", "Run"): "", ("Knob", "Play"): ""}


def test_a_button_lies_where_its_anchors_put_it(tmp_path):
    file = File(tmp_path)
    frame = {"m_AnchoredPosition": (5, 2), "m_SizeDelta": (400, 200)}
    canvas = file.add(
        "Canvas", ("Canvas", {"m_RenderMode": 2}), at=(0, 0, 3), size=(0.01,) * 3, rect=frame
    )
    top_edge = {"m_AnchorMin": (0, 1), "m_AnchorMax": (1, 1), "m_Pivot": (0, 1)}
    file.add("Play", button(), parent=canvas, rect=top_edge | {"m_SizeDelta": (-100, 50)})
    (play,) = contents_of(read_scene(file.save())).interactables
    assert play.shapes[0].outer.centre == pytest.approx((4.5, 2.75, 3))
    assert play.shapes[0].outer.size == pytest.approx((3, 0.5, 0), abs=0.01)


def test_round_colliders_scale_as_in_unity(tmp_path):
    file = File(tmp_path)
    file.add("Ball", ("SphereCollider", {"m_Radius": 1}), size=(1, -3, 2))
    capsule = "CapsuleCollider", {"m_Radius": 0.5, "m_Height": 4, "m_Direction": 0}
    file.add("Pill", capsule, size=(2, 1, 3), turn=about("y", 90))
    ball, pill = contents_of(read_scene(file.save())).solids
    assert ball.outer.size == (6, 6, 6)
    assert pill.outer.size == pytest.approx((3, 3, 8))


@pytest.mark.parametrize(("start", "end"), [("\ufeff", "\n"), ("", "\r\n"), ("\ufeff", "\r\n")])
def test_a_bom_and_crlf_change_nothing(tmp_path, lamp, start, end):
    file = File(tmp_path)
    file.instance(lamp, [(100, "m_Name", "Lämpchen")])
    clean = list(nodes_of(file))
    for path in file.path.parent.iterdir():
        path.write_text(start + path.read_text("utf-8"), "utf-8", newline=end)
    assert [node.id for node in read_scene(file.path).nodes] == clean == ["Lämpchen", "Switch"]


HEAD = "%YAML 1.1\n--- !u!1 &1\nGameObject:\n  m_Name: A\n--- !u!4 &2\nTransform:\n"
OWNED = HEAD + "  m_GameObject: {fileID: 1}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\0\0\1\x16UnityFS", "binary.*Asset Serialization > Mode to Force Text"),
        ("", "empty"),
        ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("%YAML 1.1\n", "no Unity objects"),
        (HEAD + "<<<<<<< HEAD\n", "line 7: this is a merge conflict"),
        (OWNED + "--- !u!4 &", "line 8: this is no object's header"),
        (OWNED + "  m_Father: {fileID: 0]\n", "line 8: did not find expected"),
        (OWNED + "  m_Name: \0\n", "line 8: control characters"),
        (OWNED + "  m_LocalScale: {x: big}\n", "line 5: m_LocalScale should be a vector"),
        (OWNED + "  m_Father: 7\n", "line 5: m_Father should be a mapping"),
        (OWNED + "  m_Father: {fileID: 2}\n", "line 5: the parents of this Transform lead to no"),
        (OWNED + "--- !u!1 &1\nGameObject:\n", "line 8: a second object has the id 1"),
        (HEAD + "  m_Father: {fileID: 0}\n", "line 5: this Transform has no GameObject"),
        pytest.param(
            HEAD + "  a: " + "[" * 200 + "]" * 200, "deeper than the limit of 100", id="deep"
        ),
    ],
)
def test_bad_input_gets_its_place_and_cause(tmp_path, text, message):
    path = save_asset(tmp_path / "Assets" / "Bad.unity", text)
    with pytest.raises(InputError, match=f"{re.escape(str(path))}.*{message}"):
        read_scene(path)


@pytest.mark.parametrize(
    ("holds", "message"),
    [
        (lambda depth: [0], "holds itself"),
        (lambda depth: [depth + 1], "nested deeper than the limit of 50"),
        (lambda depth: [depth + 1] * 10 * (depth < 9), "more than the limit of 5,000 objects"),
    ],
)
def test_prefabs_without_end_are_refused(tmp_path, monkeypatch, holds, message):
    monkeypatch.setattr(prefabs, "MOST_OBJECTS", 5000)
    for depth in range(52):
        prefab = File(tmp_path, f"{depth}.prefab")
        root = prefab.add("Part")
        for inner in holds(depth):
            prefab.instance(f"{inner}.prefab", parent=root)
        prefab.save()
    file = File(tmp_path)
    file.instance("0.prefab")
    with pytest.raises(InputError, match=message):
        read_scene(file.save())
