"""Orthogonal matching pursuit for many signals at once."""

from typing import Any

from numpy.typing import ArrayLike
from scipy import sparse

from graphdl.coding.arrays import working_dtype
from graphdl.coding.prepared import PreparedAtoms, as_signals


def omp(
    signals: Any,
    atoms: Any,
    n_nonzero_coefs: int | None = None,
    tol: ArrayLike | None = None,
    positive: bool = False,
) -> sparse.csr_array:
    """Sparse codes such that `signals ≈ codes @ atoms`, by orthogonal matching pursuit.

    Signals and atoms are rows; a single signal may be a vector. Atoms may be dense or sparse,
    and of any norm. Signals are read in blocks, so a memory-mapped file is never loaded whole.
    float32 signals are coded in float32, and all others in float64. NaN in a signal is a gap,
    and the code then fits the observed entries only. `positive` allows no negative coefficient.

    A code ends at `n_nonzero_coefs` atoms, at a squared error of `tol` (one number, or one per
    signal), or when no atom can lower the error. With neither limit given, it has a tenth as
    many atoms as a signal has entries.

    >>> omp([[3.0, 0.0, 4.0]], [[1, 0, 0], [0, 1, 0], [0, 0, 2]], n_nonzero_coefs=2).toarray()
    array([[3., 0., 2.]])
    """
    signals = as_signals(signals)
    return PreparedAtoms(atoms, working_dtype(signals)).omp(signals, n_nonzero_coefs, tol, positive)
