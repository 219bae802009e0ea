"""GEMS, re-derived: SDL's sparse atoms under DGRDL's two penalties."""

from typing import Any

import numpy as np
from scipy import sparse

from graphdl.coding.coders import Coder
from graphdl.dictionaries.housekeeping import Housekeeping
from graphdl.dictionaries.learned import Seed, Start
from graphdl.dictionaries.loop import Learner
from graphdl.dictionaries.network import tree_basis
from graphdl.dictionaries.regularised import RegularisedDictionary
from graphdl.graphs.basis import RotationBasis
from graphdl.needs import DENSE_NODES, Needs
from graphdl.parameters import NonNegativeFloat, NonNegativeInt, PositiveInt


class GEMS(RegularisedDictionary):
    """Minimise |Y - ΦAX|² + α tr(A'Φ'LΦA) + β tr(X Lc X') with sparse X and sparse unit atoms A.

    The updates were derived for this project from the objective, and may differ from the
    authors'. The parameters are those of `SDL` and `DGRDL`.
    """

    needs = Needs(
        laplacian="trace_scaled", basis=True, costly=True, max_rows=50_000, max_nodes=DENSE_NODES
    )

    basis_: RotationBasis

    def __init__(
        self,
        graph: Any = None,
        n_components: PositiveInt | None = None,
        n_nonzero_coefs: PositiveInt | None = None,
        atom_sparsity: PositiveInt = 12,
        *,
        coder: Coder | None = None,
        alpha: NonNegativeFloat = 0.03,
        beta: NonNegativeFloat = 0.01,
        laplacian: Any = None,
        basis: RotationBasis | None = None,
        n_neighbors: PositiveInt = 10,
        init: Start = "auto",
        housekeeping: Housekeeping = "auto",
        center: bool = False,
        max_iter: NonNegativeInt = 20,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.graph = graph
        self.n_components = n_components
        self.n_nonzero_coefs = n_nonzero_coefs
        self.coder = coder
        self.atom_sparsity = atom_sparsity
        self.alpha = alpha
        self.beta = beta
        self.laplacian = laplacian
        self.basis = basis
        self.n_neighbors = n_neighbors
        self.init = init
        self.housekeeping = housekeeping
        self.center = center
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    def _make_basis(self, signals: np.ndarray) -> RotationBasis:
        return tree_basis(signals, self.basis, self.graph, self.laplacian)

    def _penalise_atoms(self, learner: Learner, laplacian: sparse.csr_array) -> None:
        in_basis = self.basis_.transform(self.basis_.transform(laplacian.toarray()).T)
        learner.penalties.roughness = self._node_weight(learner) * in_basis
