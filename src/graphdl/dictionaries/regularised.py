"""The two graph penalties that DGRDL and GEMS share."""

from functools import partial
from typing import Any

from scipy import sparse

from graphdl.coding.regularised import regularise_codes
from graphdl.dictionaries.base import check_dense_size
from graphdl.dictionaries.choice_of_coder import is_plain_omp
from graphdl.dictionaries.learned import LearnedDictionary
from graphdl.dictionaries.loop import Learner
from graphdl.dictionaries.network import check_spectral_size, node_laplacian
from graphdl.errors import InputError
from graphdl.graphs.basis import RotationBasis
from graphdl.graphs.laplacians import laplacian as laplacian_of
from graphdl.graphs.weights import knn_graph


class RegularisedDictionary(LearnedDictionary):
    """The loop with α tr(D'LD) + β tr(X Lc X') added to its objective."""

    graph: Any
    laplacian: Any
    basis: RotationBasis | None
    alpha: float
    beta: float
    n_neighbors: int

    def _penalise_atoms(self, learner: Learner, laplacian: sparse.csr_array) -> None:
        """Give the learner αL in its own coordinates."""
        raise NotImplementedError

    def check_settings(self) -> None:
        super().check_settings()
        if self.beta and not is_plain_omp(self.coder):
            raise InputError(
                f"{type(self).__name__}: beta={self.beta} has no meaning with "
                f"coder={self.coder!r}, as it exchanges a fixed number of atoms of either "
                "sign; set beta=0"
            )

    def _check_size(self, n_signals: int, n_nodes: int) -> None:
        name = type(self).__name__
        check_spectral_size(n_nodes, name)
        super()._check_size(n_signals, n_nodes)
        if self.beta:
            check_dense_size(n_signals, self._atom_count(n_nodes), name, "set beta=0")

    def _before_pass(self, learner: Learner, index: int) -> None:
        if index > 0:
            return
        signals = learner.on_nodes(learner.signals)
        if self.beta:
            neighbours = knn_graph(signals, self.n_neighbors)
            manifold = self.beta * laplacian_of(neighbours, "trace_scaled")
            learner.penalties.manifold = manifold
            _, count = self._settled_coder(len(learner.table), signals.shape[1])
            learner.penalties.recode = partial(
                regularise_codes, manifold=manifold, n_nonzero_coefs=count
            )
        if self.alpha:
            laplacian = node_laplacian(signals, self.graph, self.laplacian, "trace_scaled")
            self._penalise_atoms(learner, laplacian)

    def _node_weight(self, learner: Learner) -> float:
        return self.alpha * learner.energies.mean()
