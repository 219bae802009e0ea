"""Covariances that are of low rank plus a diagonal, and inference with them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg
from sklearn.utils.extmath import randomized_svd

from graphdl.graphs.basis import RotationBasis
from graphdl.restoration.solve import conditional_mean

MAX_EXACT_SIDE = 1500


@dataclass(eq=False)
class Covariance:
    """F'F + diag(d), on the nodes or, if `basis` is given, on its coefficients."""

    factors: np.ndarray
    diagonal: np.ndarray
    basis: RotationBasis | None = None

    def truncated(self, rank: int) -> "Covariance":
        """Keep the leading principal axes, and move the others' variance to the diagonal."""
        rows = self.factors
        if len(rows) <= rank:
            return self
        if min(rows.shape) > MAX_EXACT_SIDE:
            _, values, axes = randomized_svd(rows, rank, n_iter=2, random_state=0)
            factors = values[:, None] * axes
        elif len(rows) < rows.shape[1]:
            factors = np.linalg.eigh(rows @ rows.T)[1][:, -rank:].T @ rows
        else:
            values, axes = np.linalg.eigh(rows.T @ rows)
            factors = np.sqrt(np.maximum(values[-rank:, None], 0)) * axes[:, -rank:].T
        lost = np.maximum(column_energies(rows) - column_energies(factors), 0)
        return Covariance(np.ascontiguousarray(factors), self.diagonal + lost, self.basis)

    def dense(self) -> np.ndarray:
        """The N x N matrix on the nodes."""
        matrix = self.factors.T @ self.factors + np.diag(self.diagonal)
        return _on_nodes(self.basis, _on_nodes(self.basis, matrix).T)


class Precision:
    """(C + σ²I)⁻¹ as an operator on rows of node values, by Woodbury's identity."""

    def __init__(self, covariance: Covariance, noise_variance: float = 0.0) -> None:
        self.basis = covariance.basis
        self.weights = 1 / (covariance.diagonal + noise_variance)
        roots = np.sqrt(self.weights)
        scaled = covariance.factors * roots
        core = np.linalg.cholesky(np.eye(len(scaled)) + scaled @ scaled.T)
        self.factors = linalg.solve_triangular(core, scaled, lower=True, check_finite=False) * roots

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        rows = rows if self.basis is None else self.basis.transform(rows)
        product = rows * self.weights
        product -= rows @ self.factors.T @ self.factors
        return _on_nodes(self.basis, product)

    @cached_property
    def diagonal(self) -> np.ndarray:
        weights = self.weights if self.basis is None else self.basis.node_means(self.weights)
        return weights - column_energies(_on_nodes(self.basis, self.factors))

    def trace_after(self, changes: np.ndarray) -> np.ndarray:
        """Roughly the trace, if each row of `changes` were added to the covariance's diagonal."""
        diagonal = self.weights - column_energies(self.factors)
        return np.sum(diagonal / np.maximum(1 + changes * diagonal, 1e-3), axis=-1)

    def fill(self, deviations: np.ndarray) -> np.ndarray:
        """Replace NaN by the Gaussian conditional mean."""
        return conditional_mean(self, lambda rows: rows / self.diagonal, deviations)


def column_energies(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", rows, rows)


def _on_nodes(basis: RotationBasis | None, rows: np.ndarray) -> np.ndarray:
    return rows if basis is None else basis.inverse_transform(rows)
