"""A pool on a Dask cluster."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, Self, TypeVar
from uuid import uuid4

import distributed

from playprobe.core.errors import InputError, TargetError

Outcome = TypeVar("Outcome")

_SECONDS_TO_CONNECT = 10


class ClusterPool:
    def __init__(self, address: str) -> None:
        self._stack = ExitStack()
        try:
            client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except ValueError as error:
            raise InputError(
                f"--cluster {address}: {error}. Write it like tcp://host:8786."
            ) from error
        except OSError as error:
            message = f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
            raise TargetError(message) from error
        self._client = self._stack.enter_context(client)
        self.size: int = sum(client.nthreads().values())
        if not self.size:
            self._stack.close()
            raise TargetError(f"{address} has no workers. Start one with `dask worker {address}`.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        # A scheduler that is gone has nothing left to clean up.
        with suppress(OSError):
            self._stack.close()

    def submit(self, task: Callable[[], Outcome]) -> Future[Outcome]:
        ours: Future[Outcome] = Future()

        def settle(theirs: distributed.Future) -> None:
            try:
                ours.set_result(theirs.result())
            except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
                ours.set_exception(TargetError(f"The cluster lost a task: {error}"))
            except Exception as error:
                ours.set_exception(error)

        theirs = self._client.submit(task, pure=False)
        self._stack.callback(theirs.release)
        theirs.add_done_callback(settle)
        return ours

    def share(self, make: Callable[[], object]) -> Callable[..., Any]:
        """It lives on the scheduler, which outlasts any worker."""
        name = f"playprobe-{uuid4()}"
        self._client.run_on_scheduler(_host, name, make)
        self._stack.callback(self._client.run_on_scheduler, _drop, name)
        return _Caller(name, self._client)


class _Caller:
    def __init__(self, name: str, client: distributed.Client | None = None) -> None:
        self._name, self._client = name, client

    def __reduce__(self) -> tuple[Callable[[], "_Caller"], tuple[()]]:
        return partial(_Caller, self._name), ()

    def __call__(self, method: str, *arguments: object) -> Any:
        self._client = self._client or distributed.get_client()
        return self._client.run_on_scheduler(_call, self._name, method, arguments)


def _host(name: str, make: Callable[[], object], dask_scheduler: Any) -> None:
    dask_scheduler.extensions[name] = make()


def _drop(name: str, dask_scheduler: Any) -> None:
    del dask_scheduler.extensions[name]


def _call(name: str, method: str, arguments: tuple[object, ...], dask_scheduler: Any) -> object:
    return getattr(dask_scheduler.extensions[name], method)(*arguments)
