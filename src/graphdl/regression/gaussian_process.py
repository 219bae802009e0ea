"""scikit-learn's Gaussian process, kept as plain arrays."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from graphdl.errors import InputError
from graphdl.needs import Needs
from graphdl.parameters import NonNegativeInt, PositiveFloat
from graphdl.regression.base import (
    RegressorWithStd,
    Seed,
    checked_fit,
    location_and_scale,
    row_blocks,
)
from graphdl.regression.matern import CACHED_ENTRIES, checked_length_scales, matern_and_slope
from graphdl.regression.uncertainty import Posterior

# scikit-learn holds about four arrays of rows x rows x parameters while it optimises.
_MOST_ENTRIES = 10**8


class GaussianProcess(RegressorWithStd):
    """Constant × Matérn 5/2 with a length scale per feature + white noise, on standardised data.

    Parameters
    ----------
    length_scale, amplitude, noise
        The length scales in standard deviations, and the variances of signal and noise as shares
        of the target's. Those left as None maximise the marginal likelihood.
        `GaussianProcess(**model.learned_parameters_)` therefore optimises nothing.
    n_restarts, random_state
        How many more times the optimiser runs, from random starts, and their seed.
    """

    needs = Needs(learns_once=True, max_rows=2000)

    def __init__(
        self,
        length_scale: PositiveFloat | Sequence[float] | np.ndarray | None = None,
        amplitude: PositiveFloat | None = None,
        noise: PositiveFloat | None = None,
        n_restarts: NonNegativeInt = 2,
        random_state: Seed = 0,
    ) -> None:
        self.length_scale = length_scale
        self.amplitude = amplitude
        self.noise = noise
        self.n_restarts = n_restarts
        self.random_state = random_state

    @checked_fit
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        from sklearn.gaussian_process import GaussianProcessRegressor

        X, y = self._training_data(X, y)
        # Copies of a row would pass for noise-free repeats, and drive the noise to zero.
        distinct = np.sort(np.unique(np.column_stack([X, y]), axis=0, return_index=True)[1])
        X, y = X[distinct], y[distinct]
        kernel = self._kernel(X.shape[1])
        most_rows = int(np.sqrt(_MOST_ENTRIES / max(kernel.n_dims, 1)))
        limit = max(most_rows, self.needs.max_rows or 0)
        if len(X) > limit:
            raise InputError(
                f"GaussianProcess cannot fit {len(X)} rows: with {kernel.n_dims} parameters to "
                f"learn, more than {limit} need over 3 GB (KernelGDLR has no such limit)"
            )
        self.mean_, scale = location_and_scale(X)
        self.intercept_, target_scale = map(float, location_and_scale(y))
        process = GaussianProcessRegressor(
            kernel, n_restarts_optimizer=self.n_restarts, random_state=self.random_state
        )
        with warnings.catch_warnings():
            # The length scale of a feature that does not matter rightly ends at its bound.
            warnings.simplefilter("ignore", ConvergenceWarning)
            points, target = (X - self.mean_) / scale, (y - self.intercept_) / target_scale
            if len(X) > most_rows:
                # With many features, only as many rows as fit in memory choose the parameters.
                rows = np.linspace(0, len(X) - 1, most_rows, dtype=int)
                learned = process.fit(points[rows], target[rows]).kernel_
                process.set_params(kernel=learned, optimizer=None)
            process.fit(points, target)

        signal, noise = process.kernel_.k1, process.kernel_.k2
        length_scale = np.broadcast_to(signal.k2.length_scale, scale.shape)
        self.widths_ = scale * length_scale
        self.centres_ = (X - self.mean_) / self.widths_
        self.dual_coef_ = target_scale * signal.k1.constant_value * process.alpha_
        self.learned_parameters_: dict[str, Any] = {
            "length_scale": length_scale.tolist(),
            "amplitude": float(signal.k1.constant_value),
            "noise": float(noise.noise_level),
        }
        return self

    def _kernel(self, n_features: int) -> Any:
        from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

        def start_and_bounds(given: Any, start: Any) -> tuple[Any, ...]:
            return (start,) if given is None else (given, "fixed")

        length_scale = checked_length_scales(self.length_scale, n_features)
        return ConstantKernel(*start_and_bounds(self.amplitude, 1.0)) * Matern(
            *start_and_bounds(length_scale, np.ones(n_features)), nu=2.5
        ) + WhiteKernel(*start_and_bounds(self.noise, 0.1))

    def _predict(self, X: np.ndarray) -> np.ndarray:
        points = (X - self.mean_) / self.widths_
        estimates = np.full(len(X), self.intercept_)
        for rows in row_blocks(len(X), len(self.centres_), CACHED_ENTRIES):
            estimates[rows] += _matern(points[rows], self.centres_) @ self.dual_coef_
        return estimates

    def _std(self, X: np.ndarray) -> np.ndarray:
        amplitude, noise = (self.learned_parameters_[name] for name in ("amplitude", "noise"))
        posterior = Posterior(_matern, self.centres_, noise / amplitude)
        variances = amplitude * posterior.variances((X - self.mean_) / self.widths_) + noise
        # The covariance turns the dual coefficients back into the targets, and so gives their unit.
        targets = posterior.factor @ (self.dual_coef_ @ posterior.factor)
        return targets.std() * np.sqrt(variances)


def _matern(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return matern_and_slope(first, second)[0]
