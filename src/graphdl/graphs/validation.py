"""Checks of the graphs and signals that users pass in."""

from typing import Any

import numpy as np
from scipy import sparse

from graphdl.errors import InputError

# Relative to the largest weight; wide enough for a matrix computed in float32.
SYMMETRY_TOLERANCE = 1e-6


def as_weights(graph: Any, n_nodes: int | None = None) -> sparse.csr_array:
    """Return a graph's weights as a new symmetric float64 matrix with no self-loops.

    `graph` is a dense or sparse matrix, a DataFrame, or a NetworkX or PyGSP graph.

    >>> as_weights([[0, 2], [2, 0]]).toarray()
    array([[0., 2.],
           [2., 0.]])
    """
    weights = _square_matrix(_matrix_of(graph))
    if n_nodes is not None and weights.shape[0] != n_nodes:
        raise InputError(f"the graph has {weights.shape[0]} nodes, but the data have {n_nodes}")
    _refuse_entries(weights, ~np.isfinite(weights.data), "must be finite")
    _refuse_entries(weights, weights.data < 0, "must not be negative")
    if weights.diagonal().any():
        weights = weights - sparse.diags_array(weights.diagonal())
    weights.eliminate_zeros()
    return _symmetric(weights)


def as_signals(signals: Any, n_nodes: int) -> np.ndarray:
    """Return one signal, or rows of them, as a dense array: float32 if it was, else float64."""
    signals = signals.toarray() if sparse.issparse(signals) else np.asarray(signals)
    if signals.ndim not in (1, 2) or signals.shape[-1] != n_nodes:
        raise InputError(f"expected rows of {n_nodes} values, one a node, not {signals.shape}")
    return signals if signals.dtype == np.float32 else signals.astype(np.float64, copy=False)


def _matrix_of(graph: Any) -> Any:
    if hasattr(graph, "columns"):
        # Labelled rows may come in another order than the columns.
        return graph.loc[graph.columns] if set(graph.index) == set(graph.columns) else graph
    if hasattr(graph, "adjacency"):
        from networkx import to_scipy_sparse_array

        return to_scipy_sparse_array(graph) if len(graph) else np.empty((0, 0))
    return getattr(graph, "W", graph)


def _square_matrix(matrix: Any) -> sparse.csr_array:
    if hasattr(matrix, "dtype") and np.iscomplexobj(matrix):
        raise InputError("the graph's weights must be real, but they are complex")
    if not sparse.issparse(matrix):
        try:
            matrix = np.asarray(matrix, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"the graph must be a matrix of numbers: {error}") from error
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.shape[0] == 0:
        raise InputError(f"the graph must be a square weight matrix, not of shape {matrix.shape}")
    weights = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    weights.sum_duplicates()
    return weights


def _position(matrix: sparse.csr_array, entry: np.integer) -> tuple[int, int]:
    row = np.searchsorted(matrix.indptr, entry, side="right") - 1
    return int(row), int(matrix.indices[entry])


def _refuse_entries(weights: sparse.csr_array, offending: np.ndarray, rule: str) -> None:
    if offending.any():
        entry = offending.argmax()
        raise InputError(
            f"the graph's weights {rule}, but entry {_position(weights, entry)} "
            f"is {weights.data[entry]:g}"
        )


def _symmetric(weights: sparse.csr_array) -> sparse.csr_array:
    """Remove asymmetry that is rounding, and refuse any other."""
    difference = weights - weights.T
    if difference.nnz == 0:
        return weights
    worst = difference.data.argmax()
    if difference.data[worst] > SYMMETRY_TOLERANCE * weights.data.max():
        row, column = _position(difference, worst)
        raise InputError(
            f"the graph's weights must be symmetric, but entry ({row}, {column}) is "
            f"{weights[row, column]:g} and entry ({column}, {row}) is {weights[column, row]:g}"
        )
    return weights.maximum(weights.T)
