"""Normalised atoms, dense or sparse, and their inner products."""

from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from graphdl.coding import pursuit, sparse_pursuit
from graphdl.coding.arrays import (
    aligned_empty,
    as_real,
    compressed,
    reciprocal,
    rows_within,
    squared_norms,
)
from graphdl.coding.products import correlate_sparse, normalise_rows
from graphdl.errors import InputError
from graphdl.threads import map_blocks

# A Gram matrix is kept if it is within this size, or within four times that of dense atoms.
GRAM_BYTES = 2**29
_CACHE_BYTES = 2**25
# From this share of non-zeros on, BLAS multiplies faster than the sparse kernel.
_DENSE_SHARE = 0.125
_LONG_ATOM = 128
_VECTOR_GAIN = 8


class UnitAtoms:
    """A normalised copy of `atoms`. `scales` holds the factors that were applied."""

    def __init__(self, atoms: Any, dtype: np.dtype) -> None:
        atoms = as_real(atoms, "atoms")
        if atoms.ndim != 2 or 0 in atoms.shape:
            raise InputError(f"atoms must be a matrix with an atom in each row, not {atoms.shape}")
        self.dtype = dtype
        self.shape = n_atoms, n_nodes = atoms.shape
        self.gram: np.ndarray | None = None
        self.gram_dtype = dtype
        if sparse.issparse(atoms) and atoms.nnz > _DENSE_SHARE * n_atoms * n_nodes:
            atoms = atoms.toarray()
        self.is_sparse = sparse.issparse(atoms)
        if self.is_sparse:
            self._set_sparse(atoms)
        else:
            self._set_dense(atoms)

    def block_size(self, n_signals: int) -> int:
        """How many signals to correlate at once."""
        if self.is_sparse:
            return min(256, rows_within(2**23, max(self.shape), self.dtype))
        # BLAS repacks the atoms for each block, so blocks are as large as balance allows.
        rows = min(max(256, n_signals // 4), 1024)
        return min(rows, rows_within(2**26, max(self.shape), self.dtype))

    def _set_dense(self, atoms: np.ndarray) -> None:
        self.scales = np.empty(len(atoms))
        self.dense = aligned_empty(atoms.shape, self.dtype)

        def normalise(rows: slice) -> None:
            block = atoms[rows].astype(working := np.result_type(atoms, self.dtype), copy=False)
            self.scales[rows] = _scales(squared_norms(block), rows.start)
            np.multiply(block, self.scales[rows, None].astype(working), out=self.dense[rows])

        map_blocks(normalise, len(atoms), rows_within(2**23, atoms.shape[1], self.dtype))
        nothing = compressed(None, self.dtype)
        self.parts = self.dense, nothing, nothing

    def _set_sparse(self, atoms: Any) -> None:
        unit = sparse.csr_array(atoms, dtype=np.float64, copy=True)
        unit.sum_duplicates()
        owners = np.repeat(np.arange(unit.shape[0]), np.diff(unit.indptr))
        self.scales = _scales(np.bincount(owners, unit.data**2, unit.shape[0]), 0)
        unit.data = (unit.data * self.scales[owners]).astype(self.dtype)
        self.matrix, self.dense = unit, np.empty((0, 0), self.dtype)
        self.parts = self.dense, compressed(unit), compressed(unit.tocsc())

    @cached_property
    def rounded(self) -> "UnitAtoms | None":
        """The atoms in float32, for shortlisting, or None where that would gain nothing.

        Sparse ones get a 16-bit Gram matrix.
        """
        if not self.is_sparse and (self.dtype == np.float32 or self.shape[1] < _LONG_ATOM):
            return None
        rounded, single = copy(self), np.dtype(np.float32)
        rounded.dtype, rounded.dense, rounded.gram = single, self.dense.astype(single), None
        rounded.gram_dtype = np.dtype(np.int16) if self.is_sparse else single
        by_atom, by_node = ((*part[:2], part[2].astype(single)) for part in self.parts[1:])
        rounded.parts = rounded.dense, by_atom, by_node
        return rounded

    def correlate(self, signals: np.ndarray) -> np.ndarray:
        """`signals @ atoms.T`, for C-ordered signals of the atoms' dtype."""
        products = aligned_empty((len(signals), self.shape[0]), self.dtype)
        if self.is_sparse:
            correlate_sparse(signals, self.parts[1], products)
        else:
            np.matmul(signals, self.dense.T, out=products)
        return products

    def estimate(self, signals: np.ndarray, energies: np.ndarray) -> np.ndarray:
        """The `rounded` atoms' correlations with normalised signals, which fit float32's range."""
        assert self.rounded is not None
        unit = np.empty(signals.shape, np.float32)
        normalise_rows(signals, energies, unit)
        return self.rounded.correlate(unit)

    def gram_rows(self, chosen: np.ndarray) -> np.ndarray:
        """The inner products of the chosen atoms with all atoms."""
        if self.gram is not None and self.gram.dtype == self.dtype:
            return self.gram[chosen]
        if not self.is_sparse:
            return self.correlate(self.dense[chosen])
        # For atoms that overlap much, a vectorised product beats following the shared entries.
        if self._products_per_row > self.matrix.nnz / _VECTOR_GAIN + 2 * sum(self.shape):
            return self.correlate(self.matrix[chosen].astype(self.dtype).toarray())
        products = np.empty((len(chosen), self.shape[0]), self.dtype)
        pursuit.gram_rows(chosen, *self.parts, products)
        return products

    def gram_pays(self, n_lookups: float) -> bool:
        """Whether so many rows are better read from a whole Gram matrix than computed singly."""
        n_atoms = self.shape[0]
        n_bytes = n_atoms**2 * self.dtype.itemsize
        if n_bytes > max(GRAM_BYTES, 4 * self.dense.nbytes):
            return False
        if not self.is_sparse:
            return n_lookups > n_atoms / 16
        # Atoms that seldom overlap give a row faster than main memory does.
        overlap_much = self._products_per_row > n_atoms / 2
        return n_lookups > n_atoms and (n_bytes <= _CACHE_BYTES or overlap_much)

    @cached_property
    def _products_per_row(self) -> float:
        return np.square(np.diff(self.parts[2][0]), dtype=float).sum() / self.shape[0]

    def build_gram(self) -> None:
        n_atoms = self.shape[0]
        gram = aligned_empty((n_atoms, n_atoms), self.gram_dtype)

        def fill_sparse(rows: slice) -> None:
            store = np.copyto if gram.dtype == self.dtype else sparse_pursuit.store_gram
            store(gram[rows], self.gram_rows(np.arange(rows.start, rows.stop)))

        def fill_dense(rows: slice) -> None:
            # Only the upper triangle is multiplied; it is mirrored in pieces that fit the cache.
            later = slice(rows.start, None)
            np.matmul(self.dense[rows], self.dense[later].T, out=gram[rows, later])
            for start in range(rows.stop, n_atoms, 64):
                gram[start : start + 64, rows] = gram[rows, start : start + 64].copy().T

        if self.is_sparse:
            map_blocks(fill_sparse, n_atoms, 256 if n_atoms <= 512 else 128)
        else:
            map_blocks(fill_dense, n_atoms, min(max(128, n_atoms // 16), 512))
        self.gram = gram


def _scales(energies: np.ndarray, first_atom: int) -> np.ndarray:
    finite = np.isfinite(energies)
    if not finite.all():
        atom = first_atom + finite.argmin()
        raise InputError(f"atom {atom} holds NaN, infinity or a value too large to square")
    return reciprocal(np.sqrt(energies))
