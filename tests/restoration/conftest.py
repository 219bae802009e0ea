import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.spatial.distance import cdist

from graphdl import knn_graph


class Field:
    """A Gaussian field on 40 nodes with a known covariance, and persistence in time."""

    def __init__(self):
        rng = np.random.default_rng(0)
        points = rng.random((40, 2))
        self.graph = knn_graph(points, 6)
        self.mean = rng.normal(20, 1, 40)
        self.covariance = np.exp(-cdist(points, points) / 0.7) + 0.01 * np.eye(40)

    def draw(self, count, seed, persistence=0.0):
        shocks = np.random.default_rng(seed).multivariate_normal(
            np.zeros(40), self.covariance, count + 100
        )
        return (
            self.mean + lfilter([np.sqrt(1 - persistence**2)], [1, -persistence], shocks, 0)[100:]
        )

    def conditional_mean(self, signals, noise_sd=0.0):
        """The best estimate of each row, given its values that are not NaN."""
        result = np.empty_like(signals)
        for row, values in enumerate(signals - self.mean):
            seen = ~np.isnan(values)
            system = self.covariance[np.ix_(seen, seen)] + noise_sd**2 * np.eye(seen.sum())
            result[row] = self.covariance[:, seen] @ np.linalg.solve(system, values[seen])
        return result + self.mean


@pytest.fixture(scope="session")
def field():
    return Field()
