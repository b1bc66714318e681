"""Keeps Ctrl-C from cutting a file in two."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A Ctrl-C or SIGTERM in this block takes effect as it ends."""
    waiting: list[int] = []
    with ExitStack() as stack:
        stack.callback(lambda: signal.raise_signal(waiting[0]) if waiting else None)
        # Only the main thread is ever interrupted.
        if threading.current_thread() is threading.main_thread():
            for each in (signal.SIGINT, signal.SIGTERM):
                if callable(handler := signal.getsignal(each)):
                    stack.callback(signal.signal, each, handler)
                    signal.signal(each, lambda number, _: waiting.append(number))
        yield
