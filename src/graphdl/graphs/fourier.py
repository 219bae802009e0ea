"""The graph Fourier transform."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, sparse

from graphdl.errors import InputError
from graphdl.graphs.eigenvectors import settle
from graphdl.graphs.validation import SYMMETRY_TOLERANCE, as_signals

# The decomposition holds three N x N arrays: 2.4 GB at this size.
MAX_NODES = 10_000


@dataclass(eq=False)
class FourierBasis:
    """L = U Λ U', with ascending eigenvalues and the eigenvectors in columns."""

    eigenvalues: np.ndarray
    eigenvectors: np.ndarray

    @property
    def n_nodes(self) -> int:
        return len(self.eigenvectors)

    def transform(self, signals: ArrayLike) -> np.ndarray:
        """Return the spectrum of each row."""
        signals = as_signals(signals, self.n_nodes)
        return signals @ self.eigenvectors.astype(signals.dtype, copy=False)

    def inverse_transform(self, coefficients: ArrayLike) -> np.ndarray:
        """Return the signal of each row's spectrum."""
        coefficients = as_signals(coefficients, self.n_nodes)
        return coefficients @ self.eigenvectors.T.astype(coefficients.dtype, copy=False)


def fourier_basis(laplacian: Any) -> FourierBasis:
    """Diagonalise a Laplacian. As in GSPBox, each eigenvector starts with a positive entry.

    Leading entries that are zero up to rounding do not count.
    """
    shape = np.shape(laplacian)
    if len(shape) != 2 or shape[0] != shape[1] or shape[0] == 0:
        raise InputError(f"a Laplacian must be a square matrix, not of shape {shape}")
    if shape[0] > MAX_NODES:
        raise InputError(f"a Fourier basis is limited to {MAX_NODES:,} nodes, not {shape[0]:,}")
    dense = np.asarray(laplacian.toarray() if sparse.issparse(laplacian) else laplacian, np.float64)
    tolerance = SYMMETRY_TOLERANCE * np.abs(dense).max()
    if not np.isfinite(tolerance) or np.abs(dense - dense.T).max() > tolerance:
        raise InputError("a Laplacian must be finite and symmetric")
    eigenvalues, eigenvectors = linalg.eigh(dense, driver="evd", check_finite=False)
    if eigenvalues[0] < -100 * tolerance:
        raise InputError(f"this is no Laplacian: it has the eigenvalue {eigenvalues[0]:g}")
    return FourierBasis(np.maximum(eigenvalues, 0), settle(eigenvalues, eigenvectors))
