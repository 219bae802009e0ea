"""The dictionary from which learning starts."""

import numpy as np

from graphdl.coding.arrays import squared_norms
from graphdl.dictionaries.table import AtomTable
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
    table.randomise(np.arange(n_vectors + n_signals, n_atoms), rng)
