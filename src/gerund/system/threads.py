"""Work spread over threads, in order and in bounded memory."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")
_counting = threading.Lock()
_limits: list[Any] = []


def usable_cores() -> int:
    return len(getattr(os, "sched_getaffinity", lambda _: range(os.cpu_count() or 1))(0))


@contextmanager
def sparing_cores() -> Iterator[None]:
    """Keep NumPy's products on one thread. Its idle ones spin, which slows a running encoder."""
    # The limit is the whole process's, so the last thread to leave lifts it.
    with _counting:
        _limits.append(_limits[0] if _limits else _thread_pools().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _counting:
            limit = _limits.pop()
            if not _limits:
                limit.restore_original_limits()


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def map_in_order(
    work: Callable[[Item], Done], items: Iterable[Item], workers: int
) -> Iterator[Done]:
    """Like `Executor.map`, but reading only a few items ahead of the caller."""
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Done]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            while pending and (len(pending) > 2 * workers or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
