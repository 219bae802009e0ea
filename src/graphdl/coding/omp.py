"""Orthogonal matching pursuit for many signals at once (Batch-OMP)."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy import sparse

from graphdl.coding import pursuit
from graphdl.coding.arrays import (
    aligned_empty,
    as_real,
    check_sparsity,
    reciprocal,
    squared_norms,
    to_dense,
    working_dtype,
)
from graphdl.coding.atoms import UnitAtoms
from graphdl.errors import InputError
from graphdl.threads import map_blocks

# When the error decides, room is made for this many atoms first, and grown if it runs out.
_FIRST_CAPACITY = 64
_LONG_ATOM = 128


class _NeedsFullPrecision(Exception):
    """float32 cannot tell the atoms' correlations with these signals apart."""


class CodeBlock(NamedTuple):
    """Consecutive rows of a CSR matrix of codes."""

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray

    @classmethod
    def empty(cls, n_signals: int, capacity: int, dtype: np.dtype) -> "CodeBlock":
        size = n_signals * capacity
        return cls(
            np.zeros(n_signals + 1, np.int32), np.empty(size, np.int32), np.empty(size, dtype)
        )

    def trimmed(self) -> "CodeBlock":
        size = self.indptr[-1]
        if size == len(self.data):
            return self
        return CodeBlock(self.indptr, self.indices[:size].copy(), self.data[:size].copy())


def stack_codes(blocks: list[CodeBlock], n_atoms: int) -> sparse.csr_array:
    indptr, indices, data = blocks[0]
    if len(blocks) > 1:
        indptr = np.cumsum(np.concatenate([[0], *(np.diff(block.indptr) for block in blocks)]))
        indptr = indptr.astype(sparse.get_index_dtype(maxval=indptr[-1]))
        indices = np.concatenate([block.indices for block in blocks])
        data = np.concatenate([block.data for block in blocks])
    return sparse.csr_array((data, indices, indptr), shape=(len(indptr) - 1, n_atoms))


