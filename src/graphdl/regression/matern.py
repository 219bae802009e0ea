"""The Matérn 5/2 kernel, on points already divided by their length scales."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from graphdl.errors import InputError
from graphdl.regression.base import as_input_error

# The kernel is as good as zero past this squared distance, and subnormal numbers would be slow.
_FARTHEST = 2000.0

CACHED_ENTRIES = 2**15
"""A block of a kernel matrix that stays in the cache while it is computed."""


def matern_and_slope(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The kernel for each pair of rows, and its derivative by the squared distance.

    With r = √5 times the distance they are (1 + r + r²/3) exp(−r) and −5/6 (1 + r) exp(−r).
    """
    kernel = cdist(first, second, "sqeuclidean")
    np.minimum(kernel, _FARTHEST, out=kernel)
    slope = np.sqrt(5 * kernel)
    decay = np.exp(-slope)
    slope += 1
    slope *= decay
    kernel *= 5 / 3
    kernel *= decay
    kernel += slope
    slope *= -5 / 6
    return kernel, slope


def checked_length_scales(given: ArrayLike | None, n_features: int) -> np.ndarray | None:
    """A length scale per feature, from one number or a list. None stays None."""
    if given is None:
        return None
    with as_input_error():
        scales = np.asarray(given, dtype=np.float64)
    if scales.shape not in ((), (n_features,)) or not ((scales > 0) & (scales < np.inf)).all():
        raise InputError(f"length_scale must be 1 or {n_features} positive numbers, not {given!r}")
    return np.full(n_features, scales)
