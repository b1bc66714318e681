"""One wrong sample in each copy of a published recording, and rules that bound its signals.

The values are read here or by `rosbags`, and the file is changed in place, so a spike owes nothing
to Playprobe's readers.
"""

import json
import random
import re
import shutil
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rosbags.highlevel import AnyReader

from benchmarks.planting import SHARED

RECORDINGS = SHARED / "recordings"
_SLACK = 0.1
"""Of a signal's range, on either side."""


class Sample(NamedTuple):
    time_ns: int
    value: float
    written: bytes


class Recording(NamedTuple):
    path: Path
    signals: dict[str, list[Sample]]
    """By their source in a rule file. Only those that vary."""

    def bounds(self, signal: str) -> tuple[float, float]:
        values = [sample.value for sample in self.signals[signal]]
        slack = _SLACK * (max(values) - min(values))
        return min(values) - slack, max(values) + slack

    def rules(self) -> str:
        lines = ["[signals]", *(f"s{n} = {json.dumps(s)}" for n, s in enumerate(self.signals))]
        for number, signal in enumerate(self.signals):
            low, high = self.bounds(signal)
            lines += ["[[rules]]", f"name = {json.dumps(signal)}"]
            lines += [f'require = "{low:.12f} < s{number} < {high:.12f}"']
        return "\n".join(lines)


class Spike(NamedTuple):
    recording: Recording
    signal: str
    sample: Sample
    value: float

    def write(self, folder: Path) -> Path:
        source, copy = self.recording.path, folder / self.recording.path.name
        (shutil.copytree if source.is_dir() else shutil.copy)(source, copy)
        file = _data_file(copy)
        is_text = file.suffix not in (".bag", ".db3")
        spike = f"{self.value:.9f}".encode() if is_text else struct.pack("<d", self.value)
        file.chmod(0o644)
        file.write_bytes(file.read_bytes().replace(self.sample.written, spike))
        return copy


def recordings() -> list[Recording]:
    """Those that are not compressed."""
    tum = ["tx", "ty", "tz", "qx", "qy", "qz", "qw"]
    readings = {
        "handshake.bag": _bag,
        "tf_example": _bag,
        "freiburg1_xyz-groundtruth.txt": lambda path: _table(path, tum),
        "tango_nero.csv": lambda path: _table(path, [f"column{n}" for n in range(2, 9)]),
        "door_opening.bvh": _skeleton,
    }
    found = []
    for name, read in readings.items():
        signals: dict[str, list[Sample]] = {}
        for signal, sample in read(RECORDINGS / name):
            signals.setdefault(signal, []).append(sample)
        varying = {s: each for s, each in signals.items() if _spread(each) > 1e-3}
        found.append(Recording(RECORDINGS / name, varying))
    return found


def spikes(pool: list[Recording], seed: int) -> Iterator[Spike]:
    chance = random.Random(seed)
    for recording in pool:
        data = _data_file(recording.path).read_bytes()
        samples = [(signal, each) for signal, row in recording.signals.items() for each in row]
        chance.shuffle(samples)
        signal, sample = next(pair for pair in samples if data.count(pair[1].written) == 1)
        low, high = recording.bounds(signal)
        excess = chance.uniform(0.01, 1) * (high - low)
        yield Spike(recording, signal, sample, chance.choice([low - excess, high + excess]))


def _spread(samples: list[Sample]) -> float:
    return max(sample.value for sample in samples) - min(sample.value for sample in samples)


def _data_file(path: Path) -> Path:
    return next(path.glob("*.db3")) if path.is_dir() else path


def _bag(path: Path) -> Iterator[tuple[str, Sample]]:
    with AnyReader([path]) as reader:
        for connection, time_ns, raw in reader.messages():
            message, topic = reader.deserialize(raw, connection.msgtype), connection.topic
            if topic == "/joint_states":
                pairs = zip(message.name, message.position, strict=True)
                values = {f"position[{name}]": value for name, value in pairs}
            elif topic == "/tf":
                shift, field = message.transforms[0].transform.translation, "transform.translation"
                values = {f"transforms[0].{field}.{a}": getattr(shift, a) for a in "xyz"}
            else:
                continue
            for name, value in values.items():
                yield f"{topic}:{name}", Sample(time_ns, value, struct.pack("<d", value))


def _table(path: Path, columns: list[str]) -> Iterator[tuple[str, Sample]]:
    for line in path.read_bytes().splitlines():
        if not line.startswith(b"#"):
            time, *cells = line.replace(b",", b" ").split()
            for column, cell in zip(columns, cells, strict=True):
                yield column, Sample(round(float(time) * 1e9), float(cell), cell)


def _skeleton(path: Path) -> Iterator[tuple[str, Sample]]:
    head, _, motion = path.read_text().partition("Frame Time:")
    joints = re.findall(r"(?:ROOT|JOINT) (\w+).*?CHANNELS \d+ ([^\r\n]*)", head, re.DOTALL)
    channels = [f"{joint}.{name}" for joint, names in joints for name in names.split()]
    period, *frames = motion.strip().splitlines()
    for number, frame in enumerate(frames):
        for channel, cell in zip(channels, frame.split(), strict=True):
            yield channel, Sample(round(number * float(period) * 1e9), float(cell), cell.encode())
