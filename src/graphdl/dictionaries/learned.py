"""The estimators' common way of setting up and running the learning loop."""

from typing import Any, Literal, Protocol, runtime_checkable

import numpy as np
from sklearn.utils import check_random_state
from tqdm import trange

from graphdl.coding.arrays import as_real, rescale_in_place, squared_norms, to_dense
from graphdl.dictionaries.base import Dictionary, check_dense_size
from graphdl.dictionaries.housekeeping import Housekeeping
from graphdl.dictionaries.loop import Learner, transform_in_place
from graphdl.dictionaries.start import fill_start
from graphdl.dictionaries.table import AtomTable
from graphdl.errors import InputError
from graphdl.graphs.basis import RotationBasis
from graphdl.parameters import NonNegativeInt


@runtime_checkable
class Rows(Protocol):
    """An array, a sparse matrix or a DataFrame."""

    shape: tuple[int, ...]


Start = Literal["auto", "signals", "basis"] | Rows | list | tuple
Seed = NonNegativeInt | np.random.RandomState | None


class LearnedDictionary(Dictionary):
    """A dictionary trained by the loop. The methods differ only in the hooks below.

    Attributes
    ----------
    n_iter_ : the number of passes
    unused_history_, replaced_history_ : how many atoms each pass found unused, and replaced
    """

    n_components: int | None
    init: Any
    housekeeping: Housekeeping
    max_iter: int
    random_state: Any
    verbose: bool

    def _make_basis(self, signals: np.ndarray) -> RotationBasis | None:
        """The basis Φ, given the centred and filled training signals, which must not change.

        They are scaled by a power of two.
        """
        raise NotImplementedError

    def _atom_sparsity(self, n_nodes: int) -> int | None:
        """The most coefficients in Φ that an atom may have. Dense atoms only start from Φ."""
        if not hasattr(self, "atom_sparsity"):
            return None
        return min(int(self.atom_sparsity), n_nodes)

    def _before_pass(self, learner: Learner, index: int) -> None:
        """Set the learner's penalties."""

    def _after_passes(self, learner: Learner, exponent: int) -> None:
        """Keep what else the learner knows. Its signals were divided by 2 to this power."""

    def _check_size(self, n_signals: int, n_nodes: int) -> None:
        n_atoms = self._atom_count(n_nodes)
        width = self._atom_sparsity(n_nodes) or n_nodes
        check_dense_size(n_atoms, width, type(self).__name__, "use sparser or fewer atoms (SDL)")
        self._settled_coder(n_atoms, n_nodes)

    def _atom_count(self, n_nodes: int) -> int:
        count = self.n_components
        if isinstance(self.init, str):
            return count or 2 * n_nodes
        shape = as_real(self.init, "init").shape
        if len(shape) != 2 or shape != (count or max(shape[0], 1), n_nodes):
            raise InputError(f"init must have {count or 'some'} rows of {n_nodes}, not {shape}")
        return shape[0]

    def _learn(self, signals: np.ndarray, gaps: np.ndarray | None) -> None:
        n_nodes = signals.shape[1]
        rng = check_random_state(self.random_state)
        exponent = rescale_in_place(signals)

        basis = self._make_basis(signals)
        table = AtomTable.empty(
            self._atom_count(n_nodes), n_nodes, self._atom_sparsity(n_nodes), signals.dtype
        )
        if table.is_sparse and basis is not None:
            self.basis_ = basis
            transform_in_place(signals, basis.transform)
        self._start(table, signals, basis, rng)

        coder = self._settled_coder(len(table), n_nodes)[0].rescaled(exponent)
        learner = Learner(signals, gaps, table, coder, self.housekeeping, rng, self.basis_)
        history = np.empty((3, self.max_iter))
        name = type(self).__name__
        for index in trange(self.max_iter, desc=name, unit="pass", disable=not self.verbose):
            self._before_pass(learner, index)
            history[:, index] = learner.step(last=index == self.max_iter - 1)

        self.atoms_ = table.matrix() if table.is_sparse else learner.on_nodes(table.values)
        self.n_iter_ = self.max_iter
        self.error_history_ = np.ldexp(history[0], exponent)
        self.unused_history_, self.replaced_history_ = history[1:].astype(np.int64)
        self._after_passes(learner, exponent)

    def _start(
        self,
        table: AtomTable,
        signals: np.ndarray,
        basis: RotationBasis | None,
        rng: np.random.RandomState,
    ) -> None:
        if not isinstance(self.init, str):
            given = to_dense(self.init).astype(np.float64)
            if not np.isfinite(squared_norms(given)).all():
                raise InputError("init holds NaN or infinity")
            everything = np.arange(len(table))
            given = given if self.basis_ is None else self.basis_.transform(given)
            table.assign(everything, given, everything)
            return
        if self.init == "basis" and basis is None:
            raise InputError("init='basis' needs a basis, such as basis=haar_basis(graph)")
        has_room = basis is not None and len(table) > table.n_nodes
        basis_first = self.init == "basis" or (self.init == "auto" and has_room)
        fill_start(table, signals, basis_first, basis, rng)