class Coder:
    """Atoms prepared for coding, so that repeated calls redo nothing that depends only on them.

    `prepare`, if given, maps each block of signals to the coordinates of the atoms. A coder
    that is `reused` builds its Gram matrix on first use, however few the signals.
    """

    def __init__(
        self,
        atoms: Any,
        dtype: DTypeLike = np.float64,
        prepare: Callable[[np.ndarray], np.ndarray] | None = None,
        reused: bool = False,
    ) -> None:
        self.atoms = UnitAtoms(atoms, np.dtype(dtype))
        # The atoms on which the best is searched for. float32 halves the cost of the products.
        self.search = self.atoms
        if self.atoms.dtype == np.float64 and self.atoms.dense.shape[1] >= _LONG_ATOM:
            self.search = self.atoms.rounded()
        self.prepare = prepare
        self.reused = reused

    def code(
        self, signals: Any, n_nonzero_coefs: int | None = None, tol: ArrayLike | None = None
    ) -> sparse.csr_array:
        """The codes of the rows of `signals`; see `omp`."""
        n_atoms, n_nodes = self.atoms.shape
        if n_nonzero_coefs is not None:
            limit = min(check_sparsity(n_nonzero_coefs, n_atoms), n_nodes)
        else:
            limit = min(n_atoms, max(1, n_nodes // 10) if tol is None else n_nodes)
        targets = _targets(tol, signals.shape[0])

        def code_block(search: UnitAtoms, rows: slice) -> CodeBlock:
            capacity = limit if tol is None else min(limit, _FIRST_CAPACITY)
            block, correlations = self._correlate(search, signals[rows])
            while True:
                codes, _ = self._pursue(search, block, correlations, capacity, targets[rows], rows)
                if capacity == limit or np.diff(codes.indptr).max(initial=0) < capacity:
                    break
                capacity = min(limit, 4 * capacity)
            codes = codes.trimmed()
            codes.data[:] *= self.atoms.scales[codes.indices]
            return codes

        return stack_codes(self._map(code_block, signals, limit), n_atoms)

    def error_curve(self, signals: Any, levels: ArrayLike) -> np.ndarray:
        """Each signal's squared error at each number of atoms in `levels`, from one pass."""
        levels = np.asarray(levels)
        if levels.ndim != 1 or levels.dtype.kind not in "iu" or not levels.size or levels.min() < 0:
            raise InputError(f"levels must list numbers of atoms, not {levels.tolist()!r}")
        reached = np.minimum(levels, min(self.atoms.shape))
        limit = max(1, int(reached.max()))

        def block_errors(search: UnitAtoms, rows: slice) -> np.ndarray:
            block, correlations = self._correlate(search, signals[rows])
            _, errors = self._pursue(search, block, correlations, limit, np.zeros(len(block)), rows)
            return errors[:, reached]

        return np.concatenate(self._map(block_errors, signals, limit))

    def _map(self, work: Callable[[UnitAtoms, slice], Any], signals: Any, limit: int) -> list:
        n_nodes = self.atoms.shape[1]
        if signals.ndim != 2 or signals.shape[1] != n_nodes:
            raise InputError(
                f"signals of shape {signals.shape} do not match atoms of length {n_nodes}"
            )
        search, n_signals = self.search, signals.shape[0]
        n_lookups = np.inf if self.reused else n_signals * (limit - 1)
        if search.gram is None and search.gram_pays(n_lookups):
            search.build_gram()
        try:
            return map_blocks(partial(work, search), n_signals, search.block_size(n_signals))
        except _NeedsFullPrecision:
            self.search = self.atoms
            return self._map(work, signals, limit)

    def _correlate(self, search: UnitAtoms, block: Any) -> tuple[np.ndarray, np.ndarray]:
        block = to_dense(block).astype(self.atoms.dtype, copy=False)
        if self.prepare is not None:
            block = self.prepare(block)
        # One memory layout means one compiled version of each kernel.
        if not block.flags.carray:
            block = np.array(block, order="C")
        if search is self.atoms:
            return block, search.correlate(block)
        # Normalised signals fit float32's range.
        unit = np.empty(block.shape, np.float32)
        with np.errstate(invalid="ignore", over="ignore"):  # `_pursue` names such a signal.
            np.multiply(block, reciprocal(np.sqrt(squared_norms(block)))[:, None], out=unit)
        return block, search.correlate(unit)

    def _pursue(
        self,
        search: UnitAtoms,
        block: np.ndarray,
        correlations: np.ndarray,
        capacity: int,
        targets: np.ndarray,
        rows: slice,
    ) -> tuple[CodeBlock, np.ndarray]:
        gram = search.gram
        rows_needed = capacity if gram is None else 0
        room = aligned_empty((1 + rows_needed, search.shape[0]), search.dtype)
        current = room[0]
        scratch = (
            current,
            current.view(f"u{current.itemsize}"),
            np.empty((2, capacity), np.int64),
            np.empty((capacity + 3, capacity)),
            np.empty(block.shape[1], block.dtype),
        )
        codes = CodeBlock.empty(len(block), capacity, block.dtype)
        errors = np.empty((len(block), capacity + 1))
        finished = pursuit.pursue(
            block,
            correlations,
            targets,
            room[1:] if gram is None else gram,
            gram is not None,
            search.parts,
            self.atoms.dense[: 0 if search is self.atoms else None],
            scratch,
            tuple(codes),
            errors,
        )
        if not finished:
            raise _NeedsFullPrecision
        finite = np.isfinite(errors[:, 0])
        if not finite.all():
            row = rows.start + finite.argmin()
            raise InputError(f"signal {row} holds NaN, infinity or a value too large to square")
        return codes, errors


def _targets(tol: ArrayLike | None, n_signals: int) -> np.ndarray:
    if tol is None:
        return np.zeros(n_signals)
    targets = as_real(tol, "tol")
    if targets.shape not in ((), (n_signals,)) or not (targets >= 0).all():
        raise InputError("tol must be a squared error of at least 0, or one for each signal")
    return np.full(n_signals, targets, np.float64)


def omp(
    signals: Any, atoms: Any, n_nonzero_coefs: int | None = None, tol: ArrayLike | None = None
) -> sparse.csr_array:
    """Sparse codes such that `signals ≈ codes @ atoms`, by orthogonal matching pursuit.

    Signals and atoms are rows; a single signal may be a vector. Atoms may be dense or sparse,
    and of any norm. Signals are read in blocks, so a memory-mapped file is never loaded whole.
    float32 signals are coded in float32, and all others in float64.

    A code ends at `n_nonzero_coefs` atoms, at a squared error of `tol` (one number, or one per
    signal), or when no atom can lower the error. With neither limit given, it has a tenth as
    many atoms as a signal has entries.

    >>> omp([[3.0, 0.0, 4.0]], [[1, 0, 0], [0, 1, 0], [0, 0, 2]], n_nonzero_coefs=2).toarray()
    array([[3., 0., 2.]])
    """
    signals = as_real(signals, "signals")
    if signals.ndim < 2:
        signals = signals.reshape(1, -1)
    if sparse.issparse(signals):
        signals = sparse.csr_array(signals)
    return Coder(atoms, working_dtype(signals)).code(signals, n_nonzero_coefs, tol)
