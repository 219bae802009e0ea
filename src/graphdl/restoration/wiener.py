"""The best linear restoration, given the training covariance."""

import numpy as np

from graphdl.needs import DENSE_NODES, Needs
from graphdl.restoration.base import Denoiser
from graphdl.restoration.prior import Prior, PriorWeights
from graphdl.restoration.restorer import Restorer
from graphdl.restoration.tuning import SHRINKAGE, Folds, completed, rank_limit
from graphdl.samples import node_units, shrinkage_rule

MAX_RANK = 1024


class Wiener(Denoiser):
    """Wiener filtering and the Gaussian conditional mean, on a shrunk training covariance.

    The weight and the shape of the diagonal that the covariance is shrunk to are chosen on
    held-out blocks of the training rows, apart for low noise, high noise and gaps.

    >>> signals = np.random.default_rng(0).normal(size=(200, 1)) * [1, 2, 3]
    >>> Wiener().fit(signals).fill([[1, np.nan, 3]]).round(1)
    array([[1., 2., 3.]])
    """

    needs = Needs(max_nodes=DENSE_NODES)

    def __init__(self) -> None:
        pass

    def _learn(self, signals: np.ndarray, times: np.ndarray) -> None:
        units = node_units(signals)
        rows, gaps = completed(signals / units)
        rank = rank_limit(rows.shape[1], MAX_RANK)
        folds = Folds(lambda kept: Prior.of(rows[kept], rank), rows, gaps)
        start = PriorWeights(shrinkage=shrinkage_rule(rows))
        # Noise is alike on all nodes in the data's own units, so denoising returns to them.
        prior = Prior.of(rows, rank).scaled(units)
        low, high = folds.scaled(units).denoising_settings(prior, SHRINKAGE, start)
        self.restorer_ = Restorer(
            prior, low, high, *folds.filling_settings(SHRINKAGE, start), units
        )
        self.learned_parameters_ = self.restorer_.summary(*SHRINKAGE)

    def _restorer(self) -> Restorer:
        return self.restorer_
