"""What the readers of all formats share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, DirectoryPath

from playprobe.core.errors import InputError
from playprobe.core.event import Event
from playprobe.core.files import MEGABYTE
from playprobe.core.options import Options
from playprobe.protocol.payloads import Decoder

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
    kind: ClassVar[str]
    uniform: ClassVar[bool] = False
    """Whether the first event already has every field."""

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

        If later messages were skipped, a `Mark.END` event tells how long the recording lasts.
        """

    def _decoder_for(
        self, topic: str, wanted: Collection[str] | None, build: Callable[[], Decoder]
    ) -> Decoder:
        """A topic that cannot be decoded is an error only if it was asked for by name."""
        try:
            return build()
        except InputError as error:
            if wanted is not None:
                raise
            self.notes[topic] = f"The fields of {topic} are not listed. {error}"
            return lambda raw: None


def text_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file of any size."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            while line := file.readline(LONGEST_LINE):
                if len(line) == LONGEST_LINE:
                    limit = LONGEST_LINE // MEGABYTE
                    raise InputError(f"{path}: a line is longer than the limit of {limit} MB.")
                yield line
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: this is not UTF-8 text. Save the file as UTF-8.") from error
