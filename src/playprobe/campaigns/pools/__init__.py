"""Where tasks run: in processes on this machine, or on a Dask cluster."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

from playprobe.campaigns.pools.local import LocalPool
from playprobe.core.errors import require

Outcome = TypeVar("Outcome")


class Pool(Protocol):
    @property
    def size(self) -> int:
        """How many tasks run at once."""

    def submit(self, task: Callable[[], Outcome]) -> Future[Outcome]:
        """A task whose process dies is run again. After a few deaths it raises `TargetError`."""

    def share(self, make: Callable[[], object]) -> Callable[..., Any]:
        """Make an object that all tasks can reach. What is returned calls its methods by name."""


def open_pool(size: int, cluster: str | None) -> AbstractContextManager[Pool]:
    """Leaving it stops the tasks that still run."""
    if cluster is None:
        return LocalPool(size)
    require("distributed", "cluster")
    from playprobe.campaigns.pools.cluster import ClusterPool

    return ClusterPool(cluster)
