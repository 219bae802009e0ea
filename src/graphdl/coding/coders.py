"""Coders as parts of a dictionary: what a code should be, apart from the atoms."""

import math
from typing import Any, Self

from scipy import sparse
from sklearn.base import BaseEstimator

from graphdl.coding.arrays import working_dtype
from graphdl.coding.prepared import PreparedAtoms, as_signals
from graphdl.parameters import NonNegativeFloat, PositiveInt, check_parameters


class Coder(BaseEstimator):
    """A rule that turns signals into sparse codes. It learns nothing."""

    positive: bool

    def code(self, signals: Any, atoms: Any) -> sparse.csr_array:
        """The codes of the rows of `signals`, such that `signals ≈ codes @ atoms`."""
        check_parameters(self)
        signals = as_signals(signals)
        return self.code_prepared(signals, PreparedAtoms(atoms, working_dtype(signals)))

    def code_prepared(self, signals: Any, atoms: PreparedAtoms) -> sparse.csr_array:
        raise NotImplementedError

    def rescaled(self, exponent: int) -> Self:
        """The coder that acts alike on signals that were divided by 2 to this power."""
        raise NotImplementedError

    @property
    def l1_penalty(self) -> float:
        """By how much the atom update shrinks each coefficient toward zero."""
        return 0.0


class OMPCoder(Coder):
    """Codes with few atoms, by `omp`, whose parameters these are.

    In a dictionary, the number of atoms is by default the dictionary's own `n_nonzero_coefs`.
    """

    def __init__(
        self,
        n_nonzero_coefs: PositiveInt | None = None,
        tol: NonNegativeFloat | None = None,
        positive: bool = False,
    ) -> None:
        self.n_nonzero_coefs = n_nonzero_coefs
        self.tol = tol
        self.positive = positive

    def code_prepared(self, signals: Any, atoms: PreparedAtoms) -> sparse.csr_array:
        return atoms.omp(signals, self.n_nonzero_coefs, self.tol, self.positive)

    def rescaled(self, exponent: int) -> Self:
        tol = None if self.tol is None else math.ldexp(self.tol, -2 * exponent)
        return type(self)(self.n_nonzero_coefs, tol, self.positive)


class LassoCoder(Coder):
    """Codes with an l1 penalty, by `lasso`, whose parameters these are.

    >>> LassoCoder(alpha=1).code([[3.0, 0.5]], [[1, 0], [0, 1]]).toarray()
    array([[2., 0.]])
    """

    def __init__(self, alpha: NonNegativeFloat = 0.1, positive: bool = False) -> None:
        self.alpha = alpha
        self.positive = positive

    def code_prepared(self, signals: Any, atoms: PreparedAtoms) -> sparse.csr_array:
        return atoms.lasso(signals, self.alpha, self.positive)

    def rescaled(self, exponent: int) -> Self:
        return type(self)(math.ldexp(self.alpha, -exponent), self.positive)

    @property
    def l1_penalty(self) -> float:
        return float(self.alpha)
