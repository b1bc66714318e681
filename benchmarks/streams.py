"""How `playprobe watch` keeps up with a real Mosquitto.

The command runs as its own process, as the oracle of one ULISES test. There are 167
properties at 100 Hz with a rule each. Ten times a second one of them crosses its limit. A verdict's
latency runs from just before that instant's messages are published until the verdict is back at
the publisher, so it includes both passes through the broker. Lost messages are those sent less
those in the trace. The properties are spread over 12 topics, and then over a topic each.
Linux only.
"""

import argparse
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from itertools import starmap
from pathlib import Path
from subprocess import PIPE

import numpy as np
import orjson

sys.path.insert(0, str(Path(__file__).parents[1]))

from playprobe.formats.trace import read_trace
from tests.mosquitto import Mosquitto

PROPERTIES = 167
HERTZ = 100
# A child's `rusage` would inherit this process's peak memory, so it reports its own.
MEASURED = r"""
import atexit, re, sys, time
from playprobe.cli.main import main
peak = lambda: re.search(r"VmHWM:\s*(\d+)", open("/proc/self/status").read())[1]
atexit.register(lambda: print(time.process_time(), int(peak()) / 1000, file=sys.stderr))
main()
"""
PLAYPROBE = [sys.executable, "-c", MEASURED]


def rule_file(folder: Path, topics: int) -> Path:
    signals = "".join(f'p{n} = "cell/{n % topics}:p{n}"\n' for n in range(PROPERTIES))
    rules = "".join(f'[[rules]]\nname = "{n}"\nrequire = "p{n} < 1"\n' for n in range(PROPERTIES))
    path = folder / "rules.toml"
    path.write_text(f"[signals]\n{signals}{rules}")
    return path


def messages(tick: int, topics: int, culprit: int | None) -> list[tuple[str, dict[str, float]]]:
    values = 0.5 + 0.4 * np.sin(tick / 50 + np.arange(PROPERTIES))
    if culprit is not None:
        values[culprit] = 2 + tick
    numbers = values.tolist()
    return [
        (f"cell/{topic}", {f"p{n}": numbers[n] for n in range(topic, PROPERTIES, topics)})
        for topic in range(topics)
    ]


def packet(topic: str, message: dict) -> bytes:
    """An MQTT PUBLISH of less than 16 kB."""
    body = len(topic).to_bytes(2) + topic.encode() + orjson.dumps(message)
    high, low = divmod(len(body), 128)
    return bytes([0x30, low | 128, high] if high else [0x30, low]) + body


def usage(stderr: bytes) -> tuple[float, float]:
    """CPU seconds and peak memory in MB."""
    seconds, megabytes = stderr.split()
    return float(seconds), float(megabytes)


def publish(broker: Mosquitto, topics: int, seconds: int) -> tuple[int, list[float]]:
    """The number of messages sent, and the latency in ms of each verdict that was due."""
    control, cell = broker.client("ULISES_test"), broker.client()
    # Written straight to the socket: Paho would need a whole core for the most topics.
    cell.paho.loop_stop()
    wire = cell.paho.socket()
    wire.setblocking(True)
    listener = broker.client("diagnosisResult")
    heard: dict[str, list[float]] = {}
    ended = threading.Event()

    def hear(_, __, message) -> None:
        now, verdict = time.perf_counter(), orjson.loads(message.payload)
        if verdict["Final"]:
            ended.set()
        else:
            heard.setdefault(verdict["CondName"], []).append(now)

    listener.paho.on_message = hear
    control.send("ULISES_test", {"TaskId": "cell", "TestId": "1"})
    control.expect("ULISES_test", Message="ACK")
    due, start = [], time.perf_counter()
    for tick in range(seconds * HERTZ):
        culprit = (tick // 10 * 37) % PROPERTIES if tick % 10 == 5 else None
        batch = b"".join(starmap(packet, messages(tick, topics, culprit)))
        time.sleep(max(0, start + tick / HERTZ - time.perf_counter()))
        if culprit is not None:
            due.append((str(culprit), time.perf_counter()))
        wire.sendall(batch)
    wire.sendall(packet("ULISES_test", {"TestId": "1"}))
    ended.wait(10)
    never = [float("inf")]
    latencies = [1000 * ((heard.get(rule) or never[:]).pop(0) - sent) for rule, sent in due]
    return seconds * HERTZ * topics, latencies


def live(topics: int, seconds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, Mosquitto(folder := Path(scratch)) as broker:
        flags = ["--mqtt", broker.address, "--tests", "1", "--out", folder / "out"]
        command = [*PLAYPROBE, "watch", rule_file(folder, topics), *flags]
        with subprocess.Popen(command, stdout=PIPE, stderr=PIPE) as watch:
            try:
                watch.stdout.readline()
                reader = threading.Thread(target=watch.stdout.read)
                reader.start()
                sent, latencies = publish(broker, topics, seconds)
                with suppress(subprocess.TimeoutExpired):
                    watch.wait(10)
                watch.terminate()  # An overloaded broker drops the Stop too.
                cpu, memory = usage(watch.stderr.read())
                reader.join()
            finally:
                watch.kill()
        trace = read_trace(folder / "out/ulises/001-1/trace.mcap")
        judged = sum(event.topic.startswith("cell/") for event in trace)
    median, tail = np.percentile(latencies, [50, 99], method="higher")
    print(
        f"Live, {topics} topics, {seconds} s: lost {sent - judged} of {sent} messages (target 0); "
        f"99% of {len(latencies)} verdicts within {tail:.1f} ms (target 20), median {median:.1f}; "
        f"{cpu / seconds:.0%} of a core, {memory:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--topics", type=int, nargs="*", default=[12, PROPERTIES])
    options = parser.parse_args()
    for topics in options.topics:
        live(topics, options.seconds)


if __name__ == "__main__":
    main()
