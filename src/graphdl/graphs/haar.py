"""The Haar basis on the tree of recursive Fiedler bisection (SDL section 2)."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphdl.graphs.basis import RotationBasis
from graphdl.graphs.fiedler import fiedler_vector, small_fiedler_vectors
from graphdl.graphs.validation import as_weights
from graphdl.threads import one_thread

# Groups up to this size are solved densely, all those of one size in one call.
SMALL_GROUP = 80
THREADED_GROUP = 2000
# A group may lie this much deeper than three times its depth in a balanced tree.
SPARE_DEPTH = 24
# The digits of a Fiedler vector that do not depend on the processor.
ENTRY_DIGITS = 8


def haar_basis(graph: Any) -> RotationBasis:
    """Split the nodes by the sign of the Fiedler vector, again and again, down to single nodes.

    A split into a and b nodes gives the vector that is √(b/(a(a+b))) on the first part and
    -√(a/(b(a+b))) on the second. Vectors are ordered level by level, after the constant.

    >>> path = np.eye(4, k=1) + np.eye(4, k=-1)
    >>> haar_basis(path).transform([3, 3, 1, 1]).round(6) + 0
    array([4., 2., 0., 0.])
    """
    weights = as_weights(graph)
    n_nodes = weights.shape[0]
    # Each group is a run of `order`. `weights` follows that order and joins no two groups.
    order = np.arange(n_nodes)
    bounds = np.array([0, n_nodes])
    levels = [np.empty((3, 0), dtype=np.int64)]
    while len(bounds) <= n_nodes:
        starts, sizes = bounds[:-1], np.diff(bounds)
        groups = np.repeat(np.arange(len(sizes)), sizes)
        with one_thread(when=sizes.max() < THREADED_GROUP):
            second = _bisect(weights, groups, starts, sizes, depth=len(levels) - 1)
        # A group's first node stays in its first part, which fixes each vector's sign.
        second ^= second[starts][groups]
        middles = bounds[1:] - np.add.reduceat(second, starts, dtype=np.int64)
        levels.append(np.array([starts, middles, bounds[1:]])[:, sizes > 1])
        bounds = np.union1d(bounds, middles)
        weights.data *= np.repeat(second, np.diff(weights.indptr)) == second[weights.indices]
        weights.eliminate_zeros()
        moved = np.argsort(2 * groups + second, kind="stable")
        order, weights = order[moved], weights[moved][:, moved]
    starts, middles, ends = np.hstack(levels)
    angles = np.arctan2(np.sqrt(ends - middles), np.sqrt(middles - starts))
    return RotationBasis(n_nodes, order[starts], order[middles], angles)


def _bisect(
    weights: sparse.csr_array, groups: np.ndarray, starts: np.ndarray, sizes: np.ndarray, depth: int
) -> np.ndarray:
    """Return the side of each node, for all the groups of one level."""
    sides, connected = _split_components(weights, groups, starts, sizes)
    for size in np.unique(sizes[connected & (sizes > 1)]):
        firsts = starts[connected & (sizes == size)]
        members = firsts[:, None] + np.arange(size)
        if size <= SMALL_GROUP:
            vectors = small_fiedler_vectors(_dense_blocks(weights, members))
        else:
            blocks = (weights[first : first + size, first : first + size] for first in firsts)
            vectors = np.array([fiedler_vector(block) for block in blocks])
        too_deep = depth > SPARE_DEPTH + 3 * np.log2(len(groups) / size)
        sides[members] = _split_vectors(vectors, by_rank=too_deep)
    return sides


def _split_components(
    weights: sparse.csr_array, groups: np.ndarray, starts: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Part each group's components, largest first, at the cut nearest to half of its nodes.

    Returns the side of each node, and whether each group is connected and so still whole.
    """
    n_components, components = connected_components(weights, connection="strong")
    owners = np.empty(n_components, dtype=np.int64)
    owners[components] = groups
    counts = np.bincount(components)
    ranked = np.lexsort((-counts, owners))
    centres = np.empty(n_components)
    centres[ranked] = np.cumsum(counts[ranked]) - counts[ranked] / 2
    return (centres > (starts + sizes / 2)[owners])[components], np.bincount(owners) == 1


def _dense_blocks(weights: sparse.csr_array, members: np.ndarray) -> np.ndarray:
    n_groups, size = members.shape
    # SciPy's own row indexing costs more than the eigenproblems that follow.
    starts = weights.indptr[members.ravel()]
    counts = weights.indptr[members.ravel() + 1] - starts
    rows = np.repeat(np.arange(members.size), counts)
    entries = np.arange(len(rows)) + (starts + counts - counts.cumsum())[rows]
    blocks = np.zeros((members.size, size))
    blocks[rows, weights.indices[entries] - members[rows // size, 0]] = weights.data[entries]
    return blocks.reshape(n_groups, size, size)


def _split_vectors(vectors: np.ndarray, by_rank: bool) -> np.ndarray:
    """Split each row by sign, or at its median if asked or if that leaves a side empty."""
    # Symmetric graphs give entries that are equal, or zero, but for rounding. Make them exactly so.
    vectors = np.round(vectors / np.abs(vectors).max(axis=1, keepdims=True), ENTRY_DIGITS)
    # Zeros go with the first of the largest entries.
    peaks = np.take_along_axis(vectors, np.abs(vectors).argmax(axis=1)[:, None], axis=1)
    sides = vectors * peaks < 0
    halved = by_rank | ~sides.any(axis=1)
    ranks = vectors[halved].argsort(axis=1, kind="stable").argsort(axis=1)
    sides[halved] = ranks >= vectors.shape[1] // 2
    return sides
