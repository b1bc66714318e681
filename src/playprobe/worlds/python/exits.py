"""Keeps a world that runs in this process from ending it with a status of its own, such as 0."""

import atexit
import ctypes
import faulthandler
import os
import platform
import sys
import threading
from typing import NoReturn

from playprobe.core.errors import Exit

_STDERR = 2
_OWN_PID, _EXIT = os.getpid(), os._exit
_NATIVE_EXIT = (
    b"Error: the world's native code called exit(), so there is no answer. For a replay, play it "
    b"in a process of its own; see docs/worlds.md.\n"
)


class ExitGuard:
    """A handler of C's `exit` must be gone before Python is, and only some libraries allow that."""

    def __init__(self) -> None:
        self._is_open = True
        self._handler = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self._on_native_exit)
        can_withdraw = sys.platform == "darwin" or platform.libc_ver()[0] == "glibc"
        self._libc = ctypes.CDLL(None) if can_withdraw else None
        if self._libc:
            self._libc["__cxa_atexit"](self._handler, None, self._handler)
        atexit.register(self.close)

    def arm(self) -> None:
        """Before each call, since another world may have closed."""
        os._exit = _quit

    def close(self) -> None:
        self._is_open, os._exit = False, _EXIT
        atexit.unregister(self.close)
        if self._libc:
            self._libc["__cxa_finalize"](self._handler)

    def _on_native_exit(self, _: object) -> None:
        if self._is_open and os.getpid() == _OWN_PID:
            try:
                os.write(_STDERR, _NATIVE_EXIT)
                faulthandler.dump_traceback(_STDERR, all_threads=False)
            finally:
                _EXIT(Exit.NO_ANSWER)


def _quit(status: int) -> NoReturn:
    if os.getpid() != _OWN_PID:
        _EXIT(status)
    if threading.current_thread() is threading.main_thread():
        raise SystemExit(status)
    _EXIT(status or Exit.NO_ANSWER)
