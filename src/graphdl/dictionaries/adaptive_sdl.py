"""Double sparsity on a basis that is learned from the graph and the signals."""

from dataclasses import replace
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from graphdl.coding.arrays import check_count
from graphdl.dictionaries.learned import LearnedDictionary
from graphdl.errors import InputError
from graphdl.graphs.adaptive import adaptive_basis, with_shortcuts
from graphdl.graphs.basis import RotationBasis
from graphdl.restoration.prior import Prior, Settings
from graphdl.restoration.restorer import Restorer
from graphdl.restoration.tuning import (
    MULTISCALE,
    SHRINKAGE,
    Folds,
    completed,
    rank_limit,
    shrinkage_rule,
)

MAX_RANK = 128
LADDERS = {**MULTISCALE, **SHRINKAGE, "adaptivity": (0.0, 0.4, 0.7, 0.9), "blend": (0.0, 0.5, 1.0)}


class AdaptiveSDL(LearnedDictionary):
    """SDL on centred signals, with `adaptive_basis` in place of the Haar basis.

    Parameters
    ----------
    graph : the edges along which the basis may merge nodes, besides those between nodes that
        correlate strongly in training
    atom_sparsity : the most basis vectors P in an atom
    blend : in `denoise` and `fill`, the weight of a low-rank Gaussian model against the
        dictionary. "auto" chooses it, and the prior's other weights, on held-out blocks of the
        training rows. A number skips that search, and 0 is the dictionary alone.

    The other parameters are those of `KSVD`. `learned_parameters_` holds the prior's weights.

    >>> signals = np.random.default_rng(0).normal(size=(100, 1)) * [1, 2, 3, 4]
    >>> AdaptiveSDL(random_state=0).fit(signals).fill([[1, 2, np.nan, 4]]).round(1)
    array([[1., 2., 3., 4.]])
    """

    def __init__(
        self,
        graph: Any = None,
        n_components: int | None = None,
        n_nonzero_coefs: int | None = None,
        atom_sparsity: int = 12,
        *,
        blend: Literal["auto"] | float = "auto",
        init: Literal["auto", "signals", "basis"] | ArrayLike = "auto",
        housekeeping: Literal["toolbox", "usage", "off"] = "off",
        center: bool = True,
        max_iter: int = 20,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool = False,
    ) -> None:
        self.graph = graph
        self.n_components = n_components
        self.n_nonzero_coefs = n_nonzero_coefs
        self.atom_sparsity = atom_sparsity
        self.blend = blend
        self.init = init
        self.housekeeping = housekeeping
        self.center = center
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    def _check_size(self, n_signals: int, n_nodes: int) -> None:
        super()._check_size(n_signals, n_nodes)
        if not (
            0 <= float(self.blend) <= 1 if isinstance(self.blend, Real) else self.blend == "auto"
        ):
            raise InputError(f"blend must be 'auto' or a number from 0 to 1, not {self.blend!r}")

    def _make_basis(self, signals: np.ndarray) -> RotationBasis:
        return adaptive_basis(with_shortcuts(self.graph, signals), signals)

    def _atom_sparsity(self, n_nodes: int) -> int:
        return min(check_count(self.atom_sparsity, "atom_sparsity"), n_nodes)

    def _fit_restoration(self, X: np.ndarray) -> None:
        rows, gaps = completed(X)
        codes = self._training_codes(rows)
        prior = self._prior(rows, codes, self.basis_)
        start = Settings(0.5, 0.2, shrinkage_rule(rows), adaptivity=0.4)
        if self.blend == "auto":

            def learn(kept: np.ndarray) -> Prior:
                return self._prior(rows[kept], codes[kept], self._make_basis(rows[kept]))

            self.restorer_ = Folds(learn, rows, gaps).restorer(prior, LADDERS, start)
        else:
            fixed = replace(start, blend=float(self.blend))
            prior.sample = prior.sample if self.blend else None
            self.restorer_ = Restorer(prior, fixed, fixed, replace(fixed, adaptivity=0.0))
        self.learned_parameters_ = self.restorer_.summary(*LADDERS)

    def _prior(
        self, rows: np.ndarray, codes: sparse.csr_array, basis: RotationBasis | None
    ) -> Prior:
        n_nodes = rows.shape[1]
        prior = Prior.of(rows, rank_limit(n_nodes, min(MAX_RANK, n_nodes // 2)), basis)
        prior.dictionary = self._implied_covariance(self._usage(rows, codes), prior.rank)
        return prior

    def _restorer(self) -> Restorer:
        return self.restorer_
