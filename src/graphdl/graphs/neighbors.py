"""Each point's nearest neighbours.

Points on a grid are often equally far apart, and the last digits of their distances differ between
processors. Both searches therefore settle ties by the points' positions in the list.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from graphdl.graphs.distances import QUERIES_AT_ONCE, Metric, embed, from_chords, refuse_too_many
from graphdl.threads import map_blocks

# Past this many dimensions a k-d tree visits nearly every point.
MAX_TREE_DIMENSIONS = 16
# An approximate search pays only for more points than this, which spread in more dimensions.
MAX_EXACT_POINTS = 5000
MAX_EXACT_DIMENSIONS = 5
# Distances within this share of each other are tied.
_TIED = 1e-9
_LEAF_SIZE = 32
_PROBES = 64


def nearest_neighbors(
    points: ArrayLike, n_neighbors: int, metric: Metric, exact: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """Return the distances and indices of each point's nearest others, or of all if fewer.

    Unless `exact`, a search whose time would grow with the square of the points finds most of the
    nearest, and others that are nearly as near.
    """
    embedded = embed(points, metric)
    n_points, n_dimensions = embedded.shape
    n_found = min(n_neighbors + 1, n_points)
    refuse_too_many(n_points * n_found)
    exact = exact or n_points <= MAX_EXACT_POINTS
    tree = KDTree(embedded, _LEAF_SIZE) if n_dimensions <= MAX_TREE_DIMENSIONS else None
    if tree is not None and (exact or _local_dimension(tree) <= MAX_EXACT_DIMENSIONS):
        chords, indices = _search_tree(tree, n_found)
    else:
        from graphdl.graphs.shortlists import compare_all, compare_nearby  # numba loads slowly

        chords, indices = (compare_all if exact else compare_nearby)(embedded, n_found)
    # Among equal points a point need not come first in its own list, or be in it at all.
    itself = indices == np.arange(n_points)[:, None]
    itself[~itself.any(axis=1), -1] = True
    shape = (n_points, n_found - 1)
    return from_chords(chords[~itself], metric).reshape(shape), indices[~itself].reshape(shape)


def _search_tree(tree: KDTree, n_found: int) -> tuple[np.ndarray, np.ndarray]:
    # Asking in the tree's own order keeps its leaves in the cache.
    chords, indices = _query(tree, tree.indices, n_found + 1)
    last, first_left_out = chords[:, -2:].T
    tied = (last > 0) & (first_left_out < last * (1 + _TIED))
    chords, indices = chords[:, :-1], indices[:, :-1]
    if tied.any():
        # Tiny steps that depend only on a point's position in the list outweigh rounding.
        points = tree.data
        steps = np.random.default_rng(0).uniform(-1, 1, points.shape)
        nudged = points - points[tied.argmax()] + 100 * _TIED * np.median(last[tied]) * steps
        rows = tree.indices[tied[tree.indices]]
        indices[tied] = _query(KDTree(nudged, _LEAF_SIZE), rows, n_found)[1][tied]
        for place in range(n_found):
            chords[tied, place] = np.linalg.norm(
                points[indices[tied, place]] - points[tied], axis=1
            )
    return chords, indices


def _query(tree: KDTree, rows: np.ndarray, n_found: int) -> tuple[np.ndarray, np.ndarray]:
    """The neighbours of these rows. The other rows of the result are left unset."""
    chords = np.empty((tree.n, n_found))
    indices = np.empty((tree.n, n_found), dtype=np.int32)

    def search(block: slice) -> None:
        asked = rows[block]
        chords[asked], indices[asked] = tree.query(tree.data[asked], range(1, n_found + 1))

    map_blocks(search, len(rows), QUERIES_AT_ONCE)
    return chords, indices


def _local_dimension(tree: KDTree) -> float:
    """In d dimensions, a ball that holds 4 times as many points is 4^(1/d) times as wide."""
    near, far = tree.query(tree.data[:: tree.n // _PROBES], [6, 21])[0].mean(axis=0)
    return np.log(4) / np.log(far / near) if far > near > 0 else 0.0
