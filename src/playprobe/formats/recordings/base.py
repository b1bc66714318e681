"""What the readers of all formats share."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, DirectoryPath

from playprobe.core.errors import InputError
from playprobe.core.event import Event
from playprobe.core.files import MEGABYTE
from playprobe.core.options import Options
from playprobe.formats.compression import DAMAGE, open_expanding

LONGEST_LINE = 16 * MEGABYTE
LATEST_NS = 2**62
"""In the year 2116, which leaves room to add a window in 64 bits."""


TimeUnit = Literal["s", "ms", "us", "ns", "min", "h", "d"]
DecimalMark = Literal["point", "comma"]


def _names(value: object) -> object:
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value or ()


class Hints(Options):
    """What the user states about a recording that does not say it itself."""

    time_column: str | None = None
    time_unit: TimeUnit | None = None
    columns: Annotated[tuple[str, ...], BeforeValidator(_names)] = ()
    """The names for a table without a header."""
    decimal: DecimalMark | None = None
    hold_empty: bool = False
    """Whether an empty cell keeps the value above it instead of being unknown."""
    messages: DirectoryPath | None = None
    """A folder with the `.msg` files that an old ROS 2 bag lacks."""


class Recording(ABC):
    kind: str

    def __init__(self, path: Path, hints: Hints) -> None:
        self.path = path
        self.hints = hints
        self.topics: dict[str, str] = {}
        """The message type of each topic, read or skipped. Complete once all is read."""
        self.notes: dict[str, str] = {}
        """What the user should know about how it was read, by subject."""

    @abstractmethod
    def events(self, topics: Collection[str] | None = None) -> Iterator[Event]:
        """Stream the events of `topics` from the start, leaving the others unparsed.

        Where messages may be skipped, `Mark.BEGIN` and `Mark.END` tell how long it lasts.
        """


def text_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file of any size."""
    try:
        with TextIOWrapper(open_expanding(path), encoding="utf-8-sig") as file:
            while line := file.readline(LONGEST_LINE):
                if len(line) == LONGEST_LINE:
                    limit = LONGEST_LINE // MEGABYTE
                    raise InputError(f"{path}: a line is longer than the limit of {limit} MB.")
                yield line
    except DAMAGE as error:
        if cause := getattr(error, "strerror", None):
            raise InputError(f"{path}: {cause}. Check the path.") from error
        raise InputError(f"{path}: damaged or cut short ({error}). Copy it again.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: this is not UTF-8 text. Save the file as UTF-8.") from error
