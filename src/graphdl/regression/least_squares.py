"""Linear regression, the paper's LR."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from graphdl.regression.base import Regressor, checked_fit, location_and_scale

RANK_TOLERANCE = 1e-10
"""Standardised features count as collinear below this share of their largest singular value."""


class LeastSquares(Regressor):
    """Least squares with an intercept. Collinear features get the minimum-norm solution.

    >>> LeastSquares().fit([[0], [1], [2]], [1, 3, 5]).predict([[3]]).round(6)
    array([7.])
    """

    def __init__(self) -> None:
        pass

    @checked_fit
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = self._training_data(X, y)
        mean, scale = location_and_scale(X)
        solution = np.linalg.lstsq((X - mean) / scale, y - y.mean(), rcond=RANK_TOLERANCE)[0]
        self.coef_ = solution / scale
        self.intercept_ = float(y.mean() - mean @ self.coef_)
        return self

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_ + self.intercept_
