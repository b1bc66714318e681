"""Reading the files that users write."""

from pathlib import Path

from playprobe.core.errors import InputError

MEGABYTE = 1_000_000


def read_text(path: Path, *, limit: int) -> str:
    """Read UTF-8 text of at most `limit` bytes, without its BOM and with `\\n` line ends."""
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path}: larger than the limit of {limit / MEGABYTE:g} MB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        message = f"{path}: byte {error.start} is not UTF-8 text. Save the file as UTF-8."
        raise InputError(message) from error
