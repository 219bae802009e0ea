"""The Haar basis by recursive dense eigendecomposition."""

from collections import deque

import numpy as np
from scipy.sparse.csgraph import connected_components


def haar_vectors(weights):
    """The basis vectors as rows, level by level."""
    n_nodes = len(weights)
    vectors = np.zeros((n_nodes, n_nodes))
    vectors[0] = n_nodes**-0.5
    groups = deque([np.arange(n_nodes)])
    for vector in vectors[1:]:
        nodes = groups.popleft()
        side = _side(weights[np.ix_(nodes, nodes)])
        first, second = nodes[side == side[0]], nodes[side != side[0]]
        a, b = len(first), len(second)
        vector[first] = np.sqrt(b / (a * (a + b)))
        vector[second] = -np.sqrt(a / (b * (a + b)))
        groups.extend(part for part in (first, second) if len(part) > 1)
    return vectors


def _side(weights):
    n_components, labels = connected_components(weights > 0)
    if n_components > 1:
        return labels == np.bincount(labels).argmax()
    return np.linalg.eigh(np.diag(weights.sum(axis=1)) - weights)[1][:, 1] >= 0
