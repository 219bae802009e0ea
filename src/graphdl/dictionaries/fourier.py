"""The graph Fourier basis, as a dictionary that learns nothing."""

from typing import Any

import numpy as np

from graphdl.dictionaries.base import Dictionary
from graphdl.dictionaries.network import check_spectral_size, node_laplacian
from graphdl.graphs.fourier import fourier_basis
from graphdl.needs import DENSE_NODES, Needs
from graphdl.parameters import PositiveInt


class FourierDictionary(Dictionary):
    """Keep each signal's largest coefficients in the combinatorial Laplacian's eigenvectors.

    `laplacian` is that matrix, prepared, in place of `graph`. The other parameters are SDL's.
    """

    needs = Needs(laplacian="combinatorial", max_nodes=DENSE_NODES)

    def __init__(
        self,
        graph: Any = None,
        n_nonzero_coefs: PositiveInt | None = None,
        *,
        laplacian: Any = None,
        center: bool = False,
    ) -> None:
        self.graph = graph
        self.n_nonzero_coefs = n_nonzero_coefs
        self.laplacian = laplacian
        self.center = center

    def _check_size(self, n_signals: int, n_nodes: int) -> None:
        check_spectral_size(n_nodes, "FourierDictionary")

    def _learn(self, signals: np.ndarray, gaps: np.ndarray | None) -> None:
        basis = fourier_basis(node_laplacian(signals, self.graph, self.laplacian, "combinatorial"))
        self.atoms_ = np.ascontiguousarray(basis.eigenvectors.T, signals.dtype)
