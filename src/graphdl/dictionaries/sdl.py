"""SDL: atoms that are sparse combinations of graph wavelets."""

from typing import Any

import numpy as np

from graphdl.coding.coders import Coder
from graphdl.dictionaries.housekeeping import Housekeeping
from graphdl.dictionaries.learned import Seed, Start
from graphdl.dictionaries.network import tree_basis
from graphdl.dictionaries.stream import StreamingDictionary
from graphdl.graphs.basis import RotationBasis
from graphdl.needs import Needs
from graphdl.parameters import NonNegativeInt, PositiveInt


class SDL(StreamingDictionary):
    """Minimise |Y - ΦAX|² with sparse codes X and sparse unit atoms A (SDL eq. 1).

    Φ is orthonormal, so the signals are transformed once and neither Φ nor ΦA is formed.
    `atoms_` holds A, with an atom in each row.

    Parameters
    ----------
    graph : the weights from which the Haar basis Φ is built; by default, nodes are joined to
        those that they correlate with in training
    atom_sparsity : the most basis vectors P in an atom
    basis : a prepared Φ, in place of `graph`

    The other parameters are those of `KSVD`.

    >>> path = np.eye(8, k=1) + np.eye(8, k=-1)
    >>> signals = np.random.default_rng(0).normal(size=(100, 8))
    >>> model = SDL(path, n_nonzero_coefs=3, atom_sparsity=2, random_state=0).fit(signals)
    >>> int(np.diff(model.atoms_.indptr).max())
    2
    """

    needs = Needs(basis=True)

    def __init__(
        self,
        graph: Any = None,
        n_components: PositiveInt | None = None,
        n_nonzero_coefs: PositiveInt | None = None,
        atom_sparsity: PositiveInt = 12,
        *,
        coder: Coder | None = None,
        basis: RotationBasis | None = None,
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
        self.basis = basis
        self.init = init
        self.housekeeping = housekeeping
        self.center = center
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    def _make_basis(self, signals: np.ndarray) -> RotationBasis:
        return tree_basis(signals, self.basis, self.graph)
