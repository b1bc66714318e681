"""Tells a page that hangs from one that is slow because of Playprobe or a busy machine."""

import asyncio
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession

from playprobe.core.errors import TargetError

_LOOKS = 8
_LEAST_WORK_SECONDS = 0.01
_LEAST_PATIENCE_SECONDS = 60.0


class StallError(TargetError):
    """The page neither answers nor computes, so it cannot be told whose fault that is."""


async def watch(
    session: CDPSession,
    tasks: Collection[asyncio.Future[Any]],
    seconds: float,
    progress: Callable[[], object],
) -> None:
    """Wait for one of the tasks.

    Raises TimeoutError once the page's thread has used `seconds` of CPU time while `progress`
    stayed the same. The time before the first look is not known, and is taken to be all used.
    """
    pause, patience = seconds / _LOOKS, max(2 * seconds, _LEAST_PATIENCE_SECONDS)
    state, first, last, last_worked = progress(), None, 0.0, time.monotonic()
    while not (await asyncio.wait(tasks, timeout=pause, return_when="FIRST_COMPLETED"))[0]:
        used = await _thread_seconds(session, pause)
        if state != (state := progress()):
            first, last_worked = None, time.monotonic()
        if used is not None and used > last + _LEAST_WORK_SECONDS:
            first, last, last_worked = used if first is None else first, used, time.monotonic()
            if used - first + pause >= seconds:
                raise TimeoutError
        if time.monotonic() - last_worked > patience:
            raise StallError(
                f"The page did not answer for {patience:g} s, and used no CPU time. It may wait "
                "for a server or for drawing. If it is slow, raise hang_timeout."
            )


async def _thread_seconds(session: CDPSession, timeout: float) -> float | None:
    """The browser answers this even in the middle of a script."""
    with suppress(TimeoutError):
        answer = await asyncio.wait_for(session.send("Performance.getMetrics"), max(timeout, 5))
        return next((m["value"] for m in answer["metrics"] if m["name"] == "ThreadTime"), None)
    return None
