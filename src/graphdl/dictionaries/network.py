"""Turning an estimator's `graph`, `laplacian` and `basis` arguments into what it needs."""

from typing import Any

import numpy as np
from scipy import sparse

from graphdl.dictionaries.base import checked_basis
from graphdl.errors import InputError
from graphdl.graphs.arguments import node_weights
from graphdl.graphs.basis import RotationBasis
from graphdl.graphs.fourier import MAX_NODES
from graphdl.graphs.haar import haar_basis
from graphdl.graphs.laplacians import laplacian as laplacian_of
from graphdl.needs import LaplacianKind


def tree_basis(signals: np.ndarray, basis: Any, graph: Any, laplacian: Any = None) -> RotationBasis:
    """`basis` if it is given, and otherwise the Haar basis of the graph."""
    if basis is None:
        return haar_basis(node_weights(signals, graph, laplacian))
    return checked_basis(basis, signals.shape[1])


def node_laplacian(
    signals: np.ndarray, graph: Any, laplacian: Any, kind: LaplacianKind
) -> sparse.csr_array:
    """`laplacian` as it is, once checked, or else the given kind of Laplacian of the graph."""
    weights = node_weights(signals, graph, laplacian)
    if laplacian is None:
        return laplacian_of(weights, kind)
    return sparse.csr_array(laplacian, dtype=np.float64)


def check_spectral_size(n_nodes: int, method: str) -> None:
    if n_nodes > MAX_NODES:
        raise InputError(f"{method} is limited to {MAX_NODES:,} nodes, not {n_nodes:,}; use SDL")
