"""Kernel regression, the paper's KR."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from scipy.special import softmax

from graphdl.needs import Needs
from graphdl.regression.base import Regressor, location_and_scale, row_blocks


class NadarayaWatson(Regressor):
    """The mean of the training targets, weighted by a Gaussian of the distance.

    Parameters
    ----------
    bandwidth
        A multiple of the rule of thumb, sd · (4 / ((d + 2) n))^(1 / (d + 4)) for each of d
        features and n rows.
    """

    needs = Needs(max_rows=50_000)

    def __init__(self, bandwidth: float = 1.0) -> None:
        self.bandwidth = bandwidth

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._require("bandwidth", kind="positive number")
        X, y = self._training_data(X, y)
        n_rows, n_features = X.shape
        rule_of_thumb = (4 / ((n_features + 2) * n_rows)) ** (1 / (n_features + 4))
        self.widths_ = self.bandwidth * rule_of_thumb * location_and_scale(X)[1]
        self.points_ = X / self.widths_
        self.targets_ = y.copy()
        return self

    def _predict(self, X: np.ndarray) -> np.ndarray:
        estimates = np.empty(len(X))
        for rows in row_blocks(len(X), len(self.points_)):
            squared = cdist(X[rows] / self.widths_, self.points_, "sqeuclidean")
            # softmax shifts the exponents, so a far point gets its nearest target and not 0/0.
            estimates[rows] = softmax(-0.5 * squared, axis=1) @ self.targets_
        return estimates
