"""The change of variables that makes GDLR safe on raw data."""

import numpy as np

from graphdl.graphs.eigenvectors import settle
from graphdl.regression.base import location_and_scale
from graphdl.regression.least_squares import RANK_TOLERANCE


class Whitening:
    """Uncorrelated features of unit variance, in order of principal components, and a unit target.

    `samples` holds them side by side, and `standardised` the features before they were mixed.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        self._mean, scale = location_and_scale(X)
        self._target_mean, self._target_scale = location_and_scale(y)
        self.standardised = (X - self._mean) / scale
        triangle = np.linalg.qr(self.standardised, mode="r")
        _, singular, axes = np.linalg.svd(triangle, full_matrices=False)
        # Constant features keep one column, of zeros.
        rank = max(1, int(np.count_nonzero(singular > RANK_TOLERANCE * singular[0])))
        deviations = singular[:rank, None] / np.sqrt(len(X)) if singular[0] > 0 else 1.0
        settle(singular[:rank], axes[:rank].T)
        mixing = (axes[:rank] / deviations).T
        self._forward = mixing / scale[:, None]
        self._backward = axes[:rank] * deviations * scale
        self.samples = np.column_stack(
            [self.standardised @ mixing, (y - self._target_mean) / self._target_scale]
        )

    def start(self, n_components: int | None) -> np.ndarray:
        """Orthonormal atoms and their weights: the least-squares direction comes first."""
        coefficients = self.samples[:, -1] @ self.samples[:, :-1] / len(self.samples)
        candidates = np.column_stack([coefficients, np.eye(len(coefficients))])
        atoms = np.linalg.qr(candidates)[0].T[:n_components]
        return np.column_stack([atoms, atoms @ coefficients])

    def restore(
        self, atoms: np.ndarray, coefficients: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """The atoms, coefficients and intercept in the data's own units."""
        coefficients = self._target_scale * self._forward @ coefficients
        intercept = float(self._target_mean - self._mean @ coefficients)
        return atoms @ self._backward, coefficients, intercept
