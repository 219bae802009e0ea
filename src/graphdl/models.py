"""A trained estimator with the preprocessing and the column names that travel with it."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from graphdl.errors import InputError


@dataclass(frozen=True)
class Scaling:
    """An affine map of each column, which also fills gaps with the training means."""

    means: np.ndarray
    offset: np.ndarray
    width: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, kind: Literal["none", "minmax", "standard"]) -> "Scaling":
        """Learn the map from training rows."""
        observed = ~np.isnan(values)
        means = np.nansum(values, axis=0) / np.maximum(observed.sum(axis=0), 1)
        if kind == "none":
            return cls(np.asarray(means), np.zeros_like(means), np.ones_like(means))
        filled = np.where(observed, values, means)
        span = np.ptp(filled, axis=0)
        offset, width = (
            (filled.min(axis=0), span) if kind == "minmax" else (means, filled.std(axis=0))
        )
        # A constant column has a spread of rounding errors only, which must not be blown up.
        varies = span > 1e-12 * np.abs(means)
        return cls(np.asarray(means), np.asarray(offset), np.where(varies, width, 1.0))

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Fill and scale."""
        return (np.where(np.isnan(values), self.means, values) - self.offset) / self.width

    def undo(self, values: np.ndarray) -> np.ndarray:
        """Return to the original units."""
        return values * self.width + self.offset


@dataclass(frozen=True)
class TableModel:
    """A regressor that takes raw features and answers in the target's units."""

    method: str
    estimator: Any
    schema: dict[str, Any]
    features: Scaling
    target: Scaling

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Estimate the target. Missing features count as their training means."""
        scaled = self.features.apply(np.asarray(features, dtype=float))
        return self.target.undo(self.estimator.predict(scaled))


@dataclass(frozen=True)
class SignalModel:
    """A model of signals that was trained on `values / scale` and works in the data's units."""

    method: str
    estimator: Any
    schema: dict[str, Any]
    scale: float

    def denoise(self, values: np.ndarray, noise_sd: float | None = None) -> np.ndarray:
        """Remove noise of the given standard deviation, or of an estimated one."""
        level = None if noise_sd is None else noise_sd / self.scale
        return self._denoiser().denoise(values / self.scale, noise_sd=level) * self.scale

    def estimate_noise(self, values: np.ndarray) -> float:
        """The standard deviation of the noise."""
        return float(self._denoiser().estimate_noise(values / self.scale) * self.scale)

    def fill(self, values: np.ndarray, times: np.ndarray | None = None) -> np.ndarray:
        """Replace each NaN, and leave every other value exactly as it is."""
        filled = self.estimator.fill(values / self.scale, times=times) * self.scale
        return np.where(np.isnan(values), filled, values)

    def _denoiser(self) -> Any:
        if not hasattr(self.estimator, "denoise"):
            raise InputError(f"a {self.method} model only fills gaps; use best-denoising.npz")
        return self.estimator
