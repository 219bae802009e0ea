"""A multiscale basis learned from a graph and its signals: treelets held to the edges."""

import heapq
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from graphdl.compiled import kernel
from graphdl.graphs.basis import RotationBasis
from graphdl.graphs.standardise import unit_deviations
from graphdl.graphs.validation import as_weights
from graphdl.graphs.weights import signal_graph

# Each node offers this many of its edges, the heaviest, so a dense graph costs O(N) too.
MAX_EDGES_PER_NODE = 64
# A group with more neighbours than this has them all measured again only after growing by
# half. Measuring after each merge would make a hub cost O(N²).
MAX_EAGER_NEIGHBORS = 256
MAX_SHORTCUT_NODES = 5_000
# Correlations are compared in steps of one over this.
_GRID = 2.0**26


def adaptive_basis(graph: Any, signals: ArrayLike) -> RotationBasis:
    """Merge the two most correlated adjacent groups of nodes, until one group is left.

    Each merge turns the two groups' values onto their principal axes. The stronger axis
    stands for the union, and the weaker becomes a basis vector. Gaps count as node means.
    """
    deviations, norms = unit_deviations(signals)
    n_nodes = len(norms)
    edges = _heaviest_edges(as_weights(graph, n_nodes))
    kept, retired = np.empty((2, n_nodes - 1), dtype=np.int64)
    angles = np.empty(n_nodes - 1)
    _merge_groups(
        deviations,
        norms / (norms.max() or 1),
        edges.indptr.astype(np.int64),
        edges.indices.astype(np.int64),
        kept,
        retired,
        angles,
    )
    return RotationBasis(n_nodes, kept, retired, angles)


def with_shortcuts(graph: Any, signals: np.ndarray) -> sparse.csr_array:
    """Add to a graph, which may be None, heavy edges between strongly correlated nodes.

    Finding them takes O(N²) time, so a large graph is left as it is.
    """
    if graph is None:
        return signal_graph(signals)
    weights = as_weights(graph, signals.shape[1])
    if signals.shape[1] > MAX_SHORTCUT_NODES:
        return weights
    return weights + signal_graph(signals).sign() * (weights.max() or 1)


def _heaviest_edges(weights: sparse.csr_array) -> sparse.csr_array:
    for node in np.flatnonzero(np.diff(weights.indptr) > MAX_EDGES_PER_NODE):
        row = weights.data[weights.indptr[node] : weights.indptr[node + 1]]
        row[
            np.argsort(-(row / row.max()).astype(np.float32), kind="stable")[MAX_EDGES_PER_NODE:]
        ] = 0
    weights.eliminate_zeros()
    return weights.maximum(weights.T)


@kernel(fastmath=True)
def _inner(rows: np.ndarray, first: int, second: int) -> float:
    """Summed in float64 and then rounded, so the processor's order of summing decides no merge."""
    total = 0.0
    for column in range(rows.shape[1]):
        total += np.float64(rows[first, column]) * np.float64(rows[second, column])
    return np.round(total * _GRID) / _GRID


@kernel
def _rotate(deviations: np.ndarray, norms: np.ndarray, first: int, second: int) -> float:
    """Give `first` the pair's leading principal component, and return the angle."""
    a, b = norms[first], norms[second]
    covariance = a * b * _inner(deviations, first, second)
    angle = 0.5 * np.arctan2(2 * covariance, a * a - b * b) if a + b > 0 else np.pi / 4
    norms[first] = np.sqrt((a * a + b * b) / 2 + np.hypot((a * a - b * b) / 2, covariance))
    if norms[first] > 0:
        own = np.float32(np.cos(angle) * a / norms[first])
        other = np.float32(np.sin(angle) * b / norms[first])
        for column in range(deviations.shape[1]):
            deviations[first, column] = (
                own * deviations[first, column] + other * deviations[second, column]
            )
    return angle


@kernel
def _merge_groups(
    deviations: np.ndarray,
    norms: np.ndarray,
    indptr: np.ndarray,
    targets: np.ndarray,
    kept: np.ndarray,
    retired: np.ndarray,
    angles: np.ndarray,
) -> None:
    """Fill `kept`, `retired` and `angles` from their ends, as the merges run from fine to coarse.

    Each group has a linked list of the edges that leave it. The heap holds candidate pairs with
    the time of their measurement; one that is older than either group's `measured` is stale.
    """
    n_nodes = len(norms)
    parent = np.arange(n_nodes)
    following = np.arange(1, len(targets) + 1)
    head = np.empty(n_nodes, np.int64)
    size, size_measured = np.empty(n_nodes, np.int64), np.empty(n_nodes, np.int64)
    degree, measured = np.empty(n_nodes, np.int64), np.empty(n_nodes, np.int64)
    seen = np.empty(n_nodes, np.int64)
    heap = [(0.0, -1, 0, 0)]  # A stale entry, from which numba learns the type.
    for node in range(n_nodes):
        head[node], degree[node] = indptr[node], indptr[node + 1] - indptr[node]
        size[node] = size_measured[node] = 1
        measured[node] = seen[node] = 0
        for other in targets[indptr[node] : indptr[node + 1]]:
            if other > node:
                heapq.heappush(heap, (-abs(_inner(deviations, node, other)), 0, node, other))

    loose, next_purge = 0, n_nodes // 8
    for time in range(1, n_nodes):
        # Most entries go stale, and dropping them together is cheaper than popping each.
        if time == next_purge:
            heap = [
                entry for entry in heap if entry[1] >= max(measured[entry[2]], measured[entry[3]])
            ]
            heapq.heapify(heap)
            next_purge += (n_nodes - time) // 8
        first = second = -1
        while heap and first < 0:
            _, when, a, b = heapq.heappop(heap)
            if when >= max(measured[a], measured[b]):
                first, second = a, b
        # With no edge left, whole components are paired off in rounds.
        while second < 0:
            if parent[loose] == loose:
                first, second = loose, first
            loose = (loose + 1) % n_nodes
        if degree[first] < degree[second]:
            first, second = second, first

        split = n_nodes - 1 - time
        kept[split], retired[split] = first, second
        angles[split] = _rotate(deviations, norms, first, second)
        parent[second], measured[second] = first, n_nodes
        size[first] += size[second]

        n_sources = 1
        if degree[first] <= MAX_EAGER_NEIGHBORS or 2 * size[first] >= 3 * size_measured[first]:
            n_sources, measured[first], size_measured[first] = 2, time, size[first]
        sources = ((head[second], degree[second]), (head[first], degree[first]))
        if n_sources == 2:
            degree[first] = 0
        seen[first] = time
        for source in range(n_sources):
            edge, count = sources[source]
            for _ in range(count):
                other, next_edge = targets[edge], following[edge]
                while parent[other] != other:
                    parent[other] = parent[parent[other]]
                    other = parent[other]
                if seen[other] != time:
                    seen[other] = time
                    following[edge], head[first] = head[first], edge
                    degree[first] += 1
                    correlation = abs(_inner(deviations, first, other))
                    heapq.heappush(heap, (-correlation, time, first, other))
                edge = next_edge
