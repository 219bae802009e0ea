"""Handling of signal rows that all restoration methods share."""

from collections.abc import Callable

import numpy as np

from graphdl.errors import InputError
from graphdl.threads import map_blocks

BLOCK_VALUES = 2**16


def evenly_spaced(rows: np.ndarray, max_values: int) -> np.ndarray:
    """A float64 copy of as many rows as hold `max_values`, and at least of two, in order."""
    count = min(len(rows), max(2, max_values // rows.shape[1]))
    return rows[np.linspace(0, len(rows) - 1, count).round().astype(int)].astype(float, copy=False)


def in_blocks(
    restore: Callable[[np.ndarray], np.ndarray], signals: np.ndarray, mean: np.ndarray
) -> np.ndarray:
    """Apply `restore` to the deviations from `mean`, a few rows at a time."""
    result = np.empty(signals.shape, signals.dtype)

    def work(rows: slice) -> None:
        result[rows] = restore(signals[rows] - mean) + mean

    map_blocks(work, len(signals), max(16, BLOCK_VALUES // len(mean)))
    return result


def observed_means(signals: np.ndarray) -> np.ndarray:
    """Each node's mean. A node that was never observed takes the mean of all values."""
    observed = ~np.isnan(signals)
    counts = observed.sum(axis=0)
    if not counts.any():
        raise InputError("the training signals hold nothing but NaN")
    totals = signals.sum(axis=0, where=observed, dtype=np.float64)
    return np.where(counts > 0, totals / np.maximum(counts, 1), totals.sum() / counts.sum())


def checked_times(times: object, n_rows: int) -> np.ndarray:
    """The rows' times in sampling steps. None means one step from each row to the next."""
    if times is None:
        return np.arange(n_rows, dtype=float)
    steps = np.asarray(times)
    if steps.dtype.kind not in "iuf" or steps.shape != (n_rows,):
        raise InputError(
            f"times must be {n_rows} numbers, one a row, not {steps.dtype} of shape {steps.shape}"
        )
    steps = steps.astype(float)
    wrong = ~np.isfinite(steps) | ~(np.diff(steps, prepend=-np.inf) > 0)
    if wrong.any():
        raise InputError(f"times must ascend, but row {wrong.argmax()} has {steps[wrong][0]:g}")
    return steps
