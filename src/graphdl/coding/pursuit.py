"""The compiled core of Batch-OMP.

Atoms have unit norm or are zero. A sparse matrix is passed as `(indptr, indices, data)` with
unsigned indices. The long loops run in the signals' precision and the small triangular
systems in float64.
"""

import numpy as np
from numpy import ndarray

from graphdl.coding.arrays import Compressed
from graphdl.compiled import kernel

# Sums may be reordered, which lets them vectorise. Reference counting is off, since threads
# would contend for the counts of shared arrays; so these kernels allocate nothing.
_hot = kernel(fastmath={"reassoc", "contract"}, allocates=False)
_STRETCH = 1024
# Two float32 correlations this close, relative to their terms, may be in the wrong order.
_ESTIMATE_SLACK = 32 * 2.0**-23
# float64 correlations within so many units of the last place are tied, and the first atom wins.
# Otherwise rounding, which differs between processors, would choose.
_TIE_UNITS = 2**12


@_hot
def _dot(left: ndarray, right: ndarray) -> float:
    total = left.dtype.type(0)
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@_hot
def _gram_row(
    atom: int, dense: ndarray, by_atom: Compressed, by_node: Compressed, out: ndarray
) -> None:
    """One atom's inner products with all atoms, which are sparse if `dense` is empty."""
    if len(dense):
        for other in range(len(out)):
            out[other] = _dot(dense[other], dense[atom])
        return
    for other in range(len(out)):
        out[other] = 0
    starts, others, values = by_node
    for entry in range(by_atom[0][atom], by_atom[0][atom + 1]):
        node, weight = by_atom[1][entry], by_atom[2][entry]
        for shared in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            out[others[shared]] += weight * values[shared]


@_hot
def gram_rows(
    chosen: ndarray, dense: ndarray, by_atom: Compressed, by_node: Compressed, out: ndarray
) -> None:
    """Fill `out` with the chosen rows of the Gram matrix."""
    for row in range(len(chosen)):
        _gram_row(chosen[row], dense, by_atom, by_node, out[row])


@_hot
def _largest_magnitude(bits: ndarray) -> int:
    """The first index of the largest float, given the floats' bits as unsigned integers.

    Without their sign bit they sort like magnitudes, and an integer maximum vectorises.
    """
    unsigned = bits.dtype.type
    no_sign = unsigned(np.iinfo(bits.dtype).max >> unsigned(1))
    tie = unsigned(_TIE_UNITS if bits.itemsize == 8 else 0)
    best, best_start = unsigned(0), 0
    for start in range(0, len(bits), 256):
        chunk, peak = bits[start : start + 256], unsigned(0)
        for i in range(len(chunk)):
            peak = max(peak, unsigned(chunk[i] & no_sign))
        if peak > unsigned(best + tie):
            best, best_start = peak, start
    chunk, first = bits[best_start : best_start + 256], unsigned(256)
    floor = unsigned(best - min(best, tie))
    for i in range(len(chunk)):
        first = min(first, unsigned(i) if unsigned(chunk[i] & no_sign) >= floor else unsigned(256))
    return best_start + int(np.int64(first))


