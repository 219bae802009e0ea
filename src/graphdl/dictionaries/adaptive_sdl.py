"""Double sparsity on a basis that is learned from the graph and the signals."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
from sklearn.utils.validation import check_is_fitted

from graphdl.coding.coders import Coder
from graphdl.dictionaries.base import restoration
from graphdl.dictionaries.cluster_start import fill_from_clusters
from graphdl.dictionaries.housekeeping import Housekeeping
from graphdl.dictionaries.learned import LearnedDictionary, Seed, Start
from graphdl.dictionaries.loop import Learner
from graphdl.dictionaries.table import AtomTable
from graphdl.graphs.adaptive import adaptive_basis, with_shortcuts
from graphdl.graphs.basis import RotationBasis
from graphdl.needs import Needs
from graphdl.parameters import Fraction, NonNegativeFloat, NonNegativeInt, PositiveInt
from graphdl.samples import MAX_TRAINING_VALUES, spaced_indices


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
    anchoring : how firmly each atom is held to its start, as a multiple of the mean squared
        signal norm; an atom that few signals use would otherwise learn them by heart
    init : "auto" starts from clusters of signals; "signals" and "basis" are as in `SDL`

    The other parameters are those of `KSVD`. `learned_parameters_` holds the prior's weights.

    >>> signals = np.random.default_rng(0).normal(size=(100, 1)) * [1, 2, 3, 4]
    >>> AdaptiveSDL(random_state=0).fit(signals).fill([[1, 2, np.nan, 4]]).round(1)
    array([[1., 2., 3., 4.]])
    """

    needs = Needs(graph=True)

    def __init__(
        self,
        graph: Any = None,
        n_components: PositiveInt | None = None,
        n_nonzero_coefs: PositiveInt | None = None,
        atom_sparsity: PositiveInt = 12,
        *,
        coder: Coder | None = None,
        blend: Literal["auto"] | Fraction = "auto",
        anchoring: NonNegativeFloat = 0.5,
        init: Start = "auto",
        housekeeping: Housekeeping = "keep",
        center: bool = True,
        max_iter: NonNegativeInt = 20,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.graph = graph
        self.n_components = n_components
        self.n_nonzero_coefs = n_nonzero_coefs
        self.coder = coder
        self.atom_sparsity = atom_sparsity
        self.blend = blend
        self.anchoring = anchoring
        self.init = init
        self.housekeeping = housekeeping
        self.center = center
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    def _make_basis(self, signals: np.ndarray) -> RotationBasis:
        return adaptive_basis(with_shortcuts(self.graph, signals), signals)

    def _start(
        self,
        table: AtomTable,
        signals: np.ndarray,
        basis: RotationBasis | None,
        rng: np.random.RandomState,
    ) -> None:
        if isinstance(self.init, str) and self.init == "auto" and basis is not None:
            fill_from_clusters(table, signals, basis, rng)
        else:
            super()._start(table, signals, basis, rng)

    def _before_pass(self, learner: Learner, index: int) -> None:
        if index == 0 and self.anchoring:
            table = learner.table
            weights = np.full(len(table), self.anchoring * learner.energies.mean())
            learner.penalties.anchors = weights, table.columns.copy(), table.values.copy()

    def _keep_for_restoration(self, X: np.ndarray) -> None:
        """The prior is learned from these rows, and tuned, on first use."""
        self.training_rows_ = X[spaced_indices(len(X), X.shape[1], MAX_TRAINING_VALUES)]

    @cached_property
    def learned_parameters_(self) -> dict[str, float]:
        """The weights of the prior."""
        check_is_fitted(self)
        return restoration().learned_parameters(self)
