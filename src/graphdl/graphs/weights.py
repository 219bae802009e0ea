"""Weight matrices from points or from signals."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from graphdl.errors import InputError
from graphdl.graphs.distances import Metric, all_distances, pairs_within
from graphdl.graphs.neighbors import nearest_neighbors
from graphdl.graphs.standardise import unit_deviations
from graphdl.parameters import PositiveInt, check_value


def gaussian_graph(
    points: ArrayLike, sigma: float, threshold: float | None = None, metric: Metric = "euclidean"
) -> sparse.csr_array:
    """Weigh pairs at most `threshold` apart by exp(-d²/σ²) (GDLR eq. 6). None keeps all.

    >>> gaussian_graph([[0], [1], [5]], sigma=1, threshold=2).toarray().round(2)
    array([[0.  , 0.37, 0.  ],
           [0.37, 0.  , 0.  ],
           [0.  , 0.  , 0.  ]])
    """
    _check_positive("sigma", sigma)
    if threshold is None:
        distances = all_distances(points, metric)
        np.fill_diagonal(distances, np.inf)
        n_nodes = len(distances)
        nodes = np.arange(n_nodes, dtype=np.int32)
        return neighbor_matrix(_gaussian(distances, sigma), np.tile(nodes, (n_nodes, 1)))
    _check_positive("threshold", threshold)
    first, second, distances = pairs_within(points, threshold, metric)
    return _from_pairs(first, second, _gaussian(distances, sigma), np.shape(points)[0])


def knn_graph(
    points: ArrayLike,
    n_neighbors: int = 10,
    sigma: float | None = None,
    metric: Metric = "euclidean",
    exact: bool = True,
) -> sparse.csr_array:
    """Join two points, with weight exp(-d²/σ²), if either is among the other's nearest.

    σ defaults to the mean distance to a neighbour. `exact=False` lets a few of the nearest be
    missed where that is much quicker: for many points that spread in many dimensions.
    """
    check_value(n_neighbors, PositiveInt, "n_neighbors")
    if sigma is not None:
        _check_positive("sigma", sigma)
    distances, neighbors = nearest_neighbors(points, n_neighbors, metric, exact)
    if sigma is None:
        sigma = distances.mean() if distances.any() else 1.0
    directed = neighbor_matrix(_gaussian(distances, sigma), neighbors)
    return directed.maximum(directed.T)


def inverse_distance_graph(
    points: ArrayLike, radius: float, metric: Metric = "euclidean"
) -> sparse.csr_array:
    """Weigh pairs at most `radius` apart by 1/d (SDL section 3.2).

    Points at one place get the weight of the closest distinct pair.
    """
    _check_positive("radius", radius)
    first, second, distances = pairs_within(points, radius, metric)
    # Two spellings of one place, such as longitudes 180 and -180, differ by rounding.
    distinct = distances[distances > 1e-12 * distances.max(initial=0)]
    floor = distinct.min() if distinct.size else 1.0
    return _from_pairs(first, second, 1 / np.maximum(distances, floor), np.shape(points)[0])


def signal_graph(signals: ArrayLike, n_neighbors: int = 8) -> sparse.csr_array:
    """Join each column of `signals` to those most correlated with it. Gaps are allowed."""
    return knn_graph(unit_deviations(signals)[0], n_neighbors)


def neighbor_matrix(weights: np.ndarray, neighbors: np.ndarray) -> sparse.csr_array:
    """Return the matrix whose row i has `weights[i]` in the columns `neighbors[i]`."""
    n_nodes, n_neighbors = neighbors.shape
    starts = np.arange(n_nodes + 1, dtype=np.int32) * n_neighbors
    columns = neighbors.ravel().astype(np.int32, copy=False)
    matrix = sparse.csr_array((weights.ravel(), columns, starts), shape=(n_nodes, n_nodes))
    matrix.eliminate_zeros()
    matrix.sort_indices()
    return matrix


def _gaussian(distances: np.ndarray, sigma: float) -> np.ndarray:
    with np.errstate(over="ignore"):
        weights = np.exp(-np.square(distances / sigma))
    if not weights.any() and np.isfinite(distances).any():
        typical = np.median(distances[np.isfinite(distances)])
        raise InputError(f"every weight is zero at sigma={sigma:g}; try sigma={typical:.3g}")
    return weights


def _from_pairs(
    first: np.ndarray, second: np.ndarray, weights: np.ndarray, n_nodes: int
) -> sparse.csr_array:
    upper = sparse.csr_array((weights, (first, second)), shape=(n_nodes, n_nodes))
    return upper + upper.T


def _check_positive(name: str, value: float) -> None:
    if not isinstance(value, Real) or not float(value) > 0:
        raise InputError(f"{name} must be a positive number, not {value!r}")
