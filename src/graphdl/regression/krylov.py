"""GDLR on large graphs: Algorithm 1 on the block Krylov space of the Laplacian and the data.

An iteration sees the Laplacian only through S' f(L) S, with S = [X, y]. Block Lanczos gives a
Gauss quadrature for these, which needs neither a stored basis nor global orthogonality.
"""

from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from graphdl.errors import InputError
from graphdl.graphs.validation import SYMMETRY_TOLERANCE
from graphdl.regression.alternation import Solution
from graphdl.regression.base import row_blocks
from graphdl.regression.scattered_product import scattered_product

# The quadrature's error is of the order of the residual's square.
_RESIDUAL_TOLERANCE = 1e-6
_DEFLATION_TOLERANCE = 1e-7
_FIRST_DEPTH = 3
_SLICE_ENTRIES = 2**16


class Quadrature(NamedTuple):
    """The Laplacian projected on a Krylov space, in the projection's eigenbasis."""

    frequencies: np.ndarray
    first_block: np.ndarray
    """The coordinates of the starting block's columns, in rows."""
    leak: np.ndarray
    """The part of L times each eigenvector that falls outside the space, in columns."""

    def residual(self, shift: float, beta: float) -> float:
        """The worst relative residual of (shift + βL) z = s, over all s that S spans."""
        solutions = self.first_block / (shift + beta * self.frequencies)
        return beta * float(np.linalg.norm(self.leak @ solutions.T))


def solve_in_krylov_space(
    solve: Callable[[np.ndarray, np.ndarray], Solution],
    samples: np.ndarray,
    laplacian: sparse.csr_array,
    beta: float,
    size_limit: int,
) -> tuple[Solution, bool]:
    """Call `solve(spectra, frequencies)` on growing spaces until equation 12 is met.

    Also returns whether it was met before the space reached `size_limit` vectors.
    """
    block, coordinates = _tall_qr(samples)
    shift = np.inf
    # Without the graph term the codes lie in the first block.
    for quadrature in _quadratures(laplacian, block, _FIRST_DEPTH if beta > 0 else 1):
        # The last run's shift shows, without another run, that a space is still too small.
        full = len(quadrature.frequencies) >= size_limit
        if not full and quadrature.residual(shift, beta) > _RESIDUAL_TOLERANCE:
            continue
        solution = solve(coordinates.T @ quadrature.first_block, quadrature.frequencies)
        shift = solution.smallest_shift
        converged = quadrature.residual(shift, beta) <= _RESIDUAL_TOLERANCE
        if full or converged:
            break
    return solution, converged


def _tall_qr(tall: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A thin QR factorisation, from those of slices that fit the cache."""
    slices = list(row_blocks(len(tall), tall.shape[1], _SLICE_ENTRIES))
    pieces = [np.linalg.qr(tall[rows]) for rows in slices]
    joint, triangle = np.linalg.qr(np.vstack([piece.R for piece in pieces]))
    turns = np.split(joint, np.cumsum([len(piece.R) for piece in pieces])[:-1])
    basis = np.empty((len(tall), len(triangle)))
    for rows, piece, turn in zip(slices, pieces, turns, strict=True):
        np.matmul(piece.Q, turn, out=basis[rows])
    return basis, triangle


def _quadratures(
    laplacian: sparse.csr_array, block: np.ndarray, first_depth: int
) -> Iterator[Quadrature]:
    """Block Lanczos from an orthonormal block, reporting at depths that grow by a third."""
    width = block.shape[1]
    scale = max(laplacian.data.max(initial=0), -laplacian.data.min(initial=0))
    # Dense products are several times faster per entry.
    dense = laplacian.toarray() if laplacian.nnz > len(block) ** 2 / 4 else None
    previous = block[:, :0]
    diagonals, couplings = [], []
    next_report = first_depth
    for depth in count(1):
        image = scattered_product(laplacian, block) if dense is None else dense @ block
        diagonals.append(_symmetric(block.T @ image, scale))
        _, norms, mixing = np.linalg.svd(
            _orthogonalise(image, block, previous), full_matrices=False
        )
        rank = np.count_nonzero(norms > _DEFLATION_TOLERANCE * scale)
        couplings.append(norms[:rank, None] * mixing[:rank])
        previous, block = block, image @ (mixing[:rank].T / norms[:rank])
        if rank == 0 or depth == next_report:
            next_report += depth // 3 + 1
            yield _diagonalise(diagonals, couplings, width)


def _orthogonalise(image: np.ndarray, block: np.ndarray, previous: np.ndarray) -> np.ndarray:
    """Take both blocks out of `image`, in place, and return a small matrix with its Gram matrix.

    Working in slices avoids copies that are as long as the table.
    """
    slices = list(row_blocks(len(image), image.shape[1], _SLICE_ENTRIES))
    for basis in (block, previous, block, previous):
        shares = basis.T @ image
        for rows in slices:
            image[rows] -= basis[rows] @ shares
    return np.vstack([np.linalg.qr(image[rows], mode="r") for rows in slices])


def _symmetric(projection: np.ndarray, scale: float) -> np.ndarray:
    if not np.abs(projection - projection.T).max() <= SYMMETRY_TOLERANCE * scale < np.inf:
        raise InputError("a Laplacian must be finite and symmetric")
    return projection


def _diagonalise(
    diagonals: list[np.ndarray], couplings: list[np.ndarray], width: int
) -> Quadrature:
    projected = linalg.block_diag(*diagonals)
    projected[width:, : -len(diagonals[-1])] += linalg.block_diag(np.empty((0, 0)), *couplings[:-1])
    frequencies, vectors = np.linalg.eigh(projected, UPLO="L")
    if frequencies[0] < -100 * SYMMETRY_TOLERANCE * max(frequencies[-1], 1):
        raise InputError(f"this is no Laplacian: it has an eigenvalue below {frequencies[0]:g}")
    leak = couplings[-1] @ vectors[-len(diagonals[-1]) :]
    return Quadrature(np.maximum(frequencies, 0), vectors[:width], leak)
