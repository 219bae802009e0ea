"""The Haar basis itself, as a dictionary that learns nothing."""

from typing import Any

import numpy as np
from scipy import sparse

from graphdl.dictionaries.base import Dictionary
from graphdl.dictionaries.network import tree_basis
from graphdl.graphs.basis import RotationBasis
from graphdl.needs import Needs
from graphdl.parameters import PositiveInt


class HaarDictionary(Dictionary):
    """Keep each signal's largest coefficients in SDL's basis Φ. The parameters are SDL's."""

    needs = Needs(basis=True)

    def __init__(
        self,
        graph: Any = None,
        n_nonzero_coefs: PositiveInt | None = None,
        *,
        basis: RotationBasis | None = None,
        center: bool = False,
    ) -> None:
        self.graph = graph
        self.n_nonzero_coefs = n_nonzero_coefs
        self.basis = basis
        self.center = center

    def _learn(self, signals: np.ndarray, gaps: np.ndarray | None) -> None:
        self.basis_ = tree_basis(signals, self.basis, self.graph)
        self.atoms_ = sparse.eye_array(signals.shape[1], dtype=signals.dtype, format="csr")

    def _atom_storage(self) -> int:
        return 0
