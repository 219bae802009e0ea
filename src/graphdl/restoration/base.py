"""The public face of restoration: checks of the input, and what is promised of the output."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from graphdl.errors import InputError
from graphdl.restoration.rows import checked_times


class Filling:
    """Adds `fill` to an estimator that implements `_fill`."""

    def fill(self, X: ArrayLike, times: ArrayLike | None = None) -> np.ndarray:
        """Return a copy of `X` with estimates in place of NaN, and all other values untouched.

        `times` gives each row's time in sampling steps, for the methods that use time.
        """
        signals = self._signals(X)
        times = checked_times(times, len(signals))
        gaps = np.isnan(signals)
        result = signals.copy()
        if gaps.any():
            result[gaps] = self._fill(signals, times)[gaps]
        return result

    def _fill(self, signals: np.ndarray, times: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _signals(self, X: ArrayLike, reset: bool = False) -> np.ndarray:
        if not reset:
            check_is_fitted(self)
        try:
            return validate_data(
                self, X, reset=reset, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan"
            )
        except ValueError as error:
            raise InputError(str(error).splitlines()[0]) from error


class Denoising(Filling):
    """Adds `denoise`, `estimate_noise` and `fill` to an estimator that implements `_restorer`."""

    def denoise(self, noisy: ArrayLike, noise_sd: float | None = None) -> np.ndarray:
        """Remove white noise of the given standard deviation, or of the estimated one.

        NaN stays NaN.
        """
        signals = self._signals(noisy)
        if noise_sd is None:
            noise_sd = self.estimate_noise(noisy)
        if not isinstance(noise_sd, Real) or not 0 <= float(noise_sd) < 1e150:
            raise InputError(f"noise_sd must be a finite number of at least 0, not {noise_sd!r}")
        if noise_sd == 0:
            return signals.copy()
        result = self._restorer().denoise(signals, float(noise_sd))
        result[np.isnan(signals)] = np.nan
        return result

    def estimate_noise(self, noisy: ArrayLike) -> float:
        """Return the standard deviation of the white noise beyond that of the training signals."""
        signals = self._signals(noisy)
        return 0.0 if np.isnan(signals).all() else self._restorer().estimate_noise(signals)

    def _fill(self, signals: np.ndarray, times: np.ndarray) -> np.ndarray:
        return self._restorer().fill(signals)

    def _restorer(self) -> Any:
        """An object with the three methods, for checked input."""
        raise NotImplementedError


class RestorationEstimator(Filling, BaseEstimator):
    """An estimator whose only job is restoration. A subclass implements `_learn`."""

    def fit(self, X: ArrayLike, y: Any = None, times: ArrayLike | None = None) -> Self:
        """Learn from the rows of `X`, which are in time order. NaN marks a gap."""
        signals = self._signals(X, reset=True)
        self._learn(signals, checked_times(times, len(signals)))
        return self

    def _learn(self, signals: np.ndarray, times: np.ndarray) -> None:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
