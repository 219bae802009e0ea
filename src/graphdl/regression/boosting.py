"""scikit-learn's gradient boosting, kept as plain arrays."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from graphdl.needs import Needs
from graphdl.parameters import PositiveFloat, PositiveInt
from graphdl.regression.base import Regressor, Seed, as_input_error, checked_fit, row_blocks

_FAR_FROM_ZERO = 32


class Boosting(Regressor):
    """Gradient-boosted regression trees with squared loss.

    The parameters are those of `sklearn.ensemble.GradientBoostingRegressor`. The nodes of all
    the trees are stored end to end, and a leaf is its own child.
    """

    needs = Needs(max_rows=200_000)

    # A model stored without these was grown on the features as they came.
    origins_: np.ndarray | float = 0.0
    units_: np.ndarray | float = 1.0

    def __init__(
        self,
        n_estimators: PositiveInt = 500,
        max_depth: PositiveInt = 5,
        learning_rate: PositiveFloat = 0.1,
        random_state: Seed = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.random_state = random_state

    @checked_fit
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        from sklearn.ensemble import GradientBoostingRegressor

        X, y = self._training_data(X, y)
        self.origins_, self.units_ = np.transpose([_origin_and_unit(column) for column in X.T])
        target_unit = _origin_and_unit(y)[1]
        ensemble = GradientBoostingRegressor(**self.get_params())
        with as_input_error():
            ensemble.fit(self._as_the_trees_see(X), y / target_unit)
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
        self.values_ *= target_unit
        self.depth_ = max(tree.max_depth for tree in trees)
        self.intercept_ = float(y.mean())
        self.error_history_ = ensemble.train_score_ * target_unit**2
        return self

    def _predict(self, X: np.ndarray) -> np.ndarray:
        estimates = np.empty(len(X))
        for rows in row_blocks(len(X), len(self.roots_)):
            block = self._as_the_trees_see(X[rows])
            nodes = np.tile(self.roots_, (len(block), 1))
            for _ in range(self.depth_):
                asked = np.take_along_axis(block, self.features_[nodes], axis=1)
                nodes = self.children_[(asked > self.thresholds_[nodes]).astype(np.intp), nodes]
            estimates[rows] = self.values_[nodes].sum(axis=1)
        return estimates + self.intercept_

    def _as_the_trees_see(self, X: np.ndarray) -> np.ndarray:
        largest = np.finfo(np.float32).max
        return ((X - self.origins_) / self.units_).clip(-largest, largest).astype(np.float32)


def _origin_and_unit(values: np.ndarray) -> tuple[float, float]:
    """A change of units after which float32, and the trees' absolute tolerances, lose nothing.

    The unit is a power of two, and the origin is 0 unless the values lie far from it. Ordinary
    data therefore keep their digits, and get exactly the trees that scikit-learn would grow.
    """
    levels = np.unique(values)
    centre = np.median(levels)
    unit = 2.0 ** np.frexp(np.median(np.abs(levels - centre)))[1]
    return (centre if abs(centre) > _FAR_FROM_ZERO * unit else 0.0), unit
