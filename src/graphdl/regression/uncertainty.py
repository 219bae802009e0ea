"""How far a new target may lie from a Gaussian process's estimate."""

from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from graphdl.regression.base import row_blocks

Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]

# A share of the kernel's diagonal that keeps the covariance positive definite under rounding.
JITTER = 1e-12


class Posterior:
    """The variances that are left once `known` points are seen, each with its own noise.

    The factor takes as much memory as the kernel matrix, so models compute it and do not keep it.
    """

    def __init__(self, kernel: Kernel, known: np.ndarray, noises: np.ndarray | float) -> None:
        self._kernel, self._known = kernel, known
        covariance = kernel(known, known)
        self._prior_variance = covariance[0, 0]
        covariance[np.diag_indices_from(covariance)] += noises + JITTER * self._prior_variance
        self.factor = linalg.cholesky(covariance.T, True, overwrite_a=True, check_finite=False)

    def variances(self, points: np.ndarray) -> np.ndarray:
        """The variance of the function at each point, without the noise."""
        explained = np.empty(len(points))
        for rows in row_blocks(len(points), len(self._known)):
            values = self._kernel(points[rows], self._known).T
            whitened = linalg.solve_triangular(self.factor, values, lower=True, check_finite=False)
            explained[rows] = np.einsum("ij,ij->j", whitened, whitened)
        return np.maximum(self._prior_variance - explained, 0)

    def left_out_variances(self) -> np.ndarray:
        """The variance of each known point's noisy target, given all the others."""
        return 1 / lapack.dpotri(self.factor, lower=True)[0].diagonal()
