"""Graph-regularised sparse coding by ADMM, as in DGRDL."""

import numpy as np
from scipy import sparse

from graphdl.coding import pursuit
from graphdl.coding.arrays import (
    Compressed,
    Matrix,
    aligned_empty,
    compressed,
    from_entries,
    largest_entries,
    to_dense,
)
from graphdl.coding.blocks import CodeBlock, stack_codes
from graphdl.compiled import kernel
from graphdl.threads import map_blocks

ADMM_STEPS = 5
# ADMM only chooses the supports, so its systems are solved to this relative step.
_TOLERANCE = 1e-6
_MAX_SWEEPS = 2000
_COLUMNS_AT_ONCE = 128
_ROWS_AT_ONCE = 512


def regularise_codes(
    signals: np.ndarray,
    atoms: Matrix,
    codes: sparse.csr_array,
    manifold: sparse.csr_array,
    n_nonzero_coefs: int,
) -> sparse.csr_array:
    """Move OMP `codes` toward the minimiser of |Y - XD|² + tr(X' manifold X) over sparse X.

    `manifold` is β times a Laplacian over the signals, and the atoms have unit norm. ADMM with
    ρ = 1 chooses the supports, and plain least squares then gives the values.
    """
    dense = np.ascontiguousarray(to_dense(atoms), signals.dtype)
    supports = _choose_supports(signals, dense, codes, manifold, n_nonzero_coefs)

    def refit(rows: slice) -> CodeBlock:
        block = CodeBlock.empty(len(signals[rows]), n_nonzero_coefs, signals.dtype)
        scratch = np.empty((n_nonzero_coefs + 2, n_nonzero_coefs))
        pursuit.refit(signals[rows], dense, supports[rows], scratch, tuple(block))
        return block.trimmed()

    return stack_codes(map_blocks(refit, len(signals), _ROWS_AT_ONCE), len(dense))


def _choose_supports(
    signals: np.ndarray,
    atoms: np.ndarray,
    codes: sparse.csr_array,
    manifold: sparse.csr_array,
    count: int,
) -> np.ndarray:
    """Each step solves the Sylvester equation X DD' + BX = YD' + W, for B = I + manifold.

    Turned so that D'D = S is diagonal, the residual R = Y - XD obeys BR + RS = BY - WD, and
    then BX = RD' + W. Both are sparse systems, column by column, and WD needs only sparse
    products. So a step costs one dense product. Each support lists its strongest atom first.
    """
    dtype = signals.dtype
    spectrum, axes = np.linalg.eigh(atoms.T @ atoms)
    atoms = atoms @ axes
    signals = signals @ axes
    manifold, codes = manifold.astype(dtype), codes.astype(dtype)
    solver = ShiftedSolver(manifold)
    smoothed_signals = signals + manifold @ signals

    # `dual` is ADMM's U, and `codes` its Z. The two `_image` arrays are their products with D.
    dual, dual_image = np.zeros(codes.shape, dtype), np.zeros_like(signals)
    codes_image = codes @ atoms
    update = np.empty_like(dual)
    supports, values = np.empty((len(dual), count), np.int64), np.empty_like(dual[:, :count])

    def right_side(rows: slice) -> None:
        np.matmul(residual[rows], atoms.T, out=update[rows])
        update[rows] -= dual[rows]
        block = codes[rows].tocoo()
        update[rows][block.coords] += block.data

    def threshold(rows: slice) -> None:
        dual[rows] += update[rows]
        supports[rows], values[rows] = largest_entries(dual[rows], count)
        np.put_along_axis(dual[rows], supports[rows], 0, axis=1)
        codes_image[rows] = from_entries(supports[rows], values[rows], len(atoms)) @ atoms
        dual_image[rows] += signals[rows] - residual[rows] - codes_image[rows]

    for _ in range(ADMM_STEPS):
        residual = smoothed_signals - codes_image
        residual += dual_image
        solver.solve(1 + np.maximum(spectrum, 0), residual)
        map_blocks(right_side, len(dual), _ROWS_AT_ONCE)
        solver.solve(np.ones(len(atoms), dtype), update)
        map_blocks(threshold, len(dual), _ROWS_AT_ONCE)
        codes = from_entries(supports, values, len(atoms))
    return np.take_along_axis(supports, np.argsort(-np.abs(values), kind="stable"), axis=1)


class ShiftedSolver:
    """Solves systems in a Laplacian plus a multiple of the identity."""

    def __init__(self, laplacian: sparse.csr_array) -> None:
        self.degrees = laplacian.diagonal()
        self.weights = compressed(sparse.diags_array(self.degrees, format="csr") - laplacian)

    def solve(self, shifts: np.ndarray, columns: np.ndarray) -> None:
        """Replace each column c by the x with (laplacian + its shift · I) x = c."""

        def solve_block(part: slice) -> None:
            # A narrow copy stays in the cache, and padding lets the vector loops end evenly.
            width = part.stop - part.start
            shape = len(columns), -(-width // 64) * 64
            known, solution = (aligned_empty(shape, columns.dtype) for _ in range(2))
            known[:, :width], known[:, width:], solution[:] = columns[:, part], 0, 0
            padded_shifts = np.resize(shifts[part], shape[1])
            total = aligned_empty((1, shape[1]), columns.dtype)[0]
            _gauss_seidel(self.weights, self.degrees, padded_shifts, known, solution, total)
            columns[:, part] = solution[:, :width]

        map_blocks(solve_block, columns.shape[1], _COLUMNS_AT_ONCE)


@kernel(fastmath={"reassoc", "contract"}, allocates=False)
def _gauss_seidel(
    weights: Compressed,
    diagonal: np.ndarray,
    shifts: np.ndarray,
    known: np.ndarray,
    solution: np.ndarray,
    total: np.ndarray,
) -> None:
    """The systems are diagonally dominant, so the sweeps always converge."""
    indptr, others, links = weights
    zero = known.dtype.type(0)
    for _ in range(_MAX_SWEEPS):
        change = size = 0.0
        for i in range(len(known)):
            given, row = known[i], solution[i]
            for k in range(len(row)):
                total[k] = given[k]
            last = indptr[i + 1] - 1
            for first in range(indptr[i], last + 1, 4):
                a, b = solution[others[first]], solution[others[min(first + 1, last)]]
                c = solution[others[min(first + 2, last)]]
                d = solution[others[min(first + 3, last)]]
                link_a, link_b = links[first], links[first + 1] if first + 1 <= last else zero
                link_c = links[first + 2] if first + 2 <= last else zero
                link_d = links[first + 3] if first + 3 <= last else zero
                for k in range(len(row)):
                    total[k] += link_a * a[k] + link_b * b[k] + link_c * c[k] + link_d * d[k]
            row_change = row_size = zero
            degree = diagonal[i]
            for k in range(len(row)):
                value = total[k] / (degree + shifts[k])
                row_change += (value - row[k]) * (value - row[k])
                row_size += value * value
                row[k] = value
            change, size = change + float(row_change), size + float(row_size)
        if change <= _TOLERANCE**2 * size:
            break
