"""TRC files of motion capture: a table of markers under three rows about the take."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path

from playprobe.core.errors import InputError
from playprobe.core.event import NS_PER_SECOND, Event
from playprobe.formats.recordings.base import Hints, text_lines
from playprobe.formats.recordings.blocks import Block, as_blocks
from playprobe.formats.recordings.cells import parse_cell
from playprobe.formats.recordings.table import Table

_ROUNDING_NS = 1_000_000


class Trc(Table):
    kind = "TRC"
    ragged = True

    def __init__(self, path: Path, hints: Hints) -> None:
        super().__init__(path, hints.model_copy(update={"time_unit": hints.time_unit or "s"}))
        head = list(islice(text_lines(path), self.layout.first_line - 1))
        rows = [line.lower().replace(";", " ").replace('"', " ").split() for line in head]
        rows = [row for row in rows if row]
        at = next((at for at, row in enumerate(rows[:-1]) if row[0] == "datarate"), None)
        about = {} if at is None else dict(zip(rows[at], rows[at + 1], strict=False))
        self._rate, self._frames = (
            value
            if isinstance(value := parse_cell(about.get(key, ""), self.layout.decimal), float)
            else 0
            for key in ("datarate", "numframes")
        )
        if "units" in about:
            self.notes["units"] = f"The markers' positions are in {about['units'][:20]}."

    def events(self, topics: Collection[str] | None = None) -> Iterator[Event]:
        """Times are often rounded to milliseconds, which would put speeds out by a tenth."""
        count, start_ns, last_ns = 0, 0, 0
        for count, (time_ns, topic, row) in enumerate(super().events(topics), 1):
            if count == 1:
                start_ns = last_ns = time_ns
            if 0 < self._rate < NS_PER_SECOND:
                exact_ns = start_ns + (count - 1) * NS_PER_SECOND / self._rate
                time_ns = round(exact_ns) if abs(exact_ns - time_ns) <= _ROUNDING_NS else time_ns
            last_ns = max(last_ns, time_ns)
            yield Event(last_ns, topic, row)
        if count < self._frames:
            raise InputError(
                f"{self.path}: it announces {self._frames:.0f} frames but holds {count}. "
                "Copy it again, or correct NumFrames."
            )

    def blocks(self, names: Sequence[str]) -> Iterator[Block]:
        return as_blocks(self.events(), names)
