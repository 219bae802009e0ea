"""Codes with an l1 penalty, for many signals at once."""

from typing import Any

from scipy import sparse

from graphdl.coding.arrays import working_dtype
from graphdl.coding.prepared import PreparedAtoms, as_signals


def lasso(signals: Any, atoms: Any, alpha: float = 0.1, positive: bool = False) -> sparse.csr_array:
    """For each signal x, the code c that minimises ½|x - c @ atoms|² + alpha |c|₁ exactly.

    `alpha` is in the signals' units, and a larger one gives fewer non-zeros. The penalty is on
    the coefficients of the atoms as given, so a longer atom is cheaper to use. The inputs, gaps
    and `positive` are as in `omp`.

    >>> lasso([[3.0, 0.5, -4.0]], [[1, 0, 0], [0, 1, 0], [0, 0, 1]], alpha=1).toarray()
    array([[ 2.,  0., -3.]])
    """
    signals = as_signals(signals)
    return PreparedAtoms(atoms, working_dtype(signals)).lasso(signals, alpha, positive)
