"""scikit-learn's gradient boosting, kept as plain arrays."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from graphdl.needs import Needs
from graphdl.regression.base import Regressor, as_input_error, row_blocks


class Boosting(Regressor):
    """Gradient-boosted regression trees with squared loss.

    The parameters are those of `sklearn.ensemble.GradientBoostingRegressor`. The nodes of all
    the trees are stored end to end, and a leaf is its own child.
    """

    needs = Needs(max_rows=200_000)

    def __init__(
        self,
        n_estimators: int = 500,
        max_depth: int = 5,
        learning_rate: float = 0.1,
        random_state: int | None = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        from sklearn.ensemble import GradientBoostingRegressor

        self._require("n_estimators", "max_depth", kind="positive integer")
        self._require("learning_rate", kind="positive number")
        X, y = self._training_data(X, y)
        with as_input_error():
            ensemble = GradientBoostingRegressor(**self.get_params()).fit(X, y)
        trees = [estimator.tree_ for estimator in ensemble.estimators_[:, 0]]
        sizes = [tree.node_count for tree in trees]
        children = np.hstack([[tree.children_left, tree.children_right] for tree in trees])

        self.roots_ = np.cumsum([0, *sizes[:-1]])
        self.children_ = np.where(
            children < 0, np.arange(sum(sizes)), children + np.repeat(self.roots_, sizes)
        ).astype(np.int32)
        self.features_ = np.hstack([tree.feature for tree in trees]).clip(0).astype(np.int32)
        self.thresholds_ = np.hstack([tree.threshold for tree in trees])
        self.values_ = self.learning_rate * np.hstack([tree.value.ravel() for tree in trees])
        self.depth_ = max(tree.max_depth for tree in trees)
        self.intercept_ = float(y.mean())
        self.error_history_ = ensemble.train_score_
        return self

    def _predict(self, X: np.ndarray) -> np.ndarray:
        estimates = np.empty(len(X))
        for rows in row_blocks(len(X), len(self.roots_)):
            # The trees were grown on float32 features, and must be asked in the same rounding.
            block = X[rows].astype(np.float32)
            nodes = np.tile(self.roots_, (len(block), 1))
            for _ in range(self.depth_):
                asked = np.take_along_axis(block, self.features_[nodes], axis=1)
                nodes = self.children_[(asked > self.thresholds_[nodes]).astype(np.intp), nodes]
            estimates[rows] = self.values_[nodes].sum(axis=1)
        return estimates + self.intercept_
