"""A Gaussian process over nodes and time, and its conditional mean."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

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
    def matching(cls, covariance: np.ndarray, change: np.ndarray) -> "Autoregression":
        """The process with this covariance, and with `change` as that of x[t + 1] - x[t]."""
        values, modes = linalg.eigh(change / 2, covariance)
        return cls(modes, np.clip(1 - values, 0, MAX_PERSISTENCE))

    def fill(self, deviations: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Replace NaN by the conditional mean, given all rows."""
        shape = deviations.shape
        # Each mode's precision over time is tridiagonal.
        carried = self.persistence ** np.diff(times)[:, None]
        coupling = -carried / (1 - carried**2)
        diagonal = np.ones(shape)
        diagonal[1:] -= carried * coupling
        diagonal[:-1] -= carried * coupling

        def precision(flat: np.ndarray) -> np.ndarray:
            values = flat.reshape(shape) @ self.modes
            product = diagonal * values
            product[1:] += coupling * values[:-1]
            product[:-1] += coupling * values[1:]
            return (product @ self.modes.T).reshape(1, -1)

        # The preconditioner solves each node's own series exactly, as if it were the only unknown.
        gaps = np.isnan(deviations)
        squares = self.modes**2
        own = np.zeros((2, shape[1], shape[0]))
        own[0] = squares @ diagonal.T
        own[1, :, :-1] = squares @ coupling.T * (gaps[1:] & gaps[:-1]).T
        factor = linalg.cholesky_banded(own[:, gaps.T], lower=True)
        unknown = np.arange(gaps.size).reshape(shape).T[gaps.T]

        def precondition(flat: np.ndarray) -> np.ndarray:
            solved = np.zeros_like(flat)
            solved[0, unknown] = linalg.cho_solve_banded(
                (factor, True), flat[0, unknown], check_finite=False
            )
            return solved

        flat = deviations.reshape(1, -1)
        return conditional_mean(precision, precondition, flat, TOLERANCE).reshape(shape)
