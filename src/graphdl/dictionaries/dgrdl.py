"""DGRDL: dense atoms that are smooth on the graph, and codes smooth across signals."""

from typing import Any

import numpy as np
from scipy import sparse

from graphdl.coding.coders import Coder
from graphdl.dictionaries.housekeeping import Housekeeping
from graphdl.dictionaries.laplacian_learning import learn_laplacian as laplacian_for
from graphdl.dictionaries.learned import Seed, Start
from graphdl.dictionaries.loop import Learner
from graphdl.dictionaries.network import tree_basis
from graphdl.dictionaries.regularised import RegularisedDictionary
from graphdl.errors import InputError
from graphdl.graphs.basis import RotationBasis
from graphdl.graphs.fourier import fourier_basis
from graphdl.needs import DENSE_NODES, Needs
from graphdl.parameters import NonNegativeFloat, NonNegativeInt, PositiveInt

# The Laplacian is learned after each quarter of the passes.
_ROUNDS = 4


class DGRDL(RegularisedDictionary):
    """Minimise |Y - DX|² + α tr(D'LD) + β tr(X Lc X') over unit atoms and sparse codes.

    L is the Laplacian of the nodes, and Lc that of a neighbour graph of the training signals.
    New signals are coded without the graph terms. With β > 0, the coder must be plain OMP.

    Parameters
    ----------
    alpha : α, as a multiple of the training signals' mean squared norm
    beta : β
    laplacian : L, prepared, in place of `graph`; by default it is scaled to trace N
    learn_laplacian : whether to learn L as well, starting from the given one
    mu : the weight of |L|² when L is learned, in the units of `alpha`; more gives more edges
    n_neighbors : the number of neighbours of a training signal

    The other parameters are those of `KSVD`. Without `basis`, `init="basis"` builds the Haar basis.
    `laplacian_` is the last L, if it is learned.
    """

    needs = Needs(laplacian="trace_scaled", costly=True, max_rows=50_000, max_nodes=DENSE_NODES)

    def __init__(
        self,
        graph: Any = None,
        n_components: PositiveInt | None = None,
        n_nonzero_coefs: PositiveInt | None = None,
        *,
        coder: Coder | None = None,
        alpha: NonNegativeFloat = 0.03,
        beta: NonNegativeFloat = 0.01,
        laplacian: Any = None,
        basis: RotationBasis | None = None,
        learn_laplacian: bool = False,
        mu: NonNegativeFloat = 0.01,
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
        self.alpha = alpha
        self.beta = beta
        self.laplacian = laplacian
        self.basis = basis
        self.learn_laplacian = learn_laplacian
        self.mu = mu
        self.n_neighbors = n_neighbors
        self.init = init
        self.housekeeping = housekeeping
        self.center = center
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    def check_settings(self) -> None:
        super().check_settings()
        if self.learn_laplacian and 0 in (self.alpha, self.mu):
            raise InputError("learn_laplacian needs alpha and mu above 0")

    def _make_basis(self, signals: np.ndarray) -> RotationBasis | None:
        if self.basis is None and not (isinstance(self.init, str) and self.init == "basis"):
            return None
        return tree_basis(signals, self.basis, self.graph, self.laplacian)

    def _learn(self, signals: np.ndarray, gaps: np.ndarray | None) -> None:
        super()._learn(signals, gaps)
        self.laplacian_ = self._laplacian_for(self.atoms_) if self.learn_laplacian else None

    def _before_pass(self, learner: Learner, index: int) -> None:
        super()._before_pass(learner, index)
        if self.learn_laplacian and index and index % -(-self.max_iter // _ROUNDS) == 0:
            atoms = learner.on_nodes(learner.table.values)
            self._penalise_atoms(learner, self._laplacian_for(atoms))

    def _laplacian_for(self, atoms: np.ndarray) -> sparse.csr_array:
        return laplacian_for(atoms, self.alpha / self.mu)

    def _penalise_atoms(self, learner: Learner, laplacian: sparse.csr_array) -> None:
        # In L's eigenvectors, the system (|g|² I + αL) d = Eg of each atom is diagonal.
        basis = fourier_basis(laplacian)
        learner.change_frame(basis)
        learner.penalties.spectrum = self._node_weight(learner) * basis.eigenvalues
