"""A sparse matrix times a tall block that is too large for the cache."""

import numpy as np
from scipy import sparse

from graphdl.compiled import kernel
from graphdl.threads import map_blocks

_ROWS_AT_ONCE = 32
_ROWS_IN_A_THREAD = 100_000


def scattered_product(matrix: sparse.csr_array, block: np.ndarray) -> np.ndarray:
    """`matrix @ block`. scipy's product waits for each row of `block` to arrive from memory."""
    product = np.zeros((matrix.shape[0], block.shape[1]))
    block = np.ascontiguousarray(block)

    def multiply(rows: slice) -> None:
        _accumulate(matrix.indptr[rows.start :], matrix.indices, matrix.data, block, product[rows])

    map_blocks(multiply, len(product), _ROWS_IN_A_THREAD)
    return product


@kernel(fastmath={"reassoc", "contract"})
def _accumulate(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    block: np.ndarray,
    product: np.ndarray,
) -> float:
    n_rows, width = product.shape
    touched = 0.0
    for first in range(0, n_rows, _ROWS_AT_ONCE):
        last = min(first + _ROWS_AT_ONCE, n_rows)
        # A tight loop has many loads under way at once. Its sum is returned so that it is kept.
        for entry in range(starts[first], starts[last]):
            touched += block[columns[entry], 0] + block[columns[entry], width - 1]
        for row in range(first, last):
            for entry in range(starts[row], starts[row + 1]):
                value, source = values[entry], block[columns[entry]]
                for k in range(width):
                    product[row, k] += value * source[k]
    return touched
