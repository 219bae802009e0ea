"""Normalised atoms, dense or sparse, and their inner products."""

from typing import Any

import numpy as np
from scipy import sparse

from graphdl.coding import pursuit
from graphdl.coding.arrays import as_real, compressed, reciprocal, rows_within, squared_norms
from graphdl.errors import InputError
from graphdl.threads import map_blocks

# A Gram matrix is kept if it is within this size, or within four times that of dense atoms.
GRAM_BYTES = 2**29
# From this share of non-zeros on, BLAS multiplies faster than the sparse kernel.
_DENSE_SHARE = 0.125


class UnitAtoms:
    """A normalised copy of `atoms`. `scales` holds the factors that were applied."""

    def __init__(self, atoms: Any, dtype: np.dtype) -> None:
        atoms = as_real(atoms, "atoms")
        if atoms.ndim != 2 or 0 in atoms.shape:
            raise InputError(f"atoms must be a matrix with an atom in each row, not {atoms.shape}")
        self.dtype = dtype
        self.shape = n_atoms, n_nodes = atoms.shape
        self.gram: np.ndarray | None = None
        if sparse.issparse(atoms) and atoms.nnz > _DENSE_SHARE * n_atoms * n_nodes:
            atoms = atoms.toarray()
        self.is_sparse = sparse.issparse(atoms)
        if self.is_sparse:
            self._set_sparse(atoms)
            self.block_size = min(256, max(4, rows_within(2**23, max(self.shape), dtype)))
        else:
            self._set_dense(atoms)
            # BLAS repacks the atoms for each block, so long atoms call for large blocks.
            rows = min(max(256, n_nodes // 2), 1024)
            self.block_size = min(rows, rows_within(2**26, max(self.shape), dtype))

    def _set_dense(self, atoms: np.ndarray) -> None:
        self.scales = np.empty(len(atoms))
        self.dense = np.empty(atoms.shape, self.dtype)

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
        self.dense = np.empty((0, 0), self.dtype)
        self.parts = self.dense, compressed(unit), compressed(unit.tocsc())

    def correlate(self, signals: np.ndarray) -> np.ndarray:
        """`signals @ atoms.T`, for C-ordered signals of the atoms' dtype."""
        if not self.is_sparse:
            with np.errstate(invalid="ignore", over="ignore"):  # The coder names the signal.
                return signals @ self.dense.T
        products = np.empty((len(signals), self.shape[0]), self.dtype)
        pursuit.correlate_sparse(signals, self.parts[1], products)
        return products

    def gram_rows(self, chosen: np.ndarray) -> np.ndarray:
        """The inner products of the chosen atoms with all atoms."""
        if self.gram is not None:
            return self.gram[chosen]
        if not self.is_sparse:
            return self.correlate(self.dense[chosen])
        products = np.empty((len(chosen), self.shape[0]), self.dtype)
        pursuit.gram_rows(chosen, *self.parts, products)
        return products

    def build_gram(self) -> None:
        """Compute and keep the Gram matrix, unless it is there already or too large."""
        n_atoms = self.shape[0]
        allowed = max(GRAM_BYTES, 4 * self.dense.nbytes)
        if self.gram is not None or n_atoms**2 * self.dtype.itemsize > allowed:
            return
        gram = np.empty((n_atoms, n_atoms), self.dtype)

        def fill_sparse(rows: slice) -> None:
            pursuit.gram_rows(np.arange(rows.start, rows.stop), *self.parts, gram[rows])

        def fill_dense(rows: slice) -> None:
            # Only the upper triangle is multiplied; it is mirrored in pieces that fit the cache.
            later = slice(rows.start, None)
            np.matmul(self.dense[rows], self.dense[later].T, out=gram[rows, later])
            for start in range(rows.stop, n_atoms, 64):
                gram[start : start + 64, rows] = gram[rows, start : start + 64].copy().T

        if self.is_sparse:
            map_blocks(fill_sparse, n_atoms, 1024)
        else:
            map_blocks(fill_dense, n_atoms, min(max(128, n_atoms // 16), 512))
        self.gram = gram


def _scales(energies: np.ndarray, first_atom: int) -> np.ndarray:
    finite = np.isfinite(energies)
    if not finite.all():
        atom = first_atom + finite.argmin()
        raise InputError(f"atom {atom} holds NaN, infinity or a value too large to square")
    return reciprocal(np.sqrt(energies))
