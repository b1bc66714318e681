"""Files and messages that are compressed whole, expanded within limits."""

import bz2
import gzip
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import lz4.frame

from playprobe.core.errors import InputError
from playprobe.core.files import MEGABYTE
from playprobe.formats.ordering import LARGEST_MESSAGE, check_message_size

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LARGEST_RATIO = 100
ANY_RATIO_BELOW = 1000 * MEGABYTE
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

EXPANDERS: dict[str, Callable[[Any], Any]] = {
    "zstd": zstd.open,
    "zst": zstd.open,
    "lz4": lz4.frame.open,
    "bz2": bz2.open,
    "gz": gzip.open,
    "xz": lzma.open,
}
"""By suffix, which is also the name that bags give the method. Each notices a cut."""
DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zstd.ZstdError)
"""What they raise."""


def inner_name(path: Path) -> Path:
    """`run.mcap` for `run.mcap.zstd`."""
    return path.with_suffix("") if path.suffix[1:].lower() in EXPANDERS else path


def open_expanding(path: Path) -> IO[bytes]:
    expand = EXPANDERS.get(path.suffix[1:].lower())
    return BufferedReader(expand(path)) if expand else path.open("rb")


@contextmanager
def expanded_copy(path: Path) -> Iterator[Path]:
    """For the readers that seek: the file itself, or a temporary one if it is compressed."""
    if inner_name(path) == path:
        yield path
        return
    limit = max(ANY_RATIO_BELOW, LARGEST_RATIO * path.stat().st_size)
    with TemporaryDirectory(prefix="playprobe-") as folder:
        copy = Path(folder, inner_name(path).name)
        with open_expanding(path) as source, copy.open("wb") as file:
            while piece := source.read(MEGABYTE):
                if file.write(piece) and file.tell() > limit:
                    raise InputError(
                        f"{path}: it expands to more than the limit of {limit // MEGABYTE} MB. "
                        "Decompress it yourself, and name the result."
                    )
        yield copy


def expanded_message(raw: bytes) -> bytes:
    data: bytes = zstd.ZstdDecompressor().decompress(raw, LARGEST_MESSAGE + 1)
    check_message_size(len(data))
    return data
