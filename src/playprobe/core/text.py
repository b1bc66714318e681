"""Text from users or the app under test, made safe to show."""

from collections.abc import Iterable

from playprobe.core.secrets import hide_in_urls


def printable(text: str) -> str:
    """With control characters written as escapes, so that they steer no terminal or parser."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def fit_to_show(text: str) -> str:
    """Printable, and without the passwords and tokens of its URLs."""
    return printable(hide_in_urls(text))


def listed(names: Iterable[str], most: int = 10) -> str:
    """Such as `a, b and 3 more`."""
    names = list(names)
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)
