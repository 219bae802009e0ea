"""Atoms prepared for coding: the checks, the blocks, and the choice of method for each signal."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy import sparse

from graphdl.coding.arrays import as_real, check_sparsity, squared_norms, to_dense, working_dtype
from graphdl.coding.atoms import UnitAtoms
from graphdl.coding.batch_omp import NeedsFullPrecision, batch_omp
from graphdl.coding.blocks import CodeBlock, Coded, interleave, replace_rows, stack_codes
from graphdl.coding.nodes import Basis, NodeAtoms
from graphdl.coding.rounds import Rule, code_on_gram, code_on_residuals, rows_in_step
from graphdl.errors import InputError
from graphdl.parameters import NonNegativeFloat, check_value
from graphdl.threads import map_blocks

# When no count ends a code, room is made for this many atoms first, and grown if it runs out.
_FIRST_CAPACITY = 128
_PLAIN_OMP = Rule()


class PreparedAtoms:
    """Atoms with all that depends only on them, so that repeated calls redo nothing.

    The atoms may be coefficients in a `basis`, and `offset` is subtracted from each signal.
    `mean` is what a signal then usually is, by which wild values in gaps are recognised.
    Atoms that are `reused` get their Gram matrix on first use, however few the signals.
    """

    def __init__(
        self,
        atoms: Any,
        dtype: DTypeLike = np.float64,
        basis: Basis | None = None,
        offset: np.ndarray | None = None,
        mean: np.ndarray | None = None,
        reused: bool = False,
    ) -> None:
        self.atoms = UnitAtoms(atoms, np.dtype(dtype))
        self.on_nodes = NodeAtoms(self.atoms, basis)
        self.offset = offset
        self.mean = mean
        self.reused = reused
        # The atoms whose Gram matrix the last call used, if any.
        self.with_gram: UnitAtoms | None = None

    @cached_property
    def search(self) -> UnitAtoms:
        """The atoms on which Batch-OMP looks for the best."""
        return self.atoms.rounded or self.atoms

    def omp(
        self,
        signals: Any,
        n_nonzero_coefs: int | None = None,
        tol: ArrayLike | None = None,
        positive: bool = False,
    ) -> sparse.csr_array:
        """The codes of the rows of `signals`; see `graphdl.omp`."""
        n_atoms, n_nodes = self.atoms.shape
        if n_nonzero_coefs is not None:
            limit = min(check_sparsity(n_nonzero_coefs, n_atoms), n_nodes)
        else:
            limit = min(n_atoms, max(1, n_nodes // 10) if tol is None else n_nodes)
        capacity = limit if tol is None else min(limit, _FIRST_CAPACITY)
        targets = _targets(tol, signals.shape[0])
        return self._codes(signals, _rule(None, positive), capacity, limit, targets)

    def lasso(self, signals: Any, alpha: float, positive: bool = False) -> sparse.csr_array:
        """The codes of the rows of `signals`; see `graphdl.lasso`."""
        check_value(alpha, NonNegativeFloat, "alpha")
        # With as many atoms as their rank, a code still needs room to exchange one.
        limit = min(self.atoms.shape) + 1
        rule, targets = _rule(float(alpha), positive), np.zeros(signals.shape[0])
        codes = self._codes(signals, rule, min(limit, _FIRST_CAPACITY), limit, targets)
        codes.eliminate_zeros()
        return codes

    def error_curve(self, signals: Any, levels: ArrayLike, positive: bool = False) -> np.ndarray:
        """Each signal's squared error at each number of atoms in `levels`, from one run of OMP."""
        levels = np.asarray(levels)
        if levels.ndim != 1 or levels.dtype.kind not in "iu" or not levels.size or levels.min() < 0:
            raise InputError(f"levels must list numbers of atoms, not {levels.tolist()!r}")
        reached = np.minimum(levels, min(self.atoms.shape))
        limit, rule = max(1, int(reached.max())), _rule(None, positive)
        targets = np.zeros(signals.shape[0])

        def block_errors(search: UnitAtoms, rows: slice) -> np.ndarray:
            return self._code_block(search, signals, rows, rule, limit, targets).errors[:, reached]

        return np.concatenate(self._map(block_errors, signals, rule, limit))

    def _codes(
        self, signals: Any, rule: Rule, capacity: int, limit: int, targets: np.ndarray
    ) -> sparse.csr_array:
        def block_codes(search: UnitAtoms, rows: slice) -> CodeBlock:
            codes = self._code_block(search, signals, rows, rule, capacity, targets).codes
            room = capacity
            while room < limit and len(full := np.flatnonzero(np.diff(codes.indptr) == room)):
                room = min(limit, 4 * room)
                longer = self._code_block(search, signals, rows.start + full, rule, room, targets)
                codes = replace_rows(codes, full, longer.codes, search.shape[0])
            codes = codes.trimmed()
            codes.data[:] *= self.atoms.scales[codes.indices]
            return codes

        return stack_codes(self._map(block_codes, signals, rule, limit), self.atoms.shape[0])

    def _map(
        self, work: Callable[[UnitAtoms, slice], Any], signals: Any, rule: Rule, limit: int
    ) -> list:
        n_nodes = self.atoms.shape[1]
        if signals.ndim != 2 or signals.shape[1] != n_nodes:
            raise InputError(
                f"signals of shape {signals.shape} do not match atoms of length {n_nodes}"
            )
        search, n_signals = self.search if rule == _PLAIN_OMP else self.atoms, signals.shape[0]
        if search.gram is None:
            # Only complete signals use the Gram matrix, and a sample tells how many there are.
            sample = to_dense(signals[:: n_signals // 64 + 1])
            n_complete = n_signals * np.mean(~np.isnan(sample).any(axis=1)) if n_signals else 0
            n_lookups = n_complete * (min(limit, _FIRST_CAPACITY) - 1)
            costs = self.atoms if self.atoms.is_sparse else search
            if costs.gram_pays(np.inf if self.reused and n_complete else n_lookups):
                search.build_gram()
        self.with_gram = None if search.gram is None else search
        try:
            return map_blocks(partial(work, search), n_signals, search.block_size(n_signals))
        except NeedsFullPrecision:
            self.search = self.atoms
            return self._map(work, signals, rule, limit)

    def _code_block(
        self,
        search: UnitAtoms,
        signals: Any,
        rows: slice | np.ndarray,
        rule: Rule,
        capacity: int,
        targets: np.ndarray,
    ) -> Coded:
        block, targets = to_dense(signals[rows]).astype(self.atoms.dtype, copy=False), targets[rows]
        if self.offset is not None:
            block = block - self.offset
        energies = squared_norms(block)
        needs_residuals = rule != _PLAIN_OMP and search.gram is None
        if np.isfinite(energies).all() and not (needs_residuals and len(block)):
            return self._code_complete(search, block, energies, rule, (capacity, targets))

        block, has_gaps = np.ascontiguousarray(block), np.isnan(energies)
        energies = squared_norms(np.where(np.isnan(block), 0, block))
        if not np.isfinite(energies).all():
            row = np.r_[rows][np.isfinite(energies).argmin()]
            raise InputError(f"signal {row} holds infinity or a value too large to square")
        stepwise, step = has_gaps | needs_residuals, rows_in_step(self.on_nodes, capacity)
        groups = np.split(np.flatnonzero(stepwise), range(step, stepwise.sum(), step))
        parts = [
            code_on_residuals(
                block[at], energies[at], self.on_nodes, rule, (capacity, targets[at]), self.mean
            )
            for at in groups
        ]
        if len(at := np.flatnonzero(~stepwise)):
            limits = capacity, targets[at]
            parts.append(self._code_complete(search, block[at], energies[at], rule, limits))
        order = np.argsort(np.concatenate([*groups, at]))
        codes = interleave([part.codes for part in parts], order, search.shape[0])
        return Coded(codes, np.concatenate([part.errors for part in parts])[order])

    def _code_complete(
        self, search: UnitAtoms, block: np.ndarray, energies: np.ndarray, rule: Rule, limits: tuple
    ) -> Coded:
        block = self.on_nodes.in_basis(block)
        if rule == _PLAIN_OMP or not len(block):
            return batch_omp(block, energies, self.atoms, search, limits)
        return code_on_gram(block, energies, self.atoms, rule, limits)


def as_signals(signals: Any) -> Any:
    """Rows of real numbers, without a copy. A vector is one row, and a masked entry a gap."""
    if np.ma.isMaskedArray(signals):
        values = as_real(signals.data, "signals")
        signals = np.where(signals.mask, np.nan, values.astype(working_dtype(values), copy=False))
    signals = as_real(signals, "signals")
    if signals.ndim < 2:
        signals = signals.reshape(1, -1)
    return sparse.csr_array(signals) if sparse.issparse(signals) else signals


def _rule(alpha: float | None, positive: bool) -> Rule:
    if alpha is None and positive is False:
        return _PLAIN_OMP
    check_value(positive, bool, "positive")
    return Rule(alpha, bool(positive))


def _targets(tol: ArrayLike | None, n_signals: int) -> np.ndarray:
    if tol is None:
        return np.zeros(n_signals)
    targets = as_real(tol, "tol")
    if targets.shape not in ((), (n_signals,)) or not (targets >= 0).all():
        raise InputError("tol must be a squared error of at least 0, or one for each signal")
    return np.full(n_signals, targets, np.float64)
