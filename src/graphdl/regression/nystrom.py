"""Explicit features φ whose inner products are a kernel's values."""

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from graphdl.regression.learned_kernel import LearnedKernel


class NystromFeatures:
    """φ(x) = F⁻¹ k(landmarks, x), with FF' the landmarks' own kernel matrix.

    They are exact for the landmarks. Those that add nothing beyond rounding are dropped.
    """

    def __init__(self, kernel: LearnedKernel, candidates: np.ndarray) -> None:
        factor, pivots, rank, _ = lapack.dpstrf(kernel.between(candidates, candidates), lower=True)
        self.chosen = pivots[:rank] - 1
        self.landmarks = candidates[self.chosen]
        self._kernel = kernel
        self._factor = np.asfortranarray(factor[:rank, :rank])

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """The features of warped rows, in rows."""
        values = self._kernel.between(points, self.landmarks)
        return linalg.solve_triangular(
            self._factor, values.T, lower=True, overwrite_b=True, check_finite=False
        ).T

    def on_landmarks(self, weights: np.ndarray) -> np.ndarray:
        """Turn weights of the features into weights of the kernel at each landmark."""
        return linalg.solve_triangular(self._factor, weights, trans="T", lower=True)
