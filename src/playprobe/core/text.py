"""Text from users or the app under test, made safe to show."""


def printable(text: str) -> str:
    """With control characters written as escapes, so that they steer no terminal or parser."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)
