"""Threads, memory and time of a job, from the size of its data.

These are generous estimates, which a retry doubles. They are no part of a job's identity.
"""

from dataclasses import dataclass

_INTERPRETER_MB = 500
_FLOP_PER_MINUTE = 3e11  # a slow core, well below its peak
_THREADED_FLOP = 1e12


@dataclass(frozen=True)
class Cost:
    threads: int
    mem_mb: int
    minutes: int
    tiny: bool  # worth sharing a cluster job with its neighbours


def estimate(
    shape: tuple[int, int],
    *,
    fits: int,
    dense_copies: int,
    regression: bool,
    width: int = 8,
    edges: int = 0,
) -> Cost:
    """The cost of `fits` passes of a solver over the data.

    `dense_copies` counts the square arrays that the job holds, on nodes for signals and on
    rows for tables, `width` is the bytes in a number, and `edges` counts those of all
    the graphs that it reads.
    """
    rows, columns = shape
    side = min(rows, 3000) if regression else min(columns, 5000)
    numbers = 3.5 * rows * columns + dense_copies * side**2 + 1.5 * edges
    if regression:
        numbers += 400 * rows  # neighbour graphs, and Krylov or Nyström vectors
        per_fit = 1e5 * rows * columns
    else:
        per_fit = 40 * rows * columns * side
    flop = fits * per_fit
    return Cost(
        threads=4 if fits and per_fit > _THREADED_FLOP else 1,
        mem_mb=_INTERPRETER_MB + int(numbers * width / 1e6),
        minutes=10 + int(flop / _FLOP_PER_MINUTE),
        tiny=flop < _THREADED_FLOP and numbers < 1e8,
    )
