"""What each node should read, judging by the nodes that it correlates with most."""

import numpy as np

from graphdl.samples import spaced_indices

N_NEIGHBOURS = 6
MAX_FITTED_ROWS, MAX_CORRELATED_VALUES = 3000, 2**23
BLOCK_NODES = 1024
LAG_SHARE = 0.01
# Fits and correlations cut values off at this many standard deviations.
CLIP = 5.0
RIDGE = 0.003
REWEIGHTINGS = 4


class Neighbourhood:
    """A robust regression of each node on its neighbours, fitted on the faulty record itself.

    Arrays have a row for each node. `series` is in standard deviations from the node's median, and
    has estimates wherever a reading is not `trusted`.
    """

    def __init__(self, readings: np.ndarray) -> None:
        n_rows, n_nodes = readings.shape
        self.trusted = np.ascontiguousarray(~np.isnan(readings).T)
        self.series = np.zeros((n_nodes, n_rows), dtype=np.float32)
        for node in np.flatnonzero(self.trusted.any(axis=1)):
            seen = self.trusted[node]
            self.series[node] = _bridged(_standardised(readings[seen, node]), seen)
        self.neighbours = _most_correlated(self.series)

    def residuals(self, node: int) -> np.ndarray:
        """The node's series less what its neighbours suggest."""
        own, others = self.series[node], self.series[self.neighbours[node]]
        rows = np.flatnonzero(self.trusted[node])
        if len(rows) < 4 * (len(others) + 1):
            return own.copy()
        rows = rows[spaced_indices(len(rows), 1, MAX_FITTED_ROWS)]
        design = np.vstack([others[:, rows].clip(-CLIP, CLIP), np.ones(len(rows))])
        target = own[rows].clip(-CLIP, CLIP)
        weights, ridge = np.ones(len(rows)), RIDGE * np.eye(len(design))
        for _ in range(REWEIGHTINGS):
            weighted = design * (weights / weights.sum())
            slopes = np.linalg.solve(weighted @ design.T + ridge, weighted @ target)
            errors = np.abs(target - slopes @ design)
            # Cauchy's weights, which all but ignore a stretch that is far off.
            weights = 1 / (1 + (errors / (3 * np.median(errors) + 1e-3)) ** 2)
        slopes = slopes.astype(np.float32)
        return own - slopes[:-1] @ others - slopes[-1]

    def distrust(self, node: int, cells: np.ndarray | slice) -> None:
        """Stop using these readings, so that they do not put the node's neighbours in the wrong."""
        self.trusted[node, cells] = False
        self.estimate(node)

    def estimate(self, node: int) -> None:
        """Renew the estimates in the node's series."""
        seen = self.trusted[node]
        if seen.any() and not seen.all():
            residuals = self.residuals(node)
            self.series[node] += _bridged(residuals[seen], seen) - residuals


def _standardised(values: np.ndarray) -> np.ndarray:
    low, median, high = np.quantile(values, [0.02, 0.5, 0.98])
    reach = (high - low) / 2
    spread = values.clip(low - reach, high + reach).std() if reach else values.std()
    return ((values - median) / (spread or 1.0)).clip(-1e6, 1e6)


def _bridged(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The values at the places `seen`, joined by straight lines."""
    return values if seen.all() else np.interp(np.arange(len(seen)), np.flatnonzero(seen), values)


def _most_correlated(series: np.ndarray) -> np.ndarray:
    n_nodes, n_rows = series.shape
    count = min(N_NEIGHBOURS, n_nodes - 1)
    # Changes are compared, since by their levels two nodes with offsets would seem most alike.
    rows = spaced_indices(n_rows, n_nodes, MAX_CORRELATED_VALUES)
    earlier = np.maximum(rows - max(1, round(LAG_SHARE * n_rows)), 0)
    sample = (series[:, rows] - series[:, earlier]).clip(-CLIP, CLIP)
    sample -= sample.mean(axis=1, keepdims=True)
    sample /= np.maximum(np.linalg.norm(sample, axis=1, keepdims=True), 1e-9)
    neighbours = np.empty((n_nodes, count), dtype=int)
    for start in range(0, n_nodes, BLOCK_NODES):
        nodes = np.arange(start, min(start + BLOCK_NODES, n_nodes))
        unlikeness = -np.abs(sample[nodes] @ sample.T)
        unlikeness[nodes - start, nodes] = np.inf
        neighbours[nodes] = unlikeness.argpartition(count, axis=1)[:, :count]
    return neighbours
