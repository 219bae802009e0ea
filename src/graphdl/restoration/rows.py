"""Restoring many rows in blocks."""

from collections.abc import Callable

import numpy as np

from graphdl.threads import map_blocks

BLOCK_VALUES = 2**16


def in_blocks(
    restore: Callable[[np.ndarray], np.ndarray], signals: np.ndarray, mean: np.ndarray
) -> np.ndarray:
    """Apply `restore` to the deviations from `mean`, a few rows at a time."""
    result = np.empty(signals.shape, signals.dtype)

    def work(rows: slice) -> None:
        result[rows] = restore(signals[rows] - mean) + mean

    map_blocks(work, len(signals), max(16, BLOCK_VALUES // len(mean)))
    return result
