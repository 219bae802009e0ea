"""Treelets held to a graph, with the whole correlation matrix computed at each step."""

import numpy as np


def treelet_vectors(weights, signals):
    """The basis vectors of a connected graph as rows, the coarsest first."""
    vectors = np.eye(len(weights))
    adjacent = weights > 0
    retired = []
    for _ in range(len(weights) - 1):
        values = signals @ vectors.T
        correlations = np.where(adjacent, np.abs(np.corrcoef(values.T)), -1)
        pair = list(np.unravel_index(correlations.argmax(), correlations.shape))
        axes = np.linalg.eigh(np.cov(values[:, pair].T))[1]
        vectors[pair] = axes[:, ::-1].T @ vectors[pair]
        strong, weak = pair
        adjacent[strong] = adjacent[:, strong] = adjacent[strong] | adjacent[weak]
        adjacent[weak] = adjacent[:, weak] = adjacent[strong, strong] = False
        retired.append(weak)
    return vectors[[strong, *retired[::-1]]]
