"""Fits run side by side, and each runs only once. No result depends on their order."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from threading import Lock, Semaphore
from typing import Any, cast

MAX_THREADS = 8

# A job needs a core to run, and lends it while it waits. More would only fight over the GIL.
_cores = Semaphore(min(os.cpu_count() or 1, MAX_THREADS))
_has_core = ContextVar("has_core", default=False)


def shared[F: Callable[..., Any]](fit: F) -> F:
    """Remember the result on the first argument. A thread that asks meanwhile waits for it."""

    @wraps(fit)
    def remembered(owner: object, *arguments: Hashable) -> Any:
        slots = vars(owner).setdefault("_shared", {})
        lock, result = slots.setdefault((fit, *arguments), (Lock(), []))
        if not lock.acquire(blocking=False):
            with _waiting():
                lock.acquire()
        try:
            if not result:
                result.append(fit(owner, *arguments))
        finally:
            lock.release()
        return result[0]

    return cast(F, remembered)


def in_parallel[T, R](function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Threads are enough, since NumPy and LightGBM release the GIL."""

    def on_a_core(item: T) -> R:
        _has_core.set(True)
        with _cores:
            return function(item)

    with _waiting(), ThreadPoolExecutor(MAX_THREADS) as pool:
        return list(pool.map(on_a_core, items))


@contextmanager
def _waiting() -> Iterator[None]:
    if _has_core.get():
        _cores.release()
    try:
        yield
    finally:
        if _has_core.get():
            _cores.acquire()
