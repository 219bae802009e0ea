"""Neighbour searches in many dimensions, by matrix products.

scikit-learn's search runs on OpenMP, which hangs in a forked process and ignores Ctrl-C.
"""

import numpy as np
from scipy.spatial import KDTree

from graphdl.compiled import kernel
from graphdl.threads import map_blocks

_TILE = 256
_PARTITIONS = 8
_PROJECTED_DIMENSIONS = 16
_CELLS_AT_ONCE = 16
# Squared distances count as equal within this share of the points' squared norms.
_RESOLUTION = 1e-12


class _Shortlists:
    """The nearest points that each point has met so far, nearest first."""

    def __init__(self, points: np.ndarray, length: int) -> None:
        self.points = np.subtract(points, points.mean(axis=0), order="C")
        self.norms = np.einsum("ij,ij->i", self.points, self.points)
        self.squares = np.full((len(points), length), np.inf)
        self.indices = np.full((len(points), length), -1, dtype=np.int32)

    def offer(self, products: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> None:
        _offer(products, rows, columns, self.norms, self.squares, self.indices)

    def result(self) -> tuple[np.ndarray, np.ndarray]:
        return np.sqrt(self.squares), self.indices


def compare_all(points: np.ndarray, n_found: int) -> tuple[np.ndarray, np.ndarray]:
    """The distances and indices of the points nearest to each, itself included."""
    lists = _Shortlists(points, n_found)
    everyone = np.arange(len(points))

    def search(rows: slice) -> None:
        for start in range(0, len(points), _TILE):
            columns = slice(start, start + _TILE)
            products = lists.points[rows] @ lists.points[columns].T
            lists.offer(products, everyone[rows], everyone[columns])

    map_blocks(search, len(points), _TILE)
    return lists.result()


def compare_nearby(points: np.ndarray, n_found: int) -> tuple[np.ndarray, np.ndarray]:
    """Like `compare_all`, but a point meets only those in its cell, in a few random partitions."""
    lists = _Shortlists(points, n_found)
    random = np.random.default_rng(0)
    cell_size = max(_TILE, 8 * n_found)
    depth = max(0, round(np.log2(len(points) / cell_size)))

    def search(block: slice) -> None:
        for cell in cells[block]:
            members = lists.points[cell]
            lists.offer(members @ members.T, cell, cell)

    for _ in range(_PARTITIONS):
        axes = np.linalg.qr(random.normal(size=(points.shape[1], _PROJECTED_DIMENSIONS)))[0]
        # A k-d tree halves the points again and again, so runs of its order are cells.
        order = KDTree(lists.points @ axes, leafsize=cell_size // 2, compact_nodes=False).indices
        cells = np.split(order, len(points) * np.arange(1, 2**depth) // 2**depth)
        map_blocks(search, len(cells), _CELLS_AT_ONCE)
    return lists.result()


@kernel
def _offer(
    products: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    norms: np.ndarray,
    squares: np.ndarray,
    indices: np.ndarray,
) -> None:
    """Insert each column's point in each row's list, if it is new and clearly nearer."""
    last = squares.shape[1] - 1
    column_norms = norms[columns]
    for i, row in enumerate(rows):
        norm, farthest = norms[row], squares[row, last]
        for j in range(len(columns)):
            square = norm + column_norms[j] - 2 * products[i, j]
            if square >= farthest:
                continue
            slack = _RESOLUTION * (norm + column_norms[j])
            known = False
            for place in range(last + 1):
                known |= indices[row, place] == columns[j]
            if known or square + slack >= farthest:
                continue
            place = last
            while place > 0 and square + slack < squares[row, place - 1]:
                squares[row, place] = squares[row, place - 1]
                indices[row, place] = indices[row, place - 1]
                place -= 1
            squares[row, place] = square if square > slack else 0.0
            indices[row, place] = columns[j]
            farthest = squares[row, last]
