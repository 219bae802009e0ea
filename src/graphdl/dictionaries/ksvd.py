"""K-SVD: dense atoms, and no graph."""

import numpy as np

from graphdl.coding.coders import Coder
from graphdl.dictionaries.base import checked_basis
from graphdl.dictionaries.housekeeping import Housekeeping
from graphdl.dictionaries.learned import Seed, Start
from graphdl.dictionaries.stream import StreamingDictionary
from graphdl.graphs.basis import RotationBasis
from graphdl.needs import DENSE_NODES, Needs
from graphdl.parameters import NonNegativeInt, PositiveInt


class KSVD(StreamingDictionary):
    """Minimise |Y - DX|² over unit atoms and sparse codes, by approximate K-SVD.

    Parameters
    ----------
    n_components : the number of atoms K; twice the number of nodes by default
    n_nonzero_coefs : the number of atoms T in a code; 6 by default
    coder : an `OMPCoder` or a `LassoCoder`, for training and for new signals; plain OMP by default
    basis : a `RotationBasis` Φ, used only for the start
    init : "signals" starts from random training signals, and "basis" from Φ followed by such
        signals. "auto" takes "basis" if there is one and K > N. An array gives the atoms.
    housekeeping : "off" replaces only unused atoms, by badly represented signals. "usage" also
        replaces those with fewer than 4 users, and "toolbox" those with a coherence above 0.99 too.
        "auto" applies that limit only while few atoms exceed it. "keep" replaces none.
    center : whether to subtract each node's training mean
    max_iter : the number of passes; 0 keeps the start
    verbose : whether to show a progress bar

    >>> signals = np.random.default_rng(0).normal(size=(100, 8))
    >>> KSVD(n_nonzero_coefs=3, random_state=0).fit(signals).transform(signals).shape
    (100, 16)
    """

    needs = Needs(max_nodes=DENSE_NODES)

    def __init__(
        self,
        n_components: PositiveInt | None = None,
        n_nonzero_coefs: PositiveInt | None = None,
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
        self.n_components = n_components
        self.n_nonzero_coefs = n_nonzero_coefs
        self.coder = coder
        self.basis = basis
        self.init = init
        self.housekeeping = housekeeping
        self.center = center
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    def _make_basis(self, signals: np.ndarray) -> RotationBasis | None:
        return None if self.basis is None else checked_basis(self.basis, signals.shape[1])
