"""The one learning loop: code the signals, update each atom, tidy up (SDL eq. 1)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from scipy import sparse

from graphdl.coding.arrays import Matrix, compressed, rows_within, squared_norms
from graphdl.coding.omp import Coder
from graphdl.dictionaries.housekeeping import Housekeeping, rank_donors, replace_atoms
from graphdl.dictionaries.sweep import compute_residual, sweep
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
        self.residual = np.empty_like(self.signals)
        self.energies = squared_norms(self.signals)
        self.n_observed = self.signals.size - (0 if self.gaps is None else self.gaps.sum())
        self._final: tuple[float, int, int] | None = None

    def step(self) -> tuple[float, int, int]:
        """Make one pass. Return the RMSE, and how many atoms were unused and were replaced."""
        if self._final is not None:
            return self._final
        atoms = self.table.matrix()
        codes = Coder(atoms, self.signals.dtype).code(self.signals, self.n_nonzero_coefs)
        if self.penalties.recode is not None:
            codes = self.penalties.recode(self.signals, atoms, codes)
        uses = self._update_atoms(codes)
        errors = np.concatenate(self._by_blocks(self._settle))
        donors = rank_donors(self.energies, errors, self.signals.dtype)
        replaced = replace_atoms(self.table, uses, self.signals, donors, self.housekeeping)
        rmse = float(np.sqrt(errors.sum() / self.n_observed))
        record = rmse, int(np.count_nonzero(uses == 0)), len(replaced)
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

    def _update_atoms(self, codes: sparse.csr_array) -> np.ndarray:
        """Sweep the atoms in random order, and return how many signals use each."""
        table, penalties = self.table, self.penalties
        atoms = table.columns, table.values
        indptr, used, weights = compressed(codes)
        self._by_blocks(
            lambda rows: compute_residual(
                self.signals[rows],
                (indptr[rows.start :], used, weights),
                atoms,
                self.residual[rows],
            )
        )
        by_atom = codes.tocsc()
        uses = np.diff(by_atom.indptr)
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
        sweep(
            order[uses[order] > 0],
            self.residual,
            compressed(by_atom),
            atoms,
            (penalties.spectrum, penalties.roughness, compressed(penalties.manifold)),
            scratch,
        )
        return uses

    def _settle(self, rows: slice) -> np.ndarray:
        """Move the model's values into the gaps, and return each signal's squared error."""
        residual = self.residual[rows]
        if self.gaps is not None:
            in_gaps = self.on_nodes(residual) * self.gaps[rows]
            if self.frame is not None:
                in_gaps = self.frame.transform(in_gaps)
            self.signals[rows] -= in_gaps
            residual -= in_gaps
        return squared_norms(residual)

    def _by_blocks(self, work: Callable[[slice], np.ndarray]) -> list[np.ndarray]:
        return map_blocks(work, len(self.signals), _block_size(self.signals))


def transform_in_place(rows: np.ndarray, transform: Callable[[np.ndarray], np.ndarray]) -> None:
    def transform_block(part: slice) -> None:
        rows[part] = transform(rows[part])

    map_blocks(transform_block, len(rows), _block_size(rows))


def _block_size(rows: np.ndarray) -> int:
    return rows_within(2**23, rows.shape[1], rows.dtype)
