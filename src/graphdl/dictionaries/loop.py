"""The one learning loop: code the signals, update each atom, tidy up (SDL eq. 1)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from graphdl.coding.arrays import Matrix, compressed, rounding_floor, rows_within, squared_norms
from graphdl.coding.omp import Coder
from graphdl.dictionaries.housekeeping import Housekeeper, Housekeeping, rank_donors
from graphdl.dictionaries.sweep import add_model, sweep
from graphdl.dictionaries.table import AtomTable
from graphdl.threads import map_blocks


class Frame(Protocol):
    """An orthonormal basis, in whose coordinates the loop can work."""

    def transform(self, signals: np.ndarray) -> np.ndarray: ...

    def inverse_transform(self, coefficients: np.ndarray) -> np.ndarray: ...


@dataclass
class Penalties:
    """The graph terms, with their weights multiplied in. An empty one is left out."""

    # α L in the loop's coordinates: its diagonal for dense atoms, all of it for sparse ones.
    spectrum: np.ndarray = field(default_factory=lambda: np.empty(0))
    roughness: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    # The uint32 columns and float64 values of λ a₀, for a term λ|a - a₀|² on each atom a.
    anchors: tuple[np.ndarray, np.ndarray] | None = None
    # β Lc, and the step that moves the OMP codes toward smoothness on it.
    manifold: sparse.csr_array | None = None
    recode: Callable[[np.ndarray, Matrix, sparse.csr_array], sparse.csr_array] | None = None


@dataclass
class Learner:
    """The state of one training run. `signals` and `table` are changed in place."""

    signals: np.ndarray
    gaps: np.ndarray | None
    table: AtomTable
    n_nonzero_coefs: int
    housekeeping: Housekeeping
    rng: np.random.RandomState
    # The basis that `signals` and `table` are expressed in; None for the nodes themselves.
    frame: Frame | None = None
    penalties: Penalties = field(default_factory=Penalties)

    def __post_init__(self) -> None:
        self.housekeeper = Housekeeper(self.housekeeping, self.table, self.signals, self.rng)
        self.energies = squared_norms(self.signals)
        self.n_observed = self.signals.size - (0 if self.gaps is None else self.gaps.sum())
        self._final: tuple[float, int, int] | None = None

    def step(self, last: bool) -> tuple[float, int, int]:
        """Make one pass. Return the RMSE, and how many atoms were unused and were replaced."""
        if self._final is not None:
            return self._final
        atoms = self.table.matrix()
        coder = Coder(atoms, self.signals.dtype)
        codes = coder.code(self.signals, self.n_nonzero_coefs)
        if self.penalties.recode is not None:
            codes = self.penalties.recode(self.signals, atoms, codes)
        self._drop_rounding_errors(codes)
        by_atom = codes.tocsc()
        uses = np.diff(by_atom.indptr)
        # To halve the memory, the signals' array holds the residual during the sweep.
        self._add_model(-1.0, codes)
        self._sweep(by_atom, uses)
        errors = np.concatenate(_by_blocks(self._settle, self.signals))
        self._add_model(1.0, by_atom.tocsr())
        donors = rank_donors(self.energies, errors, self.signals.dtype)
        replaced = self.housekeeper.tidy(uses, donors, coder.search.gram, last)
        rmse = float(np.sqrt(errors.sum() / self.n_observed))
        record = rmse, int(np.count_nonzero(uses == 0)), replaced
        # Once every signal is represented exactly, further passes would change nothing.
        if errors.sum() <= (16 * np.finfo(self.signals.dtype).eps) ** 2 * self.energies.sum():
            self._final = record
        return record

    def change_frame(self, frame: Frame) -> None:
        """Express the signals and the dense atoms in another basis."""
        for rows in (self.signals, self.table.values):
            transform_in_place(rows, lambda block: frame.transform(self.on_nodes(block)))
        self.frame = frame

    def on_nodes(self, rows: np.ndarray) -> np.ndarray:
        return rows if self.frame is None else self.frame.inverse_transform(rows)

    def _drop_rounding_errors(self, codes: sparse.csr_array) -> None:
        """Remove the coefficients that would be zero in exact arithmetic.

        A signal that has become an atom needs no other. If it counted as a user of others
        whenever their coefficients missed zero, rounding would steer the training.
        """
        floors = rounding_floor(codes.dtype) * np.sqrt(self.energies)
        codes.data[np.abs(codes.data) <= np.repeat(floors, np.diff(codes.indptr))] = 0
        codes.eliminate_zeros()

    def _add_model(self, sign: float, codes: sparse.csr_array) -> None:
        indptr, used, weights = compressed(codes)
        atoms = self.table.columns, self.table.values

        def add_block(rows: slice) -> None:
            add_model(self.signals[rows], sign, (indptr[rows.start :], used, weights), atoms)

        _by_blocks(add_block, self.signals)

    def _sweep(self, by_atom: sparse.csc_array, uses: np.ndarray) -> None:
        """Update the used atoms in random order, and with them the codes and the residual."""
        table, penalties = self.table, self.penalties
        order = self.rng.permutation(len(table))
        n_signals, n_nodes = self.signals.shape
        width = table.columns.shape[1]
        scratch = (
            np.empty(n_nodes, self.signals.dtype),
            np.empty((2, n_nodes)),
            np.zeros((2, n_signals)),
            np.empty((width + 1, len(penalties.roughness))),
            np.empty(width, np.uint32),
        )
        anchors = penalties.anchors or (np.empty((0, 0), np.uint32), np.empty((0, 0)))
        sweep(
            order[uses[order] > 0],
            self.signals,
            compressed(by_atom),
            (table.columns, table.values),
            (penalties.spectrum, penalties.roughness, compressed(penalties.manifold), anchors),
            scratch,
        )

    def _settle(self, rows: slice) -> np.ndarray:
        """Clear the residual in the gaps, which so take the model's values. Return its energy."""
        residual = self.signals[rows]
        if self.gaps is not None:
            in_gaps = self.on_nodes(residual) * self.gaps[rows]
            residual -= in_gaps if self.frame is None else self.frame.transform(in_gaps)
        return squared_norms(residual)


def transform_in_place(rows: np.ndarray, transform: Callable[[np.ndarray], np.ndarray]) -> None:
    _by_blocks(lambda part: np.copyto(rows[part], transform(rows[part])), rows)


def _by_blocks(work: Callable[[slice], Any], rows: np.ndarray) -> list:
    return map_blocks(work, len(rows), rows_within(2**22, rows.shape[1], rows.dtype))
