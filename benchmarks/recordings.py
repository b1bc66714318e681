"""`playprobe.check` on large recordings, against merely reading them with the usual library.

Tables: two million rows, against `numpy.loadtxt` on the same file (target: at most 2 times).
Bags: against `rosbags` reading and deserialising the topics that the rules name (target: 1.3).
Each side runs in a fresh process. Its CPU time is taken after the imports that both need, so ours
includes the rule file, the judging and the reports. Memory is the process's peak.
"""

import argparse
import math
import multiprocessing
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from playprobe import check

RULES = """
[[rules]]
name = "Slow"
require = "speed < 2"

[[rules]]
name = "Slows down when near"
require = "gap < 0.3 -> eventually[0s, 5s](speed < 0.9)"
"""
WINDOWS = RULES.replace("speed < 2", "mean(speed, 1s) * 3.6 < 7 and rate(speed) > 90")
TOPICS = '[signals]\nspeed = "/odom:twist.twist.linear.x"\ngap = "/gap:data"\n'
START_NS = 1_700_000_000 * 10**9
EMPTY_CDR_ODOMETRY = b"\0\1\0\0" + bytes(8) + 2 * (b"\1" + bytes(7)) + bytes(8 * 85)


def write_table(path: Path, rows: int, start: float, jitter: float = 0) -> None:
    drift = np.random.default_rng(0).uniform(-jitter, jitter, rows).cumsum()
    seconds = (np.arange(rows) + drift) / 100
    columns = start + seconds, np.abs(np.sin(seconds)), 1 + np.cos(seconds / 7), np.sin(seconds / 3)
    np.savetxt(path, np.column_stack(columns), "%.6f", ",", header="time,speed,gap,z", comments="")


def write_bag(path: Path, messages: int) -> None:
    """Odometry and a number at 100 Hz each, and as much on a topic that no rule reads."""
    ros1 = path.suffix == ".bag"
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)
    pack = store.serialize_ros1 if ros1 else store.serialize_cdr
    unpack = store.deserialize_ros1 if ros1 else store.deserialize_cdr
    odometry, number = "nav_msgs/msg/Odometry", "std_msgs/msg/Float64"
    pose = unpack(bytes(700) if ros1 else EMPTY_CDR_ODOMETRY, odometry)
    plugin = None if ros1 else rosbag2.StoragePlugin[path.name.upper()]
    bag = rosbag1.Writer(path) if ros1 else rosbag2.Writer(path, version=9, storage_plugin=plugin)
    with bag:
        kinds = {"/odom": odometry, "/other": odometry, "/gap": number}
        odom, other, gap = (bag.add_connection(*each, typestore=store) for each in kinds.items())
        for step in range(messages // 2):
            pose.twist.twist.linear.x = abs(math.sin(step / 100))
            time_ns, raw = START_NS + step * 10**7, pack(pose, odometry)
            bag.write(odom, time_ns, raw)
            bag.write(other, time_ns + 10**6, raw)
            distance = store.types[number](1 + math.cos(step / 700))
            bag.write(gap, time_ns + 2 * 10**6, pack(distance, number))


def load_table(path: Path) -> None:
    np.loadtxt(path, delimiter=",", skiprows=1)


def decode_bag(path: Path) -> None:
    with AnyReader([path]) as bag:
        wanted = [each for each in bag.connections if each.topic != "/other"]
        for connection, _, raw in bag.messages(wanted):
            bag.deserialize(raw, connection.msgtype)


def judge(text: str, path: Path) -> None:
    (rules := path.with_name("rules.toml")).write_text(text)
    result = check(rules, path, out=path.with_name("out"))
    assert result.rules[0].verdict == "passed" and result.rules[1].verdict != "failed"


def measured(work, path: Path) -> tuple[float, int]:
    started = time.process_time()
    work(path)
    seconds = time.process_time() - started
    # Unlike `getrusage`, this does not start from the parent's peak.
    return seconds, int(
        re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    ) // 1024


def compare(name: str, path: Path, rival, repeats: int, rules: str) -> None:
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        (ours, our_mb), (theirs, their_mb) = (
            min(pool.submit(measured, work, path).result() for _ in range(repeats))
            for work in (partial(judge, rules), rival)
        )
    print(
        f"{name:26} {ours:5.2f} s and {our_mb} MB, against {theirs:5.2f} s and {their_mb} MB: "
        f"{ours / theirs:.2f} times"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--messages", type=int, default=200_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=["tables", "bags"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        tables = {"CSV, times from 0": 0, "CSV, Unix times": START_NS / 1e9}
        for name, start in tables.items() if args.only != "bags" else ():
            write_table(path := Path(scratch, "run.csv"), args.rows, start)
            compare(name, path, load_table, args.repeats, RULES)
            if not start:
                compare("CSV, a mean and a rate", path, load_table, args.repeats, WINDOWS)
                write_table(path, args.rows, start, jitter=0.15)
                compare("The same at uneven times", path, load_table, args.repeats, WINDOWS)
        bags = {"ROS 1 bag": "run.bag", "ROS 2 bag, MCAP": "mcap", "ROS 2 bag, SQLite": "sqlite3"}
        for name, file in bags.items() if args.only != "tables" else ():
            write_bag(path := Path(scratch, file), args.messages)
            compare(name, path, decode_bag, args.repeats, TOPICS + RULES)
