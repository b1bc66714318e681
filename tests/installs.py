"""Each way to install, and each extra alone, on each Python in $PYTHONS. Run by `make installs`."""

import os
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack

import pyarrow
import pytest
from google.protobuf.wrappers_pb2 import DoubleValue
from mcap_protobuf.writer import Writer as ProtobufWriter
from pyarrow import parquet
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_typestore

from playprobe.worlds.child import Child, free_port
from tests.formats.recordings.test_ulog import state, write_log
from tests.formats.unity.writing import RENDERER, File, box, trigger
from tests.test_package import EXAMPLES, ROOT, VAULT, build_wheel, install, try_the_base

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
CELL = EXAMPLES / "cell"
BRIEFLY = "--steps", "40", "--shrink-time", "0.01"
USES = {
    "webxr": ["test", EXAMPLES / "webxr/fixed.html", "--set", "offline=true", *BRIEFLY],
    "ros": ["check", "rules.toml", "run.bag"],
    "protobuf": ["check", "protobuf.toml", "run.mcap"],
    "px4": ["check", "flight.toml", "run.ulg"],
    "tables": ["check", "table.toml", "run.parquet"],
    "mqtt": ["watch", "rules.toml", "--embedded-broker", "--time", "0.1", "--mqtt"],
    "unity": ["test", "Assets/Main.unity", *BRIEFLY],
    "doom": ["test", "doom:freedoom2/map01", *BRIEFLY],
    "gym": ["test", "gym:MiniGrid-DoorKey-5x5-v0", *BRIEFLY],
    "physics": ["test", f"python:{CELL}/world.py:CellWorld", *BRIEFLY],
    "rl": ["test", EXAMPLES / "sites/maze.site.toml", "--agent", "qd-rl", "--steps", "1000"],
    "grids": ["test", "blocks:7", "--agent", "grid", *BRIEFLY],
    "plots": [
        "compare",
        VAULT,
        "--agent",
        "auto",
        "--agent",
        "random",
        "--seeds",
        "2",
        "--steps=40",
    ],
    "cluster": ["test", VAULT, "--cluster"],
}

pytestmark = pytest.mark.parametrize("python", os.getenv("PYTHONS", "").split() or [sys.executable])


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_wheel(tmp_path_factory.mktemp("wheel"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With the files that `USES` names. It is removed, since an environment can take gigabytes."""
    monkeypatch.setenv("PLAYPROBE_PACKAGES", str(ROOT / "tests/npm/build/packages"))
    rules = '[signals]\nv = "/v:data"\n[[rules]]\nname = "Slow"\nrequire = "v < 1"'
    (tmp_path / "rules.toml").write_text(rules)
    (tmp_path / "flight.toml").write_text(rules.replace("/v:data", "state:way[0].x"))
    (tmp_path / "table.toml").write_text(rules.replace("/v:data", "v"))
    write_log(tmp_path / "run.ulg", state(0, 2000, 0.5))
    parquet.write_table(pyarrow.table({"time": [0], "v": [0.5]}), tmp_path / "run.parquet")
    with ProtobufWriter(str(tmp_path / "run.mcap")) as writer:
        writer.write_message("/v", DoubleValue(value=0.5), 1, 1)
    (tmp_path / "protobuf.toml").write_text(rules.replace(":data", ":value"))
    scene = File(tmp_path)
    scene.add("Lamp", box(), RENDERER, trigger(), at=(0, 1, 3))
    scene.save()
    types, name = get_typestore(Stores.ROS1_NOETIC), "std_msgs/msg/Float64"
    with Writer(tmp_path / "run.bag") as bag:
        topic = bag.add_connection("/v", name, typestore=types)
        for time in (1, 2):
            bag.write(topic, time, types.serialize_ros1(types.types[name](0.5), name))
    yield tmp_path
    shutil.rmtree(tmp_path)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_base(python, source, wheel, folder):
    try_the_base(install(wheel if source == "wheel" else f"git+{ROOT.as_uri()}", folder, python))


@pytest.mark.parametrize("extra", sorted(PROJECT["optional-dependencies"].keys() - {"dev"}))
def test_an_extra(python, extra, wheel, folder):
    install(f"{wheel}[{extra}]", folder, python)
    programs, address = folder / "env/bin", f"127.0.0.1:{free_port()}"
    with ExitStack() as stack:
        if extra == "cluster":
            host, port = address.split(":")
            dashboard = "--dashboard-address", f"{host}:0"
            for role in (["scheduler", "--port", port], ["worker", address, "--no-nanny"]):
                command = [f"{programs}/dask", *role, "--host", host, *dashboard]
                stack.callback(Child(command, cwd=folder).stop)
        words = [*USES[extra], *[address] * (extra in ("mqtt", "cluster"))]
        done = subprocess.run([programs / "playprobe", *words], cwd=folder, capture_output=True)
    # So short a run may have no answer, but only one that got going leaves a report.
    assert (folder / "playprobe-out/report.html").exists(), done.stderr.decode()
    assert done.returncode in (0, 1, 3), done.stdout.decode()
