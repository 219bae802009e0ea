"""The Matérn 5/2 kernel, on points already divided by their length scales."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from graphdl.errors import InputError
from graphdl.regression.base import as_input_error, row_blocks

# The kernel is as good as zero from here, and subnormal numbers would be slow.
_FARTHEST = 100.0


def matern_and_slope(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The kernel for each pair of rows, and its derivative by the squared distance.

    With r = √5 times the distance they are (1 + r + r²/3) exp(−r) and −5/6 (1 + r) exp(−r).
    """
    kernel = cdist(first, second, "sqeuclidean")
    slope = np.empty_like(kernel)
    # Small blocks, changed in place, stay in the cache.
    for rows in row_blocks(*kernel.shape, entries=2**14):
        squared, linear = kernel[rows], slope[rows]
        np.sqrt(5 * squared, out=linear)
        decay = np.exp(-np.minimum(linear, _FARTHEST))
        linear += 1
        linear *= decay
        squared *= 5 / 3 * decay
        squared += linear
        linear *= -5 / 6
    return kernel, slope


def matern(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The kernel for each pair of rows."""
    return matern_and_slope(first, second)[0]


def expand(points: np.ndarray, centres: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`matern(points, centres) @ weights`, in bounded memory."""
    blocks = row_blocks(len(points), len(centres))
    return np.concatenate([matern(points[rows], centres) @ weights for rows in blocks])


def checked_length_scales(given: ArrayLike | None, n_features: int) -> np.ndarray | None:
    """A length scale per feature, from one number or a list. None stays None."""
    if given is None:
        return None
    with as_input_error():
        scales = np.asarray(given, dtype=np.float64)
    if scales.shape not in ((), (n_features,)) or not ((scales > 0) & (scales < np.inf)).all():
        raise InputError(f"length_scale must be 1 or {n_features} positive numbers, not {given!r}")
    return np.full(n_features, scales)
