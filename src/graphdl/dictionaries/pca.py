"""Principal components, as an orthonormal dictionary."""

import numpy as np

from graphdl.coding.arrays import rounding_floor
from graphdl.dictionaries.base import Dictionary, check_dense_size
from graphdl.graphs.eigenvectors import settle
from graphdl.needs import DENSE_NODES, Needs
from graphdl.parameters import PositiveInt


class PCADictionary(Dictionary):
    """Keep each signal's largest coefficients on the training signals' principal axes.

    The axes are chosen signal by signal, as in every dictionary, so they need not be the first.
    All are kept unless `n_components` limits them. With fewer signals than nodes, there are as
    many as signals, and those beyond the signals' rank are zero.
    """

    needs = Needs(max_nodes=DENSE_NODES)

    def __init__(
        self,
        n_components: PositiveInt | None = None,
        n_nonzero_coefs: PositiveInt | None = None,
        *,
        center: bool = True,
    ) -> None:
        self.n_components = n_components
        self.n_nonzero_coefs = n_nonzero_coefs
        self.center = center

    def _check_size(self, n_signals: int, n_nodes: int) -> None:
        check_dense_size(min(n_signals, n_nodes), n_nodes, "PCADictionary")

    def _learn(self, signals: np.ndarray, gaps: np.ndarray | None) -> None:
        # The triangular factor has the same axes, and spares the left singular vectors.
        tall = len(signals) > signals.shape[1]
        _, spreads, axes = np.linalg.svd(np.linalg.qr(signals, "r") if tall else signals, False)
        settle(spreads, axes.T)
        if len(axes) < signals.shape[1]:
            # Of the many directions in which the signals do not vary, rounding has picked a few.
            axes[spreads <= rounding_floor(signals.dtype) * spreads[0]] = 0
        self.atoms_ = axes[: self.n_components].copy()
