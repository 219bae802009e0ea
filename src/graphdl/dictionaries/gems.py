"""GEMS, re-derived: SDL's sparse atoms under DGRDL's two penalties."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from graphdl.dictionaries.loop import Learner
from graphdl.dictionaries.network import tree_basis
from graphdl.dictionaries.regularised import RegularisedDictionary
from graphdl.graphs.basis import RotationBasis
from graphdl.needs import DENSE_NODES, Needs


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
        n_components: int | None = None,
        n_nonzero_coefs: int | None = None,
        atom_sparsity: int = 12,
        *,
        alpha: float = 0.03,
        beta: float = 0.01,
        laplacian: Any = None,
        basis: RotationBasis | None = None,
        n_neighbors: int = 10,
        init: Literal["auto", "signals", "basis"] | ArrayLike = "auto",
        housekeeping: Literal["auto", "toolbox", "usage", "off", "keep"] = "auto",
        center: bool = False,
        max_iter: int = 20,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool = False,
    ) -> None:
        self.graph = graph
        self.n_components = n_components
        self.n_nonzero_coefs = n_nonzero_coefs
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
