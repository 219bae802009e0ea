"""Threads, memory and time of a job, from the size of its data.

These are generous estimates, which a retry doubles.
"""

from graphdl.cache.artifacts import Cost
from graphdl.experiments.loading import Setting

_INTERPRETER_MB = 500
_FLOP_PER_MINUTE = 3e11  # a slow core, well below its peak
_THREADED_FLOP = 1e12


def estimate(setting: Setting, fits: int, dense_copies: int, group: str | None = None) -> Cost:
    """The cost of `fits` passes of a solver over the data.

    `dense_copies` counts the square arrays that the job holds, on nodes for signals and on rows
    for tables. A tiny job joins `group`.
    """
    (rows, columns), split, graph = setting.size, setting.config.split, setting.config.graph
    is_table = setting.data.holds == "table"
    side = min(rows, 3000) if is_table else min(columns, 5000)
    problems = split.repeats if setting.data.generated else 1
    numbers = (2.5 + problems) * rows * columns + dense_copies * side**2
    per_fit = 40 * rows * columns * side
    if is_table:
        # A table has a graph for each part and σ, and three values of σ are usual.
        graphs = 3 * split.repeats * (split.folds + 1)
        degree = rows // 3 if graph.kind == "gaussian" else 2 * graph.n_neighbors
        numbers += rows * (1.5 * graphs * degree + 400)  # and Krylov or Nyström vectors
        per_fit = 100_000 * rows * columns
    width = 4 if getattr(setting.data, "dtype", None) == "float32" else 8
    is_tiny = fits * per_fit < _THREADED_FLOP and numbers < 1e8
    return Cost(
        threads=4 if fits and per_fit > _THREADED_FLOP else 1,
        mem_mb=_INTERPRETER_MB + int(numbers * width / 1e6),
        minutes=10 + int(fits * per_fit / _FLOP_PER_MINUTE),
        group=group if is_tiny else None,
        priority=(rows * columns).bit_length(),  # long jobs start early, so none is left to the end
    )
