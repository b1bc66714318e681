"""Breaks off a call into a world that runs in this process, if it never returns.

Native code cannot be broken off, and may keep every Python thread from running. So the watch keeps
putting off a timer of `faulthandler`, which needs no such thread to name the place and exit with 1.
"""

import ctypes
import faulthandler
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

from playprobe.worlds.python.exits import ExitGuard

T = TypeVar("T")

_LOOKS = 30
_IDLE = 0.02
"""A call that gets less than this share of a processor is waiting, and not just slowed down."""
_COLD_PATIENCE = 4
"""The first call of a method may load or compile."""
_LAST_PATIENCE, _LEAST_LAST_SECONDS = 10, 60.0
"""Before the process is ended. Generous, since a busy machine cannot be allowed for here."""
_STDERR = 2


class Hang(BaseException):
    """No `Exception`, which the world's own handlers would catch."""

    seconds = 0.0
    stuck_in: tuple[FrameType, ...] = ()
    """The frames that were under way all the time, from the outermost."""


class Watchdog:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._calls: Counter[str] = Counter()
        self._under_way: tuple[str, int, int] | None = None
        """A method, the number of its call, and the thread."""
        self._stuck_in: tuple[FrameType, ...] = ()
        self._closed = threading.Event()
        self._exits = ExitGuard()
        self._last_seconds = max(_LAST_PATIENCE * seconds, _LEAST_LAST_SECONDS)
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        _end_process_in(self._last_seconds)
        self._watcher.start()
        if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
            # With a handler, this otherwise ignored signal ends a wait in the system.
            signal.signal(signal.SIGURG, lambda *_: None)
            signal.signal(signal.SIGTSTP, _suspend)

    def call(self, method: Callable[..., T], *arguments: object) -> T:
        """Raises `Hang` once it has computed, or waited, for too long."""
        name = getattr(method, "__name__", "")
        self._calls[name] += 1
        try:
            try:
                self._under_way = name, self._calls[name], threading.get_ident()
                self._exits.arm()
                return method(*arguments)
            finally:
                self._under_way = None
        except Hang as hang:
            hang.seconds, hang.stuck_in = self._seconds, self._stuck_in
            raise

    def close(self) -> None:
        self._closed.set()
        self._watcher.join()
        self._exits.close()
        faulthandler.cancel_dump_traceback_later()

    def _watch(self) -> None:
        pause, watched, spent, used = self._seconds / _LOOKS, None, 0.0, 0.0
        while not self._closed.wait(pause):
            before, used = used, time.process_time() - time.thread_time()
            call, work = self._under_way, used - before
            _end_process_in(self._last_seconds - (spent if call == watched else 0))
            if call is None:
                continue
            _, number, thread = call
            stack = _stack_of(thread)
            if call != watched:
                watched, spent, self._stuck_in = call, 0.0, stack
                continue
            self._stuck_in = tuple(frame for frame in self._stuck_in if frame in stack)
            spent += pause if work < _IDLE * pause else min(work, pause)
            patience = self._seconds * (_COLD_PATIENCE if number == 1 else 1)
            if spent >= patience and call == self._under_way:
                _interrupt(thread)


def _end_process_in(seconds: float) -> None:
    faulthandler.dump_traceback_later(max(seconds, 0.001), exit=True, file=_STDERR)


def _suspend(*_: object) -> None:
    """The time after Ctrl-Z is no hang. The watch sets the timer anew afterwards."""
    faulthandler.cancel_dump_traceback_later()
    if sys.platform != "win32":
        signal.raise_signal(signal.SIGSTOP)


def _stack_of(thread: int) -> tuple[FrameType, ...]:
    frame, frames = sys._current_frames().get(thread), []
    while frame:
        frames.append(frame)
        frame = frame.f_back
    return tuple(reversed(frames))


def _interrupt(thread: int) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Hang))
    if sys.platform != "win32":
        signal.pthread_kill(thread, signal.SIGURG)
