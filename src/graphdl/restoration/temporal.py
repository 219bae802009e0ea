"""Filling gaps from each node's own past and future."""

import numpy as np

from graphdl.needs import Needs
from graphdl.restoration.base import RestorationEstimator
from graphdl.samples import observed_means


class Temporal(RestorationEstimator):
    """Linear interpolation in time.

    A gap at either end repeats the nearest reading. A node with no reading at all takes its
    training mean.

    >>> Temporal().fit([[5, 7]]).fill([[0, np.nan], [np.nan, np.nan], [3, np.nan]], [0, 1, 3])
    array([[0., 7.],
           [1., 7.],
           [3., 7.]])
    """

    needs = Needs(times=True)

    def __init__(self) -> None:
        pass

    def _learn(self, signals: np.ndarray, times: np.ndarray) -> None:
        self.mean_ = observed_means(signals)

    def _fill(self, signals: np.ndarray, times: np.ndarray) -> np.ndarray:
        return interpolate(signals, times, self.mean_)


def interpolate(signals: np.ndarray, times: np.ndarray, defaults: np.ndarray) -> np.ndarray:
    """Join each node's readings by straight lines. A node with none takes its default."""
    filled = signals.astype(float)
    gaps = np.isnan(signals)
    for node in np.flatnonzero(gaps.any(axis=0)):
        seen = ~gaps[:, node]
        filled[:, node] = (
            np.interp(times, times[seen], signals[seen, node]) if seen.any() else defaults[node]
        )
    return filled
