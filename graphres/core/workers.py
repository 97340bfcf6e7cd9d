"""Where work runs: threads, processes, or a Dask cluster. Results always come in the order of their inputs."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from itertools import chain, islice
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from graphres.core.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

SECONDS_TO_CONNECT = 10

_clients: list[Any] = []


class _OneBlasThread:
    """A context in which matrix products use one thread. How a product is split over threads changes its last bits.

    The limit is the whole process's, so it lasts until the last thread has left.
    """

    def __init__(self) -> None:
        self._lock, self._inside = threading.Lock(), 0
        self._pools: ThreadpoolController | None = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._pools = self._pools or ThreadpoolController()  # it reads the list of all loaded libraries
                self._limit = self._pools.limit(limits=1, user_api="blas")
            self._inside += 1

    def __exit__(self, *failure: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()


@contextmanager
def cluster(scheduler: str | None) -> Iterator[None]:
    """Send the `spread` calls inside to this Dask scheduler, if there is one."""
    if scheduler is None:
        yield
        return
    try:
        from distributed import Client

        client = Client(scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except ImportError:
        raise InputError("--scheduler needs Dask. Install graphres with its `dask` extra.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    _clients.append(client)
    try:
        yield
    finally:
        _clients.pop().close()


def clustered() -> bool:
    return bool(_clients)


def threaded(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map on every core of this machine. For work that releases the GIL: kernels, numpy, polars."""
    rest = iter(items)
    first = list(islice(rest, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    items = chain(first, rest)
    with ThreadPoolExecutor(CORES) as pool:
        yield from _ahead(lambda item: pool.submit(copy_context().run, function, item), items, CORES + 1)


def spread(function: Callable[[Item], Result], items: Iterable[Item], *, holds_gil: bool = False) -> Iterator[Result]:
    """Map on the cluster if there is one, else on this machine. A task may run twice, and must be picklable."""
    if _clients:
        client = _clients[-1]
        width = 2 * max(1, sum(client.nthreads().values()))
        yield from _ahead(lambda item: client.submit(_Task(function, item), pure=False), items, width)
    elif holds_gil and CORES > 1:
        from joblib import Parallel, delayed

        yield from Parallel(CORES, return_as="generator", batch_size=1)(delayed(function)(item) for item in items)
    else:
        yield from threaded(function, items)


class _Task:
    """A call whose name and repr show none of its arguments, which Dask would write to its logs."""

    __name__ = "graphres"

    def __init__(self, function: Callable[[Any], Any], item: Any) -> None:
        self.function, self.item = function, item

    def __call__(self) -> Any:
        with one_blas_thread:
            return self.function(self.item)


def _ahead(submit: Callable[[Item], Any], items: Iterable[Item], width: int) -> Iterator[Any]:
    """Keep only `width` tasks in flight, so that memory follows the width and not the number of items."""
    running: deque[Any] = deque()
    for item in items:
        running.append(submit(item))
        if len(running) >= width:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()
