"""Independent jobs on threads, with results that do not depend on the number of threads."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from graphdl.threads import map_blocks, one_thread

Job = TypeVar("Job")
Result = TypeVar("Result")


def each(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """BLAS gets one thread in every job, because its rounding depends on how many it has."""
    if len(jobs) <= 1:
        with one_thread():
            return [work(job) for job in jobs]
    return map_blocks(lambda block: work(jobs[block.start]), len(jobs), 1)
