"""The entities and agents of a played run, as signals."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from playprobe.oracle.language.functions import UNKNOWN
from playprobe.oracle.observing.cells import Board, Cell
from playprobe.oracle.observing.fields import MISSING, Path, dig, plain

AGENT = "agent"
"""The kind of all agents, and a name for the first one."""


class Entities:
    def __init__(self, board: Board, start_ns: int) -> None:
        self.now = start_ns
        self.step = Cell(board)
        """Has a sample for each step, once something reads it."""
        self.latest: dict[str, Mapping[str, Any]] = {}
        self.kinds: dict[str, list[str]] = defaultdict(list)
        """The ids that have come so far, by kind in lower case."""
        self._board = board
        self._cells: dict[str, dict[Path, Cell]] = defaultdict(dict)
        self._arrivals: dict[str, list[Callable[[str], None]]] = defaultdict(list)
        self._first_agent: str | None = None
        self._used: dict[str, Any] = {}

    def cell(self, name: str, path: Path) -> Cell:
        if (cell := self._cells[name].get(path)) is None:
            cell = self._cells[name][path] = Cell(self._board)
            if name in self.latest:
                cell.set(self.now, self._property(name, path))
        return cell

    def each(self, kind: str, call: Callable[[str], None]) -> None:
        """Call with the id of every entity of a kind, now or when it comes."""
        self._arrivals[kind.casefold()].append(call)
        for name in list(self.kinds.get(kind.casefold(), ())):
            call(name)

    def on_entity(self, time: int, data: Any) -> None:
        if isinstance(data, dict) and "id" in data:
            self._receive(time, data["id"], data, data.get("kind"))

    def on_agent(self, time: int, data: Any) -> None:
        if not (isinstance(data, dict) and "id" in data):
            return
        name = data["id"]
        if self._first_agent is None:
            self._first_agent = name
        self._receive(time, name, data, AGENT)
        if name == self._first_agent and name != AGENT:
            self._receive(time, AGENT, data, None)
        if self.step.readers:
            self.step.set(time, 0.0)
        used, before = data.get("used") or (), self._used.get(name, ())
        if used or before:
            self._used[name] = used
            for entity in (*used, *before):
                if entity in self.latest:
                    self._refresh(time, entity)

    def _receive(self, time: int, name: str, data: Mapping[str, Any], kind: str | None) -> None:
        self.now = time
        new = name not in self.latest
        self.latest[name] = data
        if name in self._cells:
            self._refresh(time, name)
        if new and kind is not None:
            self.kinds[kind := kind.casefold()].append(name)
            for call in list(self._arrivals.get(kind, ())):
                call(name)

    def _refresh(self, time: int, name: str) -> None:
        for path, cell in self._cells[name].items():
            if (value := self._property(name, path)) != cell.value:
                cell.set(time, value)

    def _property(self, name: str, path: Path) -> Any:
        data = self.latest[name]
        if data.get("gone"):
            return UNKNOWN
        value = dig(data.get("properties"), path) if path else data.get("position")
        if value is MISSING or value is None:
            if path == ("used",):
                return any(name in used for used in self._used.values())
            value = dig(data, path)
        return UNKNOWN if value is MISSING else plain(value)