@_hot
def _subtract_rows(
    initial: ndarray, gram: ndarray, rows: ndarray, code: ndarray, size: int, out: ndarray
) -> None:
    """`out = initial - code[:size] @ gram[rows[:size]]`, four rows to a pass.

    It works in stretches that stay in the first cache. Their order turns round at each step,
    so that rows too long for the second cache are met again where they were left.
    """
    real, last = out.dtype.type, size - 1
    n_stretches = -(-len(out) // _STRETCH)
    for stretch in range(n_stretches):
        at = _STRETCH * (stretch if size % 2 else n_stretches - 1 - stretch)
        start, part = initial[at:], out[at : at + _STRETCH]
        for first in range(0, size, 4):
            a, b = gram[rows[first], at:], gram[rows[min(first + 1, last)], at:]
            c, d = gram[rows[min(first + 2, last)], at:], gram[rows[min(first + 3, last)], at:]
            of_a = real(code[first])
            of_b = real(code[first + 1] if first + 1 < size else 0.0)
            of_c = real(code[first + 2] if first + 2 < size else 0.0)
            of_d = real(code[first + 3] if first + 3 < size else 0.0)
            if first == 0:
                for k in range(len(part)):
                    part[k] = start[k] - of_a * a[k] - of_b * b[k] - of_c * c[k] - of_d * d[k]
            else:
                for k in range(len(part)):
                    part[k] = part[k] - of_a * a[k] - of_b * b[k] - of_c * c[k] - of_d * d[k]


@kernel(fastmath={"contract"}, allocates=False)
def _extend(
    inverse: ndarray,
    overlaps: ndarray,
    code: ndarray,
    size: int,
    correlation: float,
    noise: float,
) -> float:
    """Add an atom to a least-squares fit on `size` others, and return the fall in squared error.

    `inverse` is the inverse Cholesky factor of their Gram matrix, `overlaps` holds the new
    atom's inner products with them, and `correlation` is its product with the residual.
    An atom in their span, to within `noise`, changes nothing and gives -1.
    """
    direction, pivot = inverse[size], 1.0
    for i in range(size):
        direction[i] = 0.0
    for i in range(size):
        row, projection = inverse[i], 0.0
        for j in range(i + 1):
            projection += row[j] * overlaps[j]
        pivot -= projection * projection
        for j in range(i + 1):
            direction[j] -= projection * row[j]
    if pivot <= noise:
        return -1.0
    scale = 1.0 / np.sqrt(pivot)
    direction[size], code[size] = 1.0, 0.0
    for i in range(size + 1):
        direction[i] *= scale
        code[i] += correlation * scale * direction[i]
    return correlation * correlation / pivot


@kernel(allocates=False)
def _append(row: int, support: ndarray, code: ndarray, size: int, codes: Compressed) -> None:
    """Write one row of the codes, in order of atom."""
    indptr, indices, data = codes
    start = np.int64(indptr[row])
    for i in range(size):
        place = start
        for j in range(size):
            place += support[j] < support[i]
        indices[place], data[place] = support[i], code[i]
    indptr[row + 1] = start + size


@kernel(allocates=False)
def append_all(supports: ndarray, values: ndarray, codes: Compressed) -> None:
    """Write codes that are given in rows of equal length, padded with zero values."""
    for row in range(len(supports)):
        size = values.shape[1]
        while size and values[row, size - 1] == 0:
            size -= 1
        _append(row, supports[row], values[row], size, codes)


@_hot
def _fit_terms(
    signal: ndarray, atoms: ndarray, atom: int, support: ndarray, code: ndarray, overlaps: ndarray
) -> float:
    """A dense atom's product with the residual. Those with the support go in `overlaps`."""
    correlation = np.float64(_dot(atoms[atom], signal))
    for s in range(len(support)):
        overlaps[s] = _dot(atoms[atom], atoms[support[s]])
        correlation -= code[s] * overlaps[s]
    return float(correlation)


@_hot
def _best_contender(
    signal: ndarray,
    atoms: ndarray,
    support: ndarray,
    code: ndarray,
    estimates: ndarray,
    floor: float,
    residual: ndarray,
) -> tuple[int, int]:
    """The truly best atom among those estimated at `floor` or more, and how many were tried."""
    for node in range(len(signal)):
        residual[node] = signal[node]
    for s in range(len(support)):
        atom = atoms[support[s]]
        for node in range(len(signal)):
            residual[node] -= code[s] * atom[node]
    if _dot(residual, residual) <= (16 * np.finfo(signal.dtype).eps) ** 2 * _dot(signal, signal):
        return -1, 0
    winner, best, tried = -1, 0.0, 0
    for k in range(len(estimates)):
        if abs(estimates[k]) >= floor:
            strength, tried = abs(_dot(atoms[k], residual)), tried + 1
            if strength > best * (1 + _TIE_UNITS * 2.0**-52):
                winner, best = k, strength
    return winner, tried


@_hot
def pursue(
    signals: ndarray,
    correlations: ndarray,
    targets: ndarray,
    gram: ndarray,
    gram_is_known: bool,
    atoms: tuple[ndarray, Compressed, Compressed],
    exact: ndarray,
    scratch: tuple[ndarray, ndarray, ndarray, ndarray, ndarray],
    codes: Compressed,
    errors: ndarray,
) -> bool:
    """Code each signal until its squared error reaches its target, or `errors` is full.

    `errors[i, t]` receives signal i's squared error with t atoms, and is given for t = 0. If the
    Gram matrix is not known, `gram` is room for the rows that one signal needs.

    If `exact` holds the atoms, then `correlations` (of normalised signals), `gram` and `atoms`
    are float32 estimates, which only shortlist. False means that the lists grew too long to pay.
    """
    current, bits, integers, reals, residual = scratch
    support, rows, code, weights = integers[0], integers[1], reals[0], reals[1]
    overlaps, inverse = reals[2], reals[3:]
    limit, estimated = errors.shape[1] - 1, len(exact) > 0
    noise = 16.0 * np.finfo(signals.dtype).eps
    tries_left = len(current) * (limit + len(signals) // 8)
    for i in range(len(signals)):
        signal, initial, energy = signals[i], correlations[i], errors[i, 0]
        for k in range(len(current)):
            current[k] = initial[k]
        size, error, norm = 0, energy, np.sqrt(energy)
        while size < limit and error > targets[i]:
            magnitude, spread = norm, 1.0
            for s in range(size):
                weights[s] = code[s] / norm if estimated else code[s]
                magnitude, spread = max(magnitude, abs(code[s])), spread + abs(weights[s])
            if size:
                if not gram_is_known:
                    _gram_row(support[size - 1], atoms[0], atoms[1], atoms[2], gram[size - 1])
                _subtract_rows(initial, gram, rows, weights, size, current)
            atom = _largest_magnitude(bits)
            if estimated:
                leader, current[atom] = current[atom], 0
                floor = abs(leader) - _ESTIMATE_SLACK * spread
                if abs(current[_largest_magnitude(bits)]) >= floor:
                    current[atom] = leader
                    atom, tried = _best_contender(
                        signal, exact, support[:size], code, current, floor, residual
                    )
                    tries_left -= tried
                    if tries_left < 0:
                        return False
                    if atom < 0:
                        break
                correlation = _fit_terms(signal, exact, atom, support[:size], code, overlaps)
            else:
                # The correlation is computed again without the rounding of the fast pass.
                correlation = np.float64(initial[atom])
                for s in range(size):
                    overlaps[s] = gram[rows[s], atom]
                    correlation -= code[s] * overlaps[s]
            is_new = True
            for s in range(size):
                is_new &= support[s] != atom
            if not is_new or abs(correlation) <= noise * magnitude:
                break
            gain = _extend(inverse, overlaps, code, size, correlation, noise)
            if gain < 0:
                break
            support[size], rows[size] = atom, atom if gram_is_known else size
            size, error = size + 1, max(error - gain, 0.0)
            errors[i, size] = error
        for level in range(size + 1, limit + 1):
            errors[i, level] = error
        _append(i, support, code, size, codes)
    return True


@_hot
def refit(
    signals: ndarray, atoms: ndarray, candidates: ndarray, reals: ndarray, codes: Compressed
) -> None:
    """Least-squares codes on given atoms, leaving out those that earlier ones span.

    A code ends once it is exact. Each row of `candidates` is overwritten with the atoms kept.
    """
    code, overlaps, inverse = reals[0], reals[1], reals[2:]
    noise = 16.0 * np.finfo(signals.dtype).eps
    for i in range(len(signals)):
        support, size = candidates[i], 0
        error = energy = np.float64(_dot(signals[i], signals[i]))
        for place in range(len(support)):
            if error <= noise * energy:
                break
            atom = support[place]
            correlation = _fit_terms(signals[i], atoms, atom, support[:size], code, overlaps)
            gain = _extend(inverse, overlaps, code, size, correlation, noise)
            if gain >= 0:
                support[size], size, error = atom, size + 1, error - gain
        _append(i, support, code, size, codes)
