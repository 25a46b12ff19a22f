"""Fits run side by side, and each runs only once. No result depends on their order."""

from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from threading import Lock
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")

MAX_THREADS = 8


def shared(fit: F) -> F:
    """Remember the result on the first argument. A thread that asks meanwhile waits for it."""

    @wraps(fit)
    def remembered(owner: object, *arguments: Hashable) -> Any:
        slots = vars(owner).setdefault("_shared", {})
        lock, result = slots.setdefault((fit, *arguments), (Lock(), []))
        with lock:
            if not result:
                result.append(fit(owner, *arguments))
        return result[0]

    return cast(F, remembered)


def in_parallel(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Threads are enough, since NumPy and LightGBM release the GIL."""
    with ThreadPoolExecutor(MAX_THREADS) as pool:
        return list(pool.map(function, items))
