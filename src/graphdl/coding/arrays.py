"""Checks and small conversions shared by the coders and the dictionaries."""

from typing import Any

import numpy as np
from scipy import sparse

from graphdl.compiled import kernel
from graphdl.errors import InputError
from graphdl.parameters import PositiveInt, check_value

Matrix = np.ndarray | sparse.csr_array
# A CSR or CSC matrix as kernels take it: `(indptr, indices, data)`, with unsigned indices.
Compressed = tuple[np.ndarray, np.ndarray, np.ndarray]


def working_dtype(values: Any) -> np.dtype:
    """float32 stays float32, and everything else is computed in float64."""
    return np.dtype(np.float32 if values.dtype == np.float32 else np.float64)


def as_real(values: Any, name: str) -> Any:
    """An array or sparse matrix of real numbers, without copying one that is already."""
    if not sparse.issparse(values):
        try:
            values = np.asarray(values)
        except ValueError as error:
            raise InputError(f"{name} must have rows of equal length") from error
    if values.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {values.dtype}")
    return values


def to_dense(matrix: Any) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


def check_sparsity(value: Any, n_atoms: int) -> int:
    if type(value) is not int or value < 1:  # the usual value skips a check that one signal notices
        check_value(value, PositiveInt, "n_nonzero_coefs")
    if value > n_atoms:
        raise InputError(f"n_nonzero_coefs={value} exceeds the number of atoms, {n_atoms}")
    return int(value)


def squared_norms(rows: np.ndarray) -> np.ndarray:
    """Each row's squared norm, in float64 so that float32 rows cannot overflow."""
    if rows.dtype.char not in "fd" or not rows.dtype.isnative or not rows.flags.carray:
        return np.einsum("ij,ij->i", rows, rows, dtype=np.float64)
    norms = np.empty(len(rows))
    _add_squares(rows, norms)
    return norms


@kernel(fastmath={"reassoc", "contract"}, allocates=False)
def _add_squares(rows: np.ndarray, out: np.ndarray) -> None:
    """Several times faster than `einsum`, above all in float32, which that converts first."""
    for i in range(len(rows)):
        total = 0.0
        for j in range(rows.shape[1]):
            total += np.float64(rows[i, j]) ** 2
        out[i] = total


def reciprocal(norms: np.ndarray) -> np.ndarray:
    """The factors that normalise. A zero row stays as it is."""
    return 1 / np.where(norms > 0, norms, 1)


def rows_within(n_bytes: int, row_length: int, dtype: np.dtype) -> int:
    """How many rows fit in a block of `n_bytes`; at least one."""
    return max(1, n_bytes // max(1, row_length * dtype.itemsize))


def tie_breakers(length: int) -> np.ndarray:
    """Factors that give a tie to the earlier entry, where float64's rounding would decide it.

    Readings with few digits are often tied, and rounding differs between processors.
    """
    return 1 - 1e-11 * np.arange(length)


def rounding_floor(dtype: np.dtype) -> float:
    """The share of a vector's norm below which a coefficient is taken for rounding error."""
    return float(np.finfo(dtype).eps) ** (2 / 3)


def largest_entries(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's `count` largest magnitudes, in no set order."""
    magnitudes = np.abs(rows)
    magnitudes *= tie_breakers(rows.shape[1]).astype(rows.dtype)
    columns = np.argpartition(magnitudes, -count, axis=1)[:, -count:].copy()
    return columns, np.take_along_axis(rows, columns, axis=1)


def from_entries(columns: np.ndarray, values: np.ndarray, width: int) -> sparse.csr_array:
    """The sparse matrix with the same number of given entries in each row, zeros left out."""
    starts = np.arange(len(columns) + 1, dtype=np.int32) * columns.shape[1]
    entries = values.flatten(), columns.astype(np.int32).ravel(), starts
    matrix = sparse.csr_array(entries, shape=(len(columns), width))
    matrix.eliminate_zeros()
    return matrix


def compressed(matrix: Any, dtype: Any = np.float64) -> Compressed:
    """A CSR or CSC matrix as kernels take it. None gives empty arrays, with data of `dtype`."""
    if matrix is None:
        return np.empty(0, np.uint32), np.empty(0, np.uint32), np.empty(0, dtype)
    # Unsigned indices need no test for wrapping around.
    indptr, indices = (
        part.astype(np.int32, copy=False).view(np.uint32)
        for part in (matrix.indptr, matrix.indices)
    )
    return indptr, indices, matrix.data


def aligned_empty(shape: tuple[int, int], dtype: np.dtype) -> np.ndarray:
    """An array that starts on a cache line, so that no vector load straddles two."""
    n_bytes = shape[0] * shape[1] * dtype.itemsize
    raw = np.empty(n_bytes + 64, np.uint8)
    start = -raw.__array_interface__["data"][0] % 64
    return np.ndarray(shape, dtype, raw.data, start)


def rescale_in_place(signals: np.ndarray) -> int:
    """Divide by a power of two, which is exact and keeps products within range.

    Returns its exponent.
    """
    exponent = int(np.frexp(max(signals.max(), -signals.min()))[1])
    # A product is much faster than `ldexp`, but the factor must itself be within range.
    if abs(exponent) < 100:
        signals *= 2.0**-exponent
    else:
        np.ldexp(signals, -exponent, out=signals)
    return exponent
