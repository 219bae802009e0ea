"""The one learning loop: code the signals, update each atom, tidy up (SDL eq. 1)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from graphdl.coding.arrays import Matrix, compressed, rounding_floor, rows_within, squared_norms
from graphdl.coding.atoms import UnitAtoms
from graphdl.coding.coders import Coder
from graphdl.coding.nodes import Basis
from graphdl.coding.prepared import PreparedAtoms
from graphdl.dictionaries.housekeeping import Housekeeper, Housekeeping, rank_donors
from graphdl.dictionaries.sweep import add_model, selection_scratch, sweep
from graphdl.dictionaries.table import AtomTable
from graphdl.threads import map_blocks


@dataclass
class Penalties:
    """The graph terms, with their weights multiplied in. An empty one is left out."""

    # α L in the loop's coordinates: its diagonal for dense atoms, all of it for sparse ones.
    spectrum: np.ndarray = field(default_factory=lambda: np.empty(0))
    roughness: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    # Each λ, and the columns and values of each a₀, for a term λ|a - a₀|² on each atom a.
    anchors: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None
    # β Lc, and the step that moves the OMP codes toward smoothness on it.
    manifold: sparse.csr_array | None = None
    recode: Callable[[np.ndarray, Matrix, sparse.csr_array], sparse.csr_array] | None = None


@dataclass
class Learner:
    """The state of one training run. `signals` and `table` are changed in place."""

    signals: np.ndarray
    gaps: np.ndarray | None
    table: AtomTable
    coder: Coder
    housekeeping: Housekeeping
    rng: np.random.RandomState
    # The basis that `signals` and `table` are expressed in; None for the nodes themselves.
    frame: Basis | None = None
    penalties: Penalties = field(default_factory=Penalties)

    def __post_init__(self) -> None:
        self.housekeeper = Housekeeper(self.housekeeping, self.table, self.signals, self.rng)
        self.energies = squared_norms(self.signals)
        self.n_observed = self.signals.size - (0 if self.gaps is None else self.gaps.sum())
        # Of the last pass: each atom's users and their squared coefficients, each signal's error.
        self.uses = np.zeros(len(self.table), np.int32)
        self.squared_coefficients: np.ndarray = np.zeros(len(self.table))
        self.errors = self.energies
        self._coded: UnitAtoms | None = None
        self._final: tuple[float, int, int] | None = None

    def step(self, last: bool) -> tuple[float, int, int]:
        """Make one pass. Return the RMSE, and how many atoms were unused and were replaced."""
        if self._final is not None:
            return self._final
        self.update()
        replaced, error = self.tidy(self.uses, len(self.signals), last), self.errors.sum()
        record = float(np.sqrt(error / self.n_observed)), int(np.sum(self.uses == 0)), len(replaced)
        # Once every signal is represented exactly, further passes would change nothing.
        if error <= (16 * np.finfo(self.signals.dtype).eps) ** 2 * self.energies.sum():
            self._final = record
        return record

    def update(self) -> None:
        """Code the signals, and update the atoms that they use."""
        atoms = self.table.matrix()
        prepared = PreparedAtoms(atoms, self.signals.dtype)
        codes = self.coder.code_prepared(self.signals, prepared)
        self._coded = prepared.with_gram
        if self.penalties.recode is not None:
            codes = self.penalties.recode(self.signals, atoms, codes)
        self._drop_rounding_errors(codes)
        by_atom = codes.tocsc()
        self.uses = np.diff(by_atom.indptr)
        # To halve the memory, the signals' array holds the residual during the sweep.
        self._add_model(-1.0, codes)
        self._sweep(by_atom, self.uses)
        self.errors = np.concatenate(_by_blocks(self._settle, self.signals))
        codes = by_atom.tocsr()
        self._add_model(1.0, codes)
        squares = np.square(codes.data, dtype=float)
        self.squared_coefficients = np.bincount(codes.indices, squares, len(self.table))

    def tidy(self, uses: np.ndarray, n_signals: int, last: bool) -> np.ndarray:
        """Replace atoms, given their `uses` by so many signals, and list those replaced."""
        donors = rank_donors(self.energies, self.errors, self.signals.dtype)
        coded, self._coded = self._coded, None
        replaced = self.housekeeper.tidy(uses, donors, coded, len(self.table) > n_signals, last)
        self.squared_coefficients[replaced] = 0
        return replaced

    def change_frame(self, frame: Basis) -> None:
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
            np.empty((2, n_nodes), self.signals.dtype),
            np.empty((2, n_nodes)),
            np.zeros((2, n_signals)),
            np.empty((width + 1, len(penalties.roughness))),
            np.empty((2, width), np.uint32),
            selection_scratch(n_nodes, width),
        )
        anchors = penalties.anchors or (np.empty(0), table.columns, table.values)
        sweep(
            order[uses[order] > 0],
            self.signals,
            compressed(by_atom),
            (table.columns, table.values),
            (penalties.spectrum, penalties.roughness, compressed(penalties.manifold), anchors),
            (self.coder.l1_penalty, bool(self.coder.positive)),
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
    return map_blocks(work, len(rows), rows_within(2**21, rows.shape[1], rows.dtype))
