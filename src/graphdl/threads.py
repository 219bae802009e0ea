"""Running blocks of rows on as many threads as the BLAS library may use."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Lock
from typing import TypeVar

import numpy  # noqa: F401  (loads the BLAS library that the controller looks for)
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

# The BLAS limit is global, so only one caller at a time may lower and restore it.
_pool_in_use = Lock()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@cache
def _cores() -> int:
    return cpu_count()


def thread_count() -> int:
    """The limit set by `OMP_NUM_THREADS` or threadpoolctl, and at most the usable cores."""
    limits = [library.num_threads for library in _blas().lib_controllers]
    # Apple's BLAS reports no limit.
    limits = limits or [int(os.environ.get("OMP_NUM_THREADS") or _cores())]
    return max(1, min(*limits, _cores()))


def map_blocks(work: Callable[[slice], Result], length: int, block_size: int) -> list[Result]:
    """Call `work` on consecutive slices of `range(length)`, and list the results in order.

    The slices are of about equal size, at most `block_size`, and do not depend on the number
    of threads. BLAS runs on one thread within each. No length at all gives one empty slice.
    """
    count = -(-length // max(block_size, 1))
    if count <= 1:
        return [work(slice(0, length))]
    # An even number of blocks keeps two threads busy to the end.
    count = min(count + count % 2, length)
    blocks = [slice(length * i // count, length * (i + 1) // count) for i in range(count)]
    threads = min(thread_count(), count)
    if threads == 1 or not _pool_in_use.acquire(blocking=False):
        return [work(block) for block in blocks]
    try:
        with _blas().limit(limits=1), ThreadPoolExecutor(threads) as pool:
            return list(pool.map(work, blocks))
    finally:
        _pool_in_use.release()
