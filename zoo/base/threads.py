"""Spreads work that releases the interpreter's lock, as NumPy's and OpenCV's does, over cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 16


def thread_count() -> int:
    """One for each core, unless OMP_NUM_THREADS asks for fewer."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(min(int(asked) if asked.isdigit() else MOST_THREADS, os.cpu_count() or 1), 1)


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Calls a function on each item, on as many cores as `OMP_NUM_THREADS` allows.

    Args:
        work: it gains only where it spends its time in NumPy, OpenCV or the like.
        items: such as batches of frames.

    Returns:
        The results, in the items' order.

    Example:
        ```python
        frames = zoo.testing.sample_data().pictures()
        coldest = zoo.in_threads(lambda batch: np.nanmin(batch.kelvin()), frames.batches(16))
        ```
    """
    items = list(items)
    if min(len(items), thread_count()) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(work, items))
