"""Plain statistics of training signals, which are rows with NaN for gaps."""

import numpy as np

from graphdl.errors import InputError

# The most values that a covariance is learned from.
MAX_TRAINING_VALUES = 2**25


def spaced_indices(n_rows: int, n_nodes: int, max_values: int) -> np.ndarray:
    """As many evenly spaced rows as hold `max_values`, and at least two."""
    count = min(n_rows, max(2, max_values // n_nodes))
    return np.linspace(0, n_rows - 1, count).round().astype(int)


def evenly_spaced(rows: np.ndarray, max_values: int) -> np.ndarray:
    """A float64 copy of as many rows as hold `max_values`, and at least of two, in order."""
    return rows[spaced_indices(len(rows), rows.shape[1], max_values)].astype(float, copy=False)


def observed_means(signals: np.ndarray) -> np.ndarray:
    """Each node's mean. A node that was never observed takes the mean of all values."""
    observed = ~np.isnan(signals)
    counts = observed.sum(axis=0)
    if not counts.any():
        raise InputError("the training signals hold nothing but NaN")
    totals = signals.sum(axis=0, where=observed, dtype=np.float64)
    return np.where(counts > 0, totals / np.maximum(counts, 1), totals.sum() / counts.sum())


def node_units(signals: np.ndarray) -> np.ndarray:
    """Each node's standard deviation. A node that never varies takes the others' median."""
    rows = evenly_spaced(signals, MAX_TRAINING_VALUES)
    varies = np.fmax.reduce(rows) > np.fmin.reduce(rows)
    if not varies.any():
        return np.ones(len(varies))
    units = np.nanstd(rows[:, varies], axis=0)
    result = np.full(len(varies), np.median(units))
    result[varies] = units
    return result


def shrinkage_rule(rows: np.ndarray) -> float:
    """Ledoit and Wolf's weight for the identity, from the Gram matrix of a few complete rows."""
    n_rows, n_nodes = rows.shape
    rows = evenly_spaced(rows, 256 * n_nodes)
    rows -= rows.mean(axis=0)
    gram = rows @ rows.T / len(rows)
    energy = np.vdot(gram, gram)
    distance = energy - gram.trace() ** 2 / n_nodes
    uncertainty = (len(rows) * np.sum(gram.diagonal() ** 2) - energy) / n_rows
    return float(np.clip(uncertainty / distance, 1e-3, 1)) if distance > 0 and n_rows > 2 else 1.0
