"""Running the active-set method on a block of signals, with a Gram matrix or without."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphdl.coding import active_set
from graphdl.coding.arrays import aligned_empty, compressed, rows_within, tie_breakers
from graphdl.coding.atoms import UnitAtoms
from graphdl.coding.blocks import CodeBlock, Coded, replace_rows
from graphdl.coding.nodes import NodeAtoms

_LANES = 32
# Without a Gram matrix, each shortlisted atom costs an inner product with every atom in use.
_SHORT_LIST = 8


class Rule(NamedTuple):
    """What a code minimises: the lasso's objective, or with no `alpha` the error, greedily."""

    alpha: float | None = None
    positive: bool = False

    @property
    def is_greedy(self) -> bool:
        return self.alpha is None

    def for_kernels(self, atoms: UnitAtoms) -> tuple:
        # The kernels' atoms are normalised, which changes the price of each coefficient.
        penalties = ((self.alpha or 0.0) * atoms.scales).astype(atoms.dtype)
        return penalties, self.positive, self.is_greedy, 16.0 * float(np.finfo(atoms.dtype).eps)


def code_on_gram(
    signals: np.ndarray, energies: np.ndarray, atoms: UnitAtoms, rule: Rule, limits: tuple
) -> Coded:
    """Code complete signals, given in the atoms' coordinates.

    `limits` holds the most atoms in a code, and each signal's target for the squared error.
    """
    n_atoms, dtype = atoms.shape[0], atoms.dtype
    block = _new_block(energies, rule, limits, n_factors=1)
    source = atoms.gram, atoms.dense, atoms.parts[1], np.arange(n_atoms)
    work = _new_work(1 if rule.is_greedy else _LANES, limits[0], atoms)
    task = rule.for_kernels(atoms), source, work
    weights = tie_breakers(n_atoms) if rule.is_greedy else np.ones(n_atoms)
    lanes, current = aligned_empty((2, _LANES), dtype), aligned_empty((1, n_atoms), dtype)[0]
    initial = atoms.correlate(signals)
    active_set.solve_on_gram(initial, weights.astype(dtype), task, block, lanes, current)
    return _collect(block, rule, atoms)


def code_on_residuals(
    signals: np.ndarray,
    energies: np.ndarray,
    atoms: NodeAtoms,
    rule: Rule,
    limits: tuple,
    mean: np.ndarray | None,
) -> Coded:
    """Code signals on the nodes, with gaps or without.

    If the signals' usual `mean` is given, an OMP code that overshoots in the gaps is chosen again
    with a cautious ranking. The lasso's penalty already keeps its coefficients small.
    """
    coded = _in_step(signals, energies, atoms, rule, limits, cautious=False)
    if mean is None or not rule.is_greedy:
        return coded
    wild = np.flatnonzero(atoms.overshoots(signals, coded.codes, mean))
    if not len(wild):
        return coded
    limits = limits[0], limits[1][wild]
    again = _in_step(signals[wild], energies[wild], atoms, rule, limits, cautious=True)
    coded.errors[wild] = again.errors
    return Coded(replace_rows(coded.codes, wild, again.codes, atoms.unit.shape[0]), coded.errors)


def _in_step(
    signals: np.ndarray,
    energies: np.ndarray,
    atoms: NodeAtoms,
    rule: Rule,
    limits: tuple,
    cautious: bool,
) -> Coded:
    """Gaps give each signal its own Gram matrix, so all signals take their rounds in step.

    One matrix product a round then correlates their residuals with the atoms.
    """
    unit, gaps = atoms.unit, np.isnan(signals)
    observed, signals = (~gaps).astype(unit.dtype), np.where(gaps, 0, signals)
    width = 1 if rule.is_greedy else _SHORT_LIST
    block = _new_block(energies, rule, limits, n_factors=len(signals))
    work, terms = _new_work(width, limits[0], unit), rule.for_kernels(unit)
    equal = np.ones((1, unit.shape[0]), unit.dtype)
    weights = atoms.ranking(observed, cautious) if rule.is_greedy else equal
    rough_weights = weights.astype(np.float32, copy=False)
    shortlists = np.zeros((len(signals), width), np.int64)
    lists = aligned_empty((2, _LANES), unit.dtype), shortlists, np.empty(len(signals), np.int64)
    live, residuals = np.arange(len(signals)), signals.copy()
    no_gram = np.empty((0, 0), unit.dtype)
    while len(live):
        if rule.is_greedy:
            ranking = rough_weights if len(live) == len(signals) else rough_weights[live]
            current = atoms.correlate_best(residuals[: len(live)], ranking, rule.positive)
        else:
            current = atoms.correlate(residuals[: len(live)])
        active_set.shortlist_all(live, current, weights, terms, block, lists)
        dense, places = atoms.dense_rows(shortlists, block[0])
        by_atom = compressed(None, unit.dtype) if len(dense) else unit.parts[1]
        task = terms, (no_gram, dense, by_atom, places), work
        rows = signals, observed, residuals
        live = live[: active_set.admit_all(live, current, lists, task, block, rows)]
    return _collect(block, rule, unit)


def rows_in_step(atoms: NodeAtoms, capacity: int) -> int:
    """How many signals `code_on_residuals` can take at once in bounded memory."""
    rebuilt = (capacity + _SHORT_LIST) * atoms.unit.shape[1] if atoms.is_too_large else 0
    return rows_within(2**27, max(capacity**2 // 2, rebuilt), np.dtype(float))


def _new_block(energies: np.ndarray, rule: Rule, limits: tuple, n_factors: int) -> tuple:
    """Supports, coefficients, signs, factors, (size, largest size, rounds), errors and targets."""
    capacity, targets = limits
    shape = len(energies), capacity
    factors = np.empty((n_factors, capacity * (capacity + 1) // 2))
    sizes = np.zeros((len(energies), 3), np.int64)
    errors = np.repeat(energies[:, None], capacity + 1 if rule.is_greedy else 1, axis=1)
    supports, (codes, signs) = np.zeros(shape, np.int64), np.empty((2, *shape))
    return supports, codes, signs, factors, sizes, errors, np.ascontiguousarray(targets)


def _new_work(width: int, capacity: int, atoms: UnitAtoms) -> tuple:
    return (
        np.empty(width, np.int64),
        np.empty(width),
        np.empty((capacity + 1, width)),
        tuple(np.empty((4, capacity + 1))),
        np.zeros(atoms.shape[1], atoms.dtype),
    )


def _collect(block: tuple, rule: Rule, atoms: UnitAtoms) -> Coded:
    supports, values, signs, _, sizes, errors, _ = block
    width = sizes[:, 0].max(initial=0)
    used = np.arange(width) < sizes[:, :1]
    values = values[:, :width][used]
    if rule.positive or not rule.is_greedy:
        # A coefficient that tied with one that left may have passed zero by rounding.
        values[values * signs[:, :width][used] < 0] = 0
    starts = np.append(0, sizes[:, 0].cumsum()).astype(np.int32)
    entries = values.astype(atoms.dtype), supports[:, :width][used].astype(np.int32), starts
    codes = sparse.csr_array(entries, shape=(len(sizes), atoms.shape[0]))
    codes.sort_indices()
    return Coded(CodeBlock(codes.indptr, codes.indices, codes.data), errors)
