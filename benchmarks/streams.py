"""How `playprobe watch` keeps up with a real Mosquitto, and how `check` grows with a recording.

Live: the command runs as its own process, as the oracle of one ULISES test. There are 167
properties at 100 Hz with a rule each. Ten times a second one of them crosses its limit. A verdict's
latency runs from just before that instant's messages are published until the verdict is back at
the publisher, so it includes both passes through the broker.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from itertools import starmap
from pathlib import Path

import numpy as np
import orjson

sys.path.insert(0, str(Path(__file__).parents[1]))

from playprobe.core.event import Event
from playprobe.formats.trace import TraceWriter, read_trace
from tests.mosquitto import Mosquitto

PROPERTIES = 167
HERTZ = 100
PLAYPROBE = [sys.executable, "-m", "playprobe"]


def rule_file(folder: Path, topics: int, properties: int = PROPERTIES) -> Path:
    signals = "".join(f'p{n} = "cell/{n % topics}:p{n}"\n' for n in range(properties))
    rules = "".join(f'[[rules]]\nname = "{n}"\nrequire = "p{n} < 1"\n' for n in range(properties))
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


def usage(process: subprocess.Popen) -> tuple[float, float]:
    """Wait for the process. Its CPU seconds and its peak memory in MB."""
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1000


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
    ended.wait(60)
    never = [float("inf")]
    latencies = [1000 * ((heard.get(rule) or never[:]).pop(0) - sent) for rule, sent in due]
    return seconds * HERTZ * topics, latencies


def live(topics: int, seconds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, Mosquitto(folder := Path(scratch)) as broker:
        flags = ["--mqtt", broker.address, "--tests", "1", "--out", folder / "out"]
        with subprocess.Popen(
            [*PLAYPROBE, "watch", rule_file(folder, topics), *flags], stdout=subprocess.PIPE
        ) as watch:
            try:
                watch.stdout.readline()
                reader = threading.Thread(target=watch.stdout.read)
                reader.start()
                sent, latencies = publish(broker, topics, seconds)
                cpu, memory = usage(watch)
                reader.join()
            finally:
                watch.kill()
        trace = read_trace(folder / "out/ulises/001-1/trace.mcap")
        judged = sum(event.topic.startswith("cell/") for event in trace)
    median, tail = np.percentile(latencies, [50, 99], method="higher")
    timely = np.mean(np.array(latencies) <= 20)
    print(
        f"{topics:6} {seconds:7} {sent:8} {sent - judged:5} {len(latencies):8} {median:9.1f}"
        f" {tail:7.1f} {max(latencies):7.1f} {timely:9.1%} {cpu / seconds:5.0%} {memory:5.0f}"
    )


def recorded(kind: str, rows: int) -> tuple[float, float]:
    """Check 5 of 20 signals in a recording of this many instants."""
    names = [f"p{n}" for n in range(20)]
    table = (0.5 + 0.4 * np.sin(np.arange(rows)[:, None] / 50 + np.arange(20))).round(6)
    with tempfile.TemporaryDirectory() as scratch:
        rules, path = rule_file(Path(scratch), 1, 5), Path(scratch, f"run.{kind}")
        if kind == "csv":
            rules.write_text(rules.read_text().replace("cell/0:", ""))
            timed = np.column_stack([np.arange(rows) / HERTZ, table])
            np.savetxt(path, timed, "%.6f", ",", header=",".join(["time", *names]), comments="")
        else:
            with TraceWriter(path) as trace:
                for tick, row in enumerate(table):
                    message = dict(zip(names, row.tolist(), strict=True))
                    trace.write(Event(tick * 10**9 // HERTZ, "cell/0", message))
        command = [*PLAYPROBE, "check", rules, path, "--out", Path(scratch, "out")]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        used = usage(process)
        assert process.returncode == 0
        return used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--topics", type=int, nargs="*", default=[12, PROPERTIES])
    parser.add_argument("--rows", type=int, default=50_000)
    options = parser.parse_args()
    print("topics seconds messages  lost verdicts median ms  99% ms  max ms  in 20 ms   CPU    MB")
    for topics in options.topics:
        live(topics, options.seconds)
    print("\nformat     rows  CPU s  10 x rows  ratio    MB  10 x rows   (CPU s without start-up)")
    for kind in ("csv", "mcap") if options.rows else ():
        idle, _ = recorded(kind, 2)
        (short, small), (long, large) = (recorded(kind, options.rows * n) for n in (1, 10))
        short, long = short - idle, long - idle
        print(
            f"{kind:6} {options.rows:8} {short:6.2f} {long:10.2f} {long / short:6.1f}"
            f" {small:5.0f} {large:10.0f}"
        )


if __name__ == "__main__":
    main()
