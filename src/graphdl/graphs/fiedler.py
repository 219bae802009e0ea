"""Fiedler vectors of connected graphs, from two nodes to hundreds of thousands.

Where the Fiedler value repeats, each solver returns the part of one fixed pseudo-random vector
that lies in its eigenspace. That is reproducible, and it splits a star or a clique evenly.
"""

import warnings
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import LinearOperator, lobpcg

# Eigenvalues closer than this, relative to the largest degree, count as equal.
RESOLUTION = 1e-11
MAX_STEPS = 60
# A banded factorisation is chosen while it costs less per edge than multigrid would.
MAX_BAND_WORK_PER_EDGE = 8_000
MAX_BAND_VALUES = 2**27
MAX_MULTIGRID_WIDTH = 0.2


def small_fiedler_vectors(weights: np.ndarray) -> np.ndarray:
    """Return a Fiedler vector for each of a stack of dense weight matrices."""
    n_nodes = weights.shape[1]
    weights = weights / weights.max(axis=(1, 2), keepdims=True)
    degrees = weights.sum(axis=2)
    values, vectors = np.linalg.eigh(degrees[:, :, None] * np.eye(n_nodes) - weights)
    lowest = values <= values[:, 1:2] + RESOLUTION * degrees.max(axis=1, keepdims=True)
    # The start has no constant part, so including the first eigenvector adds nothing.
    return np.einsum("gnk,gk->gn", vectors, lowest * (_start(n_nodes) @ vectors))


def fiedler_vector(weights: sparse.csr_array) -> np.ndarray:
    """Return a Fiedler vector, or the best estimate after a bounded number of steps."""
    n_nodes = weights.shape[0]
    weights = weights.copy()
    weights.data /= weights.data.max()
    degrees = weights.sum(axis=1)
    # The shift makes L definite and leaves its eigenvectors alone.
    diagonal = degrees + RESOLUTION * degrees.max()
    # This order gives a narrow band. SciPy's Cuthill-McKee order depends on the processor's sort.
    order = breadth_first_order(weights, np.diff(weights.indptr).argmin())[0][::-1]
    rank = np.empty_like(order)
    rank[order] = np.arange(n_nodes)
    columns = rank[weights.indices]
    offsets = np.repeat(rank, np.diff(weights.indptr)) - columns
    width = int(offsets.max()) + 1
    if n_nodes * width > min(MAX_BAND_VALUES, MAX_BAND_WORK_PER_EDGE * weights.nnz / width):
        laplacian = sparse.diags_array(diagonal, format="csr") - weights
        # The order that narrows the band also keeps neighbours close in memory.
        laplacian = laplacian[order][:, order]
        # A wide band means that all nodes are near each other. Multigrid's coarse levels would
        # then be dense, and it is not needed.
        tangled = width > MAX_MULTIGRID_WIDTH * n_nodes
        jacobi = sparse.diags_array(1 / laplacian.diagonal())
        return _lobpcg(laplacian, jacobi if tangled else _multigrid(laplacian))[rank]
    band = np.zeros((width, n_nodes), order="F")
    band[0] = diagonal[order]
    below = offsets > 0
    band[offsets[below], columns[below]] = -weights.data[below]
    factor = linalg.cholesky_banded(band, lower=True, overwrite_ab=True, check_finite=False)
    return _lanczos(
        lambda vector: linalg.cho_solve_banded((factor, True), vector, check_finite=False), n_nodes
    )[rank]


@lru_cache(maxsize=128)
def _start(n_nodes: int) -> np.ndarray:
    start = np.random.default_rng(0).standard_normal(n_nodes)
    start -= start.mean()
    return start / np.linalg.norm(start)


def _lanczos(solve: Callable[[np.ndarray], np.ndarray], n_nodes: int) -> np.ndarray:
    """Find the leading eigenvector of L⁻¹ among vectors of zero mean.

    Unlike ARPACK, this never restarts from a random vector, and always has an answer.
    """
    krylov = np.empty((MAX_STEPS + 1, n_nodes))
    projected = np.zeros((MAX_STEPS, MAX_STEPS))
    krylov[0] = _start(n_nodes)
    for size in range(1, MAX_STEPS + 1):
        known = krylov[:size]
        vector = solve(known[-1])
        for _ in range(2):
            vector -= vector.mean()
            overlaps = known @ vector
            projected[size - 1, :size] += overlaps
            vector -= overlaps @ known
        values, vectors = np.linalg.eigh(projected[:size, :size])
        norm = np.linalg.norm(vector)
        if norm * abs(vectors[-1, -1]) <= 1e-8 * values[-1]:
            break
        krylov[size] = vector / norm
    return vectors[:, -1] @ known


def _multigrid(laplacian: sparse.csr_array) -> LinearOperator:
    from pyamg import smoothed_aggregation_solver

    laplacian.indices, laplacian.indptr = sparse.safely_cast_index_arrays(laplacian, np.int32)
    # Local weighting, because the default estimates a spectral radius from a random start.
    return smoothed_aggregation_solver(
        laplacian, smooth=("jacobi", {"weighting": "local"}), improve_candidates=None
    ).aspreconditioner()


def _lobpcg(laplacian: sparse.csr_array, preconditioner: LinearOperator) -> np.ndarray:
    n_nodes = laplacian.shape[0]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # An unconverged vector still splits.
        _, vectors = lobpcg(
            laplacian,
            _start(n_nodes)[:, None].copy(),
            M=preconditioner,
            Y=np.ones((n_nodes, 1)),
            # In a planar graph the Fiedler value is of the order of degree / N.
            tol=1e-2 * laplacian.diagonal().mean() / n_nodes,
            maxiter=MAX_STEPS,
            largest=False,
        )
    return vectors[:, 0]
