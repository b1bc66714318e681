"""`playprobe signals`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from playprobe.cli.commands.check import reads_recording
from playprobe.cli.saying import say
from playprobe.core.errors import Exit, InputError
from playprobe.core.event import NS_PER_SECOND, Topic
from playprobe.formats.recordings import Recording, open_recording
from playprobe.formats.recordings.survey import MOST_WORDS, Range, TopicSurvey, survey
from playprobe.oracle.observing.fields import FRAME

_WIDEST = 70
_BARE = ("", Topic.ENTITY, Topic.AGENT)
"""Rules name the fields of these topics without the topic."""


@click.command()
@click.argument("recording", type=click.Path(path_type=Path))
@reads_recording
@click.option("--topic", "topics", multiple=True, help="Read only this topic. May be repeated.")
def command(recording: Path, topics: tuple[str, ...], **hints: Any) -> Exit:
    """List the signals in a recording, as a rule file names them, with their ranges."""
    for line in _listing(open_recording(recording, **hints), topics):
        say(line)
    return Exit.PASSED


def _listing(recording: Recording, topics: tuple[str, ...]) -> Iterator[str]:
    found = survey(recording, topics)
    if not (heard := [entry for entry in found.values() if entry.count]):
        raise InputError(f"{recording.path}: it holds no messages.")
    start_ns = min(entry.first_ns for entry in heard)
    seconds = (max(entry.last_ns for entry in heard) - start_ns) / NS_PER_SECOND
    yield f"{recording.path}: {recording.kind}, {seconds:.2f} s from {start_ns / 1e9:.3f} s"
    for topic, entry in found.items():
        yield from ("", _heading(topic, recording.topics[topic], entry), *_fields(topic, entry))
    for note in recording.notes.values():
        yield from ("", f"Note: {note}")


def _heading(topic: str, kind: str, entry: TopicSurvey) -> str:
    parts = [f"{entry.count} {'message' if topic else 'row'}{'' if entry.count == 1 else 's'}"]
    if span_ns := entry.last_ns - entry.first_ns:
        parts.append(f"{(entry.count - 1) * NS_PER_SECOND / span_ns:.1f} Hz")
    return "  ".join(filter(None, (topic, kind, ", ".join(parts))))


def _fields(topic: str, entry: TopicSurvey) -> Iterator[str]:
    frames = [path.removeprefix(FRAME) for path in entry.fields if _is_frame(topic, path)]
    if frames:
        yield f"  frames: {', '.join(sorted(frames))}"
    prefix = "" if topic in _BARE else f"{topic}:"
    ranges = {
        prefix + path: each for path, each in entry.fields.items() if not _is_frame(topic, path)
    }
    width = min(_WIDEST, max(map(len, ranges), default=0))
    for name, values in ranges.items():
        yield f"  {name:<{width}}  {_range(values)}".rstrip()


def _is_frame(topic: str, path: str) -> bool:
    return bool(topic) and path.startswith(FRAME)


def _range(values: Range) -> str:
    words = [json.dumps(word, ensure_ascii=False)[:40] for word in values.words]
    parts = [*words[:MOST_WORDS], *["..."][: len(words) > MOST_WORDS]]
    if values.low <= values.high:
        parts.insert(0, " to ".join(map(_number, dict.fromkeys((values.low, values.high)))))
    if values.unknown:
        parts.append(f"{values.unknown} unknown")
    return ", ".join(parts)


def _number(value: float) -> str:
    """Six digits, but a clock's whole seconds in full."""
    return f"{value:.0f}" if 1e6 <= abs(value) < 1e20 else f"{value:.6g}"
