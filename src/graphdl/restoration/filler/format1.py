"""How a `SpaceTime` that was stored in format 1 fills: by a mix of four linear estimates."""

from dataclasses import dataclass

import numpy as np

from graphdl.restoration.autoregression import Autoregression
from graphdl.restoration.gaussian import Covariance, Precision
from graphdl.restoration.temporal import interpolate

REACHES = (1, 3, 8, 30)
WINDOW_VALUES = 2**21


@dataclass(eq=False)
class Experts:
    mean: np.ndarray
    autoregression: Autoregression
    multiscale: Covariance
    wiener: Covariance

    def fill(self, signals: np.ndarray, times: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """`weights` has a row for each class of `REACHES`, and a column for each estimate."""
        filled = signals.copy()
        length = WINDOW_VALUES // signals.shape[1]
        for start in range(0, len(signals), length):
            window = slice(max(start - length // 4, 0), start + length + length // 4)
            values = signals[window].astype(float)
            gaps = np.isnan(values)
            if gaps.any():
                shares = weights[_reach_classes(gaps, times[window])]
                values[gaps] = np.vecdot(shares, self._estimates(values, times[window]))
                filled[start : start + length] = values[start - window.start :][:length]
        return filled

    def _estimates(self, signals: np.ndarray, times: np.ndarray) -> np.ndarray:
        deviations = signals - self.mean
        filled = (
            self.autoregression.fill(deviations, times),
            Precision(self.multiscale).fill(deviations),
            Precision(self.wiener).fill(deviations),
            interpolate(deviations, times, np.zeros_like(self.mean)),
        )
        gaps = np.isnan(signals)
        return np.column_stack([(estimate + self.mean)[gaps] for estimate in filled])


def _reach_classes(gaps: np.ndarray, times: np.ndarray) -> np.ndarray:
    now = times[:, None]
    before = np.maximum.accumulate(np.where(gaps, -np.inf, now))
    after = np.minimum.accumulate(np.where(gaps, np.inf, now)[::-1])[::-1]
    return np.searchsorted(REACHES, np.minimum(now - before, after - now)[gaps])
