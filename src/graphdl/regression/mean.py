"""The trivial regressor, which any other must beat."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from graphdl.regression.base import Regressor, checked_fit


class TrainingMean(Regressor):
    """Predict the mean of the training targets, whatever the features.

    >>> TrainingMean().fit([[0], [1], [2]], [1, 2, 6]).predict([[9]])
    array([3.])
    """

    def __init__(self) -> None:
        pass

    @checked_fit
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.intercept_ = float(self._training_data(X, y)[1].mean())
        return self

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return np.full(len(X), self.intercept_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True
        return tags
