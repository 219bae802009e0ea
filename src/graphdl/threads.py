"""Running blocks of rows on as many threads as the BLAS library may use."""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from threading import Lock
from typing import TypeVar

import scipy.linalg  # noqa: F401  (loads both BLAS libraries that the controller looks for)
from threadpoolctl import ThreadpoolController

from graphdl.machine import usable_cores

Result = TypeVar("Result")

# The BLAS limit is global, so only one caller at a time may lower and restore it.
_pool_in_use = Lock()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@cache
def _cores() -> int:
    return usable_cores()


@cache
def _pool() -> ThreadPoolExecutor:
    """Kept between calls: a new thread often shares its parent's core for some milliseconds."""
    return ThreadPoolExecutor(_cores())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # threads do not survive a fork


def thread_count() -> int:
    """The limit set by `OMP_NUM_THREADS` or threadpoolctl, and at most the usable cores."""
    limits = [library.num_threads for library in _blas().lib_controllers]
    # Apple's BLAS reports no limit.
    limits = limits or [int(os.environ.get("OMP_NUM_THREADS") or _cores())]
    return max(1, min(*limits, _cores()))


def one_thread(when: bool = True) -> AbstractContextManager[object]:
    """A context for many small products, which BLAS threads only slow down."""
    return _blas().limit(limits=1) if when else nullcontext()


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
        with one_thread():
            return _share_out(work, blocks, threads)
    finally:
        _pool_in_use.release()


def _share_out(work: Callable[[slice], Result], blocks: list[slice], threads: int) -> list[Result]:
    """The caller works too, so that one thread fewer has to be woken and given a core."""
    waiting = deque(enumerate(blocks))
    results: dict[int, Result] = {}
    failures: dict[int, Exception] = {}

    def drain() -> None:
        while not failures:
            try:
                index, block = waiting.popleft()
            except IndexError:
                return
            try:
                results[index] = work(block)
            except Exception as error:
                failures[index] = error

    helpers = [_pool().submit(drain) for _ in range(threads - 1)]
    try:
        drain()
    finally:
        waiting.clear()
        wait([helper for helper in helpers if not helper.cancel()])
    if failures:
        raise failures[min(failures)]
    return [results[index] for index in range(len(blocks))]
