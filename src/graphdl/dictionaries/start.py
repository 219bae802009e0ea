"""The dictionary from which learning starts."""

import numpy as np

from graphdl.coding.arrays import squared_norms
from graphdl.dictionaries.table import AtomTable, normalised
from graphdl.graphs.basis import RotationBasis

# A signal with less than this share of the mean energy has no direction worth copying.
NEGLIGIBLE_ENERGY = 1e-6


def fill_start(
    table: AtomTable,
    signals: np.ndarray,
    basis_first: bool,
    basis: RotationBasis | None,
    rng: np.random.RandomState,
) -> None:
    """Fill an empty table with random training signals and basis vectors, in the given order.

    Without `basis`, the basis vectors are the coordinate axes. If atoms are still missing,
    they are random directions.
    """
    n_atoms, n_nodes = len(table), table.n_nodes
    energies = squared_norms(signals)
    usable = rng.permutation(np.flatnonzero(energies > NEGLIGIBLE_ENERGY * energies.mean()))
    n_vectors = min(n_nodes, n_atoms if basis_first else max(n_atoms - len(usable), 0))
    n_signals = min(len(usable), n_atoms - n_vectors)
    vector_rows = np.arange(n_vectors) + (0 if basis_first else n_signals)
    signal_rows = np.arange(n_signals) + (n_vectors if basis_first else 0)

    table.assign(signal_rows, signals, usable)
    if table.is_sparse:
        table.columns[vector_rows, 0] = np.arange(n_vectors)
        table.values[vector_rows, 0] = 1
    else:
        axes = np.eye(n_vectors, n_nodes, dtype=signals.dtype)
        table.values[vector_rows] = axes if basis is None else basis.inverse_transform(axes)
    _fill_randomly(table, n_vectors + n_signals, rng)


def _fill_randomly(table: AtomTable, first: int, rng: np.random.RandomState) -> None:
    count, width = shape = table.values[first:].shape
    table.values[first:] = normalised(rng.standard_normal(shape))
    if table.is_sparse:
        # One column from each of `width` equal stretches, so that none is drawn twice.
        bounds = np.arange(width + 1) * table.n_nodes // width
        table.columns[first:] = rng.randint(bounds[:-1], bounds[1:], (count, width))
