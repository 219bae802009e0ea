"""The graph that an estimator's arguments stand for."""

from typing import Any

import numpy as np
from scipy import sparse

from graphdl.errors import InputError
from graphdl.graphs.validation import as_weights
from graphdl.graphs.weights import signal_graph


def node_weights(signals: np.ndarray, graph: Any, laplacian: Any = None) -> sparse.csr_array:
    """The weights behind `laplacian`, or else those of `graph`, or else a graph of the signals."""
    n_nodes = signals.shape[1]
    if laplacian is not None:
        matrix = sparse.csr_array(laplacian)
        if matrix.shape != (n_nodes, n_nodes):
            raise InputError(f"laplacian has shape {matrix.shape}, but there are {n_nodes} nodes")
        return as_weights(sparse.diags_array(matrix.diagonal(), dtype=np.float64) - matrix)
    return signal_graph(signals) if graph is None else as_weights(graph, n_nodes)
