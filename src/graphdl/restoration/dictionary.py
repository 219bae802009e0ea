"""Denoising and gap filling with any dictionary."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike


class DictionaryRestoration:
    """Adds `denoise`, `estimate_noise` and `fill` to a class with `approximate`."""

    approximate: Any

    def _fit_restoration(self, X: np.ndarray) -> None:
        """Learn what restoration needs from the training rows, once coding works."""
        self.node_means_ = np.nan_to_num(np.nanmean(X[:: max(1, len(X) // 500)], axis=0))

    def estimate_noise(self, noisy: ArrayLike) -> float:
        """Return the standard deviation of what the dictionary does not explain."""
        filled = self.fill(noisy)
        return float(np.std(filled - self.approximate(filled)))

    def denoise(self, noisy: ArrayLike, noise_sd: float | None = None) -> np.ndarray:
        """Shrink each signal towards its sparse approximation."""
        if noise_sd is None:
            noise_sd = self.estimate_noise(noisy)
        filled = self.fill(noisy)
        residual = filled - self.approximate(filled)
        power = np.maximum(np.mean(residual**2, axis=1, keepdims=True), noise_sd**2)
        return np.asarray(noisy) - residual * noise_sd**2 / np.where(power > 0, power, 1)

    def fill(self, X: ArrayLike, times: ArrayLike | None = None) -> np.ndarray:
        """Replace NaN by the sparse approximation."""
        X = np.asarray(X)
        gaps = np.isnan(X)
        filled = np.where(gaps, self.node_means_, X)
        for _ in range(10 * gaps.any()):
            filled = np.where(gaps, self.approximate(filled), X)
        return filled
