"""A pool of processes on this machine."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, suppress
from functools import partial
from multiprocessing.managers import BaseManager
from typing import Any, Self, TypeVar

from playprobe.core.errors import TargetError

Outcome = TypeVar("Outcome")

_LIVES = 3
_SECONDS_TO_CLEAN_UP = 10


class LocalPool:
    """Each thread minds one process, since one death would break a pool of several."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._context = multiprocessing.get_context("spawn")
        self._lifeline, self._holding = self._context.Pipe(duplex=False)
        self._threads = ThreadPoolExecutor(size)
        self._own = threading.local()
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._stack, self._lifeline:
            self._threads.shutdown(wait=False, cancel_futures=True)
            self._holding.close()
            self._threads.shutdown()

    def submit(self, task: Callable[[], Outcome]) -> Future[Outcome]:
        return self._threads.submit(self._run, task)

    def share(self, make: Callable[[], object]) -> Callable[..., Any]:
        manager = _Manager(ctx=self._context)
        manager.start(_hold_on, (self._lifeline,))
        self._stack.enter_context(manager)
        return partial(_call, manager.host(make))  # type: ignore[attr-defined]

    def _run(self, task: Callable[[], Outcome]) -> Outcome:
        for _ in range(_LIVES):
            if self._holding.closed:
                break
            if not getattr(self._own, "process", None):
                fresh = ProcessPoolExecutor(1, self._context, _hold_on, (self._lifeline,))
                self._own.process = self._stack.enter_context(fresh)
            try:
                outcome: Outcome = self._own.process.submit(_interruptibly, task).result()
                return outcome
            except BrokenProcessPool:
                self._own.process = None
        raise TargetError(f"A worker died {_LIVES} times at the same task. Is memory short?")


class _Host:
    """The manager serves each caller on a thread of its own."""

    def __init__(self, make: Callable[[], object]) -> None:
        self._object, self._lock = make(), threading.Lock()

    def call(self, method: str, *arguments: object) -> object:
        with self._lock:
            return getattr(self._object, method)(*arguments)


class _Manager(BaseManager):
    pass


_Manager.register("host", _Host)


def _call(host: _Host, method: str, *arguments: object) -> Any:
    return host.call(method, *arguments)


def _hold_on(lifeline: Any) -> None:
    """The pool alone says when to stop, by closing the line. Its death closes that too."""
    signal.signal(signal.SIGINT, _unheeded)
    signal.signal(signal.SIGTERM, _unheeded)

    def watch() -> None:
        with suppress(EOFError, BrokenPipeError):
            lifeline.recv()
        if sys.platform == "win32":  # There, `kill` runs no handler.
            signal.raise_signal(signal.SIGTERM)
        else:
            os.kill(os.getpid(), signal.SIGTERM)
        threading.Event().wait(_SECONDS_TO_CLEAN_UP)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _interruptibly(task: Callable[[], Outcome]) -> Outcome:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return task()
    finally:
        signal.signal(signal.SIGTERM, _unheeded)


def _unheeded(*_: object) -> None:
    """Unlike `SIG_IGN`, this is not passed on to the engines that a task starts."""
