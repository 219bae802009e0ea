"""Each node's readings as a unit vector, so that inner products are correlations."""

import numpy as np
from numpy.typing import ArrayLike

from graphdl.errors import InputError

BLOCK_VALUES = 2**18


def unit_deviations(signals: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return a row per node of deviations from its mean, scaled to norm 1, and their norms.

    A gap counts as the node's mean, and a constant node gives a zero row. The rows are float32,
    which is ample for correlations and halves the memory.
    """
    signals = np.asarray(signals)
    if signals.ndim != 2 or signals.size == 0:
        raise InputError(f"signals must be a matrix with a row each, not of shape {signals.shape}")
    n_signals, n_nodes = signals.shape
    rows = np.empty((n_nodes, n_signals), np.float32)
    norms = np.empty(n_nodes)
    step = max(1, BLOCK_VALUES // n_signals)
    for start in range(0, n_nodes, step):
        nodes = slice(start, start + step)
        block = np.array(signals[:, nodes], dtype=np.float64)
        if np.isinf(block).any():
            raise InputError(f"node {start + np.isinf(block).any(axis=0).argmax()} is infinite")
        # Subtracting a reading first makes a constant node exactly zero.
        block -= np.fmax.reduce(block, axis=0)
        gaps = np.isnan(block)
        block[gaps] = 0
        block -= block.sum(axis=0) / np.maximum(n_signals - gaps.sum(axis=0), 1)
        block[gaps] = 0
        norms[nodes] = np.linalg.norm(block, axis=0)
        rows[nodes] = (block / np.where(norms[nodes] > 0, norms[nodes], 1)).T
    return rows, norms
