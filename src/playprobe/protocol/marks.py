"""Events about a stream, not from it. A trace keeps them, so it is judged as the stream was."""

from playprobe.core.event import Topic
from playprobe.oracle import monitor


class Mark:
    START = monitor.START
    """A watch began: `source`, and the `topics` that it listened to."""
    BEGIN = monitor.BEGIN
    """The first message of a recording came here, on whatever topic."""
    GAP = monitor.GAP
    """Messages may be missing from here on, so every signal is unknown until its next one."""
    NOTE = "/playprobe/note"
    """`text`, for the result's notes."""
    DOUBT = "/playprobe/doubt"
    """`text`: why a pass would be no answer. With `topic`, only for the rules that read it."""
    END = monitor.END
    """The stream lasted until here."""


MARKS = frozenset((Mark.START, Mark.BEGIN, Mark.GAP, Mark.NOTE, Mark.DOUBT, Mark.END))
STARTS = frozenset((Mark.START, Mark.BEGIN, Topic.RESET.value))
"""A recording that has one of these says itself where it begins."""


class Live:
    """What only a live stream carries. No trace keeps these."""

    TICK = "/playprobe/tick"
    """The link was alive until here, and everything before has been delivered."""
    RETAINED = "/playprobe/retained"
    """A topic and the message that the broker had kept for it."""
    COMMAND = "/playprobe/command"
    """A test starts or stops."""
    DRAINED = "/playprobe/drained"
    """The answer to `Stream.drain`."""
