"""Eigenvectors that are the same on every processor.

A solver lets rounding choose each vector's sign, and the basis where an eigenvalue repeats.
"""

import numpy as np

# Eigenvalues closer than this, relative to the largest, count as equal.
_EQUAL = 1e-11
# An entry of an eigenvector is uncertain by this much, over the gap to the next eigenvalue.
_ROUNDING = 1e-15


def settle(values: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Make those choices by rule, in place, for sorted eigenvalues and vectors in columns.

    The vectors of a repeated eigenvalue are turned to diagonalise a fixed pseudo-random diagonal
    matrix too, which keeps each within one component of a graph.
    Each vector's first entry that is clearly not zero is made positive.
    """
    gaps = np.abs(np.diff(values)) / (np.abs(values).max() or 1)
    firsts = np.flatnonzero(np.append(True, gaps > _EQUAL))
    sizes = np.diff(firsts, append=len(values))
    between = np.concatenate([[1], gaps[firsts[1:] - 1], [1]])
    noise = np.repeat(_ROUNDING / np.minimum(between[:-1], between[1:]), sizes)
    for first, size in zip(firsts[sizes > 1], sizes[sizes > 1], strict=True):
        space = vectors[:, first : first + size]
        diagonal = np.random.default_rng(0).uniform(size=len(vectors))
        space[:] = space @ np.linalg.eigh((space.T * diagonal) @ space)[1]
        noise[first : first + size] *= len(vectors)
    leading = (np.abs(vectors) > noise.clip(1e-12, 1e-3)).argmax(axis=0)
    vectors *= np.sign(vectors[leading, np.arange(len(values))])
    return vectors
