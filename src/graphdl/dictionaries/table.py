"""The atoms while they are being learned."""

from dataclasses import dataclass

import numpy as np

from graphdl.coding.arrays import (
    Matrix,
    from_entries,
    reciprocal,
    rows_within,
    squared_norms,
)
from graphdl.dictionaries.sweep import keep_largest_of_rows, selection_scratch
from graphdl.threads import map_blocks


@dataclass
class AtomTable:
    """Unit atoms in rows of equal length, so that each can be rewritten in place.

    Sparse atoms have P `columns` and `values` each, padded with zeros. Dense ones have no columns.
    """

    columns: np.ndarray
    values: np.ndarray
    n_nodes: int

    @classmethod
    def empty(
        cls, n_atoms: int, n_nodes: int, atom_sparsity: int | None, dtype: np.dtype
    ) -> "AtomTable":
        columns = np.zeros((n_atoms, atom_sparsity or 0), np.uint32)
        return cls(columns, np.zeros((n_atoms, atom_sparsity or n_nodes), dtype), n_nodes)

    @classmethod
    def of(cls, atoms: Matrix, atom_sparsity: int | None) -> "AtomTable":
        """A copy of a fitted model's atoms, with room for `atom_sparsity` entries if sparse."""
        if isinstance(atoms, np.ndarray):
            return cls(
                np.zeros((len(atoms), 0), np.uint32), np.array(atoms, order="C"), atoms.shape[1]
            )
        lengths = np.diff(atoms.indptr)
        width = max(atom_sparsity or 1, lengths.max())
        table = cls.empty(len(lengths), atoms.shape[1], width, atoms.dtype)
        filled = np.arange(table.columns.shape[1]) < lengths[:, None]
        table.columns[filled], table.values[filled] = atoms.indices, atoms.data
        return table

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_sparse(self) -> bool:
        return self.columns.shape[1] > 0

    def matrix(self) -> Matrix:
        if self.is_sparse:
            return from_entries(self.columns, self.values, self.n_nodes)
        return self.values

    def assign(self, atoms: np.ndarray, vectors: np.ndarray, chosen: np.ndarray) -> None:
        """Make each of `atoms` the nearest allowed atom to the matching `vectors[chosen]`."""

        def assign_block(part: slice) -> None:
            values = vectors[chosen[part]]
            if self.is_sparse:
                rows, shape = values, (len(values), self.columns.shape[1])
                columns, values = np.empty(shape, np.uint32), np.empty(shape, rows.dtype)
                work = selection_scratch(self.n_nodes, shape[1])
                keep_largest_of_rows(np.ascontiguousarray(rows), columns, values, work)
                self.columns[atoms[part]] = columns
            self.values[atoms[part]] = _normalised(values)

        map_blocks(assign_block, len(atoms), rows_within(2**23, self.n_nodes, self.values.dtype))

    def randomise(self, atoms: np.ndarray, rng: np.random.RandomState) -> None:
        """Point `atoms` in random directions. Sparse ones get two entries, to be cheap to carry."""
        if not self.is_sparse:
            self.values[atoms] = _normalised(rng.standard_normal((len(atoms), self.n_nodes)))
            return
        width = min(2, self.values.shape[1])
        self.values[atoms] = 0
        self.values[atoms, :width] = rng.choice([-1, 1], (len(atoms), width)) / np.sqrt(width)
        # One column from each half, so that none is drawn twice.
        bounds = np.arange(width + 1) * self.n_nodes // width
        self.columns[atoms, :width] = rng.randint(bounds[:-1], bounds[1:], (len(atoms), width))


def _normalised(rows: np.ndarray) -> np.ndarray:
    return rows * reciprocal(np.sqrt(squared_norms(rows)))[:, None].astype(rows.dtype)
