"""A Gaussian process over nodes and time, and its conditional mean."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from graphdl.compiled import kernel
from graphdl.restoration.solve import conditional_mean

MAX_PERSISTENCE = 0.9999
TOLERANCE = 1e-4


@dataclass(eq=False)
class Autoregression:
    """Deviations whose coordinates `x @ modes` are independent AR(1) series of variance 1.

    Mode k keeps the share `persistence[k]` of its value from one step to the next.
    """

    modes: np.ndarray
    persistence: np.ndarray

    @classmethod
    def matching(cls, covariance: np.ndarray, change: np.ndarray, lag: int = 1) -> "Autoregression":
        """The process with this covariance, and with `change` as that of x[t + lag] - x[t]."""
        values, modes = linalg.eigh(change / 2, covariance)
        return cls(modes, np.minimum(np.maximum(1 - values, 0) ** (1 / lag), MAX_PERSISTENCE))

    def fill(
        self, deviations: np.ndarray, times: np.ndarray, tolerance: float = TOLERANCE
    ) -> np.ndarray:
        """Replace NaN by the conditional mean given all rows, in the rows' own precision."""
        shape, dtype = deviations.shape, deviations.dtype
        modes = self.modes.astype(dtype)
        # Each mode's precision over time is tridiagonal. Row t of `coupling` joins t - 1 and t.
        carried = self._carried(times).astype(dtype)
        coupling = -carried / (1 - carried**2)
        diagonal = 1 - carried * coupling
        diagonal[:-1] -= (carried * coupling)[1:]

        def precision(flat: np.ndarray) -> np.ndarray:
            product = _multiply(diagonal, coupling, flat.reshape(shape) @ modes)
            return (product @ modes.T).reshape(1, -1)

        # The preconditioner solves each node's own series exactly, as if it were the only unknown.
        squares = (modes**2).T
        factors = _factorise(
            diagonal @ squares, coupling @ squares, np.isnan(deviations, order="C")
        )

        def precondition(flat: np.ndarray) -> np.ndarray:
            return _solve(*factors, flat.reshape(shape)).reshape(1, -1)

        flat = deviations.reshape(1, -1)
        return conditional_mean(precision, precondition, flat, tolerance).reshape(shape)

    def draw(self, times: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A random series of this process."""
        carried = self._carried(times)
        values = rng.standard_normal(carried.shape) * np.sqrt(1 - carried**2)
        for row in range(1, len(values)):
            values[row] += carried[row] * values[row - 1]
        return values @ np.linalg.inv(self.modes)

    def _carried(self, times: np.ndarray) -> np.ndarray:
        """The share of each mode that each row keeps of the row before."""
        steps, which = np.unique(np.diff(times, prepend=-np.inf), return_inverse=True)
        return (self.persistence ** steps[:, None])[which]


@kernel
def _multiply(diagonal: np.ndarray, coupling: np.ndarray, values: np.ndarray) -> np.ndarray:
    product = np.empty_like(values)
    for row in range(len(values)):
        for column in range(values.shape[1]):
            product[row, column] = diagonal[row, column] * values[row, column]
        if row:
            for column in range(values.shape[1]):
                product[row, column] += coupling[row, column] * values[row - 1, column]
            for column in range(values.shape[1]):
                product[row - 1, column] += coupling[row, column] * values[row, column]
    return product


@kernel
def _factorise(
    diagonal: np.ndarray, coupling: np.ndarray, gaps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """L and 1 / D of each column's tridiagonal matrix LDL', restricted to the gaps."""
    lower, inverse = np.zeros_like(diagonal), np.zeros_like(diagonal)
    for row in range(len(gaps)):
        for column in range(gaps.shape[1]):
            if gaps[row, column]:
                if row:
                    lower[row, column] = coupling[row, column] * inverse[row - 1, column]
                pivot = diagonal[row, column] - lower[row, column] * coupling[row, column]
                inverse[row, column] = 1 / pivot
    return lower, inverse


@kernel
def _solve(lower: np.ndarray, inverse: np.ndarray, targets: np.ndarray) -> np.ndarray:
    solved = targets.copy()
    for row in range(1, len(solved)):
        for column in range(solved.shape[1]):
            solved[row, column] -= lower[row, column] * solved[row - 1, column]
    for row in range(len(solved) - 1, -1, -1):
        for column in range(solved.shape[1]):
            solved[row, column] *= inverse[row, column]
        if row + 1 < len(solved):
            for column in range(solved.shape[1]):
                solved[row, column] -= lower[row + 1, column] * solved[row + 1, column]
    return solved
