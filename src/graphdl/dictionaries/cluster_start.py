"""A starting dictionary made of what groups of signals have in common.

A copied training signal fits itself and little else. The mean of a cluster of signals, and the
contrast between two sibling clusters, carry over to new signals.
"""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import ward
from scipy.spatial.distance import squareform

from graphdl.dictionaries.table import AtomTable
from graphdl.graphs.basis import RotationBasis

# Clustering takes O(M²N) time, and each single node O(N), so both are limited.
CLUSTERED_VALUES = 2**22
CLUSTERED_SIGNALS = (400, 3000)
MAX_SINGLE_NODES = 2048
BLOCK_VALUES = 2**22


def fill_from_clusters(
    table: AtomTable, coefficients: np.ndarray, basis: RotationBasis, rng: np.random.RandomState
) -> None:
    """Give a quarter of the atoms each to cluster means, contrasts, basis vectors and nodes.

    `coefficients` holds the training signals in `basis`. Each kind comes coarsest or strongest
    first. What one kind cannot fill goes to single nodes, basis vectors, and random directions.
    """
    n_atoms, n_nodes = len(table), table.n_nodes
    most = np.clip(CLUSTERED_VALUES // n_nodes, *CLUSTERED_SIGNALS)
    signals = np.ascontiguousarray(coefficients[:: -(-len(coefficients) // most)])
    means, contrasts = cluster_weights(signals)
    quarter = -(-n_atoms // 4)
    mixtures = sparse.vstack([means[:quarter], contrasts[: n_atoms // 4]], format="csr")
    step = max(1, BLOCK_VALUES // n_nodes)
    filled = 0

    def append(vectors: np.ndarray) -> None:
        nonlocal filled
        usable = np.flatnonzero(vectors.any(axis=1))
        table.assign(filled + np.arange(len(usable)), vectors, usable)
        filled += len(usable)

    for start in range(0, mixtures.shape[0], step):
        append(mixtures[start : start + step].astype(signals.dtype) @ signals)

    node_energies = sum(
        np.square(basis.inverse_transform(signals[start : start + step])).sum(axis=0)
        for start in range(0, len(signals), step)
    )
    count = min(max(n_atoms - filled - quarter, 0), MAX_SINGLE_NODES)
    nodes = np.argsort(-node_energies, kind="stable")[:count]
    for start in range(0, len(nodes), step):
        append(basis.transform(nodes[start : start + step, None] == np.arange(n_nodes)))

    energies = np.einsum("ij,ij->j", signals, signals)
    vectors = np.argsort(-energies, kind="stable")[: n_atoms - filled]
    table.columns[filled : filled + len(vectors), 0] = vectors
    table.values[filled : filled + len(vectors), 0] = 1
    table.randomise(np.arange(filled + len(vectors), n_atoms), rng)


def cluster_weights(signals: np.ndarray) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Weights over the signals that give each cluster's mean, and each split's contrast.

    The clusters are those of Ward's tree, from the top down to single signals, without the root.
    """
    n_signals = len(signals)
    if n_signals < 2:
        return sparse.eye_array(n_signals, format="csr"), sparse.csr_array((0, n_signals))
    gram = (signals @ signals.T).astype(np.float64, copy=False)
    squares = np.add.outer(gram.diagonal(), gram.diagonal()) - 2 * gram
    children = ward(np.sqrt(np.maximum(squareform(squares, checks=False), 0)))[:, :2].astype(int)
    members = [np.array([signal]) for signal in range(n_signals)]
    for first, second in children:
        members.append(np.append(members[first], members[second]))
    sizes = np.array([len(cluster) for cluster in members])
    entries = np.repeat(1 / sizes, sizes), np.concatenate(members), np.append(0, sizes.cumsum())
    means = sparse.csr_array(entries, shape=(len(members), n_signals))
    first, second = children[::-1].T
    return means[np.arange(len(members) - 1)[::-1]], means[first] - means[second]
