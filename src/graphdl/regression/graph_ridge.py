"""Laplacian-regularised least squares on explicit features, with leave-one-out estimates."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import linalg
from sklearn.utils import gen_batches

from graphdl.errors import InputError
from graphdl.graphs.laplacians import laplacian
from graphdl.graphs.weights import knn_graph

_BLOCK_ROWS = 2000
_SMALLEST_RIDGE = 1e-15
# Shares of the noise's energy that the graph term may cost, when β is learned.
_GRAPH_SHARES = (0.003, 0.03, 0.3, 3.0, 30.0)


class RidgeFit(NamedTuple):
    """The fit of every column of the samples at one β."""

    beta: float
    coefficients: np.ndarray
    explained: np.ndarray
    """S'Φ times the coefficients, whose leading eigenvectors are the best dictionary."""
    left_out: np.ndarray
    """Each column's estimate at each probe row, had that row's sample been left out."""


class GraphRidge:
    """Minimise ‖S − ΦB‖² + ridge ‖B‖² + β tr(B'Φ'LΦB) over B, with weighted rows.

    The rows come in random order. The first block of them are the probes that judge a fit.
    """

    def __init__(
        self,
        features: Callable[[np.ndarray], np.ndarray],
        points: np.ndarray,
        samples: np.ndarray,
        weights: np.ndarray,
        ridge: float,
    ) -> None:
        self._features, self._ridge, self._n_rows = features, ridge, len(points)
        roots = np.sqrt(weights)[:, None]
        first, *others = gen_batches(len(points), _BLOCK_ROWS)
        self._probes, self._probe_weights = samples[first], weights[first]
        self._probe_features = features(points[first])
        block = roots[first] * self._probe_features
        self._gram, self._moments = block.T @ block, block.T @ (roots * samples)[first]
        for rows in others:
            block = roots[rows] * features(points[rows])
            self._gram += block.T @ block
            self._moments += block.T @ (roots[rows] * samples[rows])
        self._roughness = np.zeros_like(self._gram)

    def add_graph(self, points: np.ndarray, metric: np.ndarray, n_neighbors: int) -> None:
        """Join neighbours among `points`, whose columns are weighted by `metric`."""
        graph = laplacian(knn_graph(points * metric, n_neighbors), "trace_scaled")
        nodes = self._features(points)
        for rows in gen_batches(len(points), _BLOCK_ROWS):
            self._roughness += nodes[rows].T @ (graph[rows] @ nodes)

    def fit(self, beta: float) -> RidgeFit:
        system = self._gram + beta * self._roughness
        # A ridge that is lost in rounding would leave the system indefinite.
        system[np.diag_indices_from(system)] += max(self._ridge, _SMALLEST_RIDGE * system.trace())
        try:
            factor = linalg.cholesky(system, check_finite=False)
        except linalg.LinAlgError as error:
            raise InputError(f"beta={beta:g} drowns the data in rounding: lower it") from error
        coefficients = linalg.cho_solve((factor, False), self._moments, check_finite=False)
        whitened = linalg.solve_triangular(factor, self._probe_features.T, "T", check_finite=False)
        leverages = self._probe_weights * np.einsum("ij,ij->j", whitened, whitened)
        residuals = self._probes - self._probe_features @ coefficients
        left_out = self._probes - residuals / np.maximum(1 - leverages, 1e-12)[:, None]
        return RidgeFit(beta, coefficients, self._moments.T @ coefficients, left_out)

    def fit_best(self) -> RidgeFit:
        """Raise β from 0 for as long as the last column's leave-one-out error falls."""
        best = self.fit(0.0)
        roughness = best.coefficients[:, -1] @ self._roughness @ best.coefficients[:, -1]
        if roughness <= np.finfo(float).eps * self._n_rows:
            return best
        for share in _GRAPH_SHARES:
            candidate = self.fit(float(share * self._ridge * self._n_rows / roughness))
            if self.error(candidate.left_out[:, -1]) >= self.error(best.left_out[:, -1]):
                break
            best = candidate
        return best

    def error(self, estimates: np.ndarray) -> float:
        """The mean squared error of estimates of the probes' last column."""
        squares = (estimates - self._probes[:, -1]) ** 2
        return float(np.average(squares, weights=self._probe_weights))
