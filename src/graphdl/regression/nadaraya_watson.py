"""Kernel regression, the paper's KR."""

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from scipy.special import softmax

from graphdl.needs import Needs
from graphdl.parameters import PositiveFloat
from graphdl.regression.base import Regressor, checked_fit, location_and_scale, row_blocks


class NadarayaWatson(Regressor):
    """The mean of the training targets, weighted by a Gaussian of the distance.

    Parameters
    ----------
    bandwidth
        A multiple of the rule of thumb, spread · (4 / ((d + 2) n))^(1 / (d + 4)) for each of d
        features and n rows.
    rule
        With "standard" a feature's spread is its standard deviation. With "robust" it is
        √(s(x) s(y)), where s is the median absolute deviation over 0.6745, and a feature with
        s = 0 is left out of the distance. That reproduces KR in Table II of the GDLR paper. It
        mixes the units of x and y, so both must be scaled alike.
    """

    needs = Needs(max_rows=50_000)

    def __init__(
        self, bandwidth: PositiveFloat = 1.0, rule: Literal["standard", "robust"] = "standard"
    ) -> None:
        self.bandwidth = bandwidth
        self.rule = rule

    @checked_fit
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = self._training_data(X, y)
        n_rows, n_features = X.shape
        rule_of_thumb = (4 / ((n_features + 2) * n_rows)) ** (1 / (n_features + 4))
        spreads = _robust_spreads(X, y) if self.rule == "robust" else location_and_scale(X)[1]
        self.widths_ = self.bandwidth * rule_of_thumb * spreads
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


def _robust_spreads(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    features = _robust_deviation(X)
    # A target that mostly has one value would make every width zero.
    target = _robust_deviation(y) or location_and_scale(y)[1]
    return np.where(features > 0, np.sqrt(features * target), np.inf)


def _robust_deviation(values: np.ndarray) -> np.ndarray:
    return np.median(np.abs(values - np.median(values, axis=0)), axis=0) / 0.6745
