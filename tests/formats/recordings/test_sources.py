"""The facts that ../shared/recordings/SOURCES.md states about eight third-party recordings."""

from collections import Counter
from functools import cache
from itertools import groupby, pairwise

import pytest

from playprobe.formats.recordings import open_recording
from playprobe.protocol.marks import MARKS


@pytest.fixture(scope="module")
def read(shared):
    @cache
    def events(name, **hints):
        recording = open_recording(shared / "recordings" / name, **hints)
        return recording, [event for event in recording.events() if event.topic not in MARKS]

    return events


def seconds(events):
    return round((events[-1].time_ns - events[0].time_ns) / 1e9, 2)


def elbow(message):
    return message["position"][message["name"].index("arm_right_4_joint")]


def speed(message):
    return message["twist"]["twist"]["linear"]["x"]


def travel(message):
    return message["transforms"][0]["transform"]["translation"]["x"]


TF = {"/tf": ("TFMessage", 517), "/tf_static": ("TFMessage", 1)}
TF_RUN = ["tf_example.bag", "tf_example", "tf_example/tf_example.db3"]


@pytest.mark.parametrize(
    ("name", "topics", "duration"),
    [
        ("handshake.bag", {"/joint_states": ("JointState", 582)}, 15.37),
        (
            "husky.bag",
            {
                "/imu/data": ("Imu", 11865),
                "/husky_velocity_controller/odom": ("Odometry", 3952),
                "/fix": ("NavSatFix", 989),
            },
            395.31,
        ),
        (
            "nav2_turtlebot.mcap",
            {
                "/tf": ("TFMessage", 5422),
                "/tf_static": ("TFMessage", 1),
                "/odom": ("Odometry", 2639),
                "/amcl_pose": ("PoseWithCovarianceStamped", 135),
            },
            97.36,
        ),
        *[(name, TF, 51.68) for name in TF_RUN],
    ],
)
def test_a_bag_has_its_topics_and_duration(read, name, topics, duration):
    recording, events = read(name)
    counts = Counter(event.topic for event in events)
    found = {
        topic: (kind.split("/")[-1], counts[topic]) for topic, kind in recording.topics.items()
    }
    assert found == topics
    assert seconds(events) == duration


@pytest.mark.parametrize(
    ("name", "topic", "value", "extremes", "limit", "first", "above"),
    [
        (
            "handshake.bag",
            "/joint_states",
            elbow,
            (0.00023532279292570735, 1.1976110178780628),
            1.0,
            (1407848124887502908, 3_978534937),
            (132, 2),
        ),
        (
            "husky.bag",
            "/husky_velocity_controller/odom",
            speed,
            (-0.0015175657076660714, 1.0166270273318876),
            1.0,
            (1432235504924918067, 6_899875025),
            (1527, 408),
        ),
        (
            "nav2_turtlebot.mcap",
            "/odom",
            speed,
            (-0.051754824809080446, 0.49999999999504513),
            0.25,
            (1778234357436821000, 4_054074000),
            (1842, 23),
        ),
        *[
            (
                name,
                "/tf",
                travel,
                (0.4409785886185202, 1.4679788612663929),
                1.0,
                (1714741164196592603, 84770461),
                (189, 1),
            )
            for name in TF_RUN
        ],
    ],
)
def test_a_bag_has_its_values(read, name, topic, value, extremes, limit, first, above):
    _, events = read(name)
    series = [(event.time_ns, value(event.data)) for event in events if event.topic == topic]
    values = [value for _, value in series]
    times = [time for time, value in series if value > limit]
    runs = sum(exceeds for exceeds, _ in groupby(value > limit for value in values))
    assert (min(values), max(values)) == extremes
    assert (times[0], times[0] - events[0].time_ns) == first
    assert (len(times), runs) == above


def test_the_humanoid_has_42_joints_and_a_clock_of_its_own(read):
    _, events = read("handshake.bag")
    assert {len(event.data["name"]) for event in events} == {42}
    assert events[0].data["header"]["stamp"] == {"sec": 12932, "nanosec": 815_000_000}


def test_the_turtlebot_has_a_clock_of_its_own(read):
    _, events = read("nav2_turtlebot.mcap")
    first = next(event for event in events if event.topic == "/odom")
    assert first.data["header"]["stamp"] == {"sec": 928, "nanosec": 800_000_000}


@pytest.mark.parametrize("name", TF_RUN)
def test_the_frames_of_the_tf_run(read, name):
    links = {
        (event.topic, link["header"]["frame_id"], link["child_frame_id"])
        for event in read(name)[1]
        for link in event.data["transforms"]
    }
    assert links == {
        ("/tf", "odom", "base_footprint"),
        ("/tf_static", "base_footprint", "base_link"),
    }


def test_the_tum_track(read):
    _, events = read("freiburg1_xyz-groundtruth.txt")
    heights = [event.data["tz"] for event in events]
    assert list(events[0].data) == ["timestamp", "tx", "ty", "tz", "qx", "qy", "qz", "qw"]
    assert (len(events), seconds(events)) == (3000, 30.09)
    assert (min(heights), max(heights)) == (1.3214, 1.7616)
    assert next(e.time_ns for e in events if e.data["tz"] > 1.7) == 1305031101_195800000


def test_the_tango_track_without_a_header(read):
    names = ("t", "x", "y", "z", "qx", "qy", "qz", "qw")
    recording, events = read("tango_nero.csv", columns=names)
    xs = [event.data["x"] for event in events]
    assert (len(events), seconds(events)) == (2569, 67.20)
    assert sum(a.time_ns == b.time_ns for a, b in pairwise(events)) == 330
    assert recording.notes["repeats"].startswith("330 of the rows")
    assert (min(xs), max(xs)) == (-0.576734093152, 1.41559957953)
    assert next(e.time_ns for e in events if e.data["x"] > 0.5) == 1491495944_370000000
    assert [event.data["column2"] for event in read("tango_nero.csv")[1]] == xs


def test_the_workers_skeleton(read):
    _, events = read("door_opening.bvh")
    column = {name: [event.data[name] for event in events] for name in events[0].data}
    channels = [name for name in column if name.endswith(("position", "rotation"))]
    assert (len({name.split(".")[0] for name in channels}), len(channels)) == (22, 69)
    assert (len(events), events[30].time_ns) == (240, pytest.approx(1e9, abs=1))
    assert [len(set(column[f"Hips.{axis}"])) for axis in "xy"] == [1, 1]
    assert min(column["Neck.z"]) > max(column["Hips.z"])

    turn, hand = column["Hips.Zrotation"], column["RightHand.z"]
    assert (min(turn), max(turn), turn[46]) == (15.984230922038709, 52.06455764248749, max(turn))
    assert (round(min(hand), 4), hand.index(min(hand))) == (846.8616, 41)
    assert (round(max(hand), 4), hand.index(max(hand))) == (1554.0032, 84)
