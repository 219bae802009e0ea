"""Batch-OMP for sparse atoms, on a Gram matrix of 16-bit integers.

Nearly all of Batch-OMP's time goes into combining rows of the Gram matrix. In 16 bits they take
a half or a quarter of the memory traffic. The sums then only shortlist: their error is bounded, and
the atoms within that bound of the leader are compared exactly, which is cheap as they are sparse.
"""

import numpy as np
from numpy import int16, int32, ndarray

from graphdl.coding.arrays import Compressed
from graphdl.compiled import kernel

# As in `pursuit`, nothing is allocated or reference-counted. A call would cost as much as these
# short loops, so all are inlined.
_hot = kernel(fastmath={"contract"}, allocates=False, forceinline=True)
# An inner product of 1 is stored as this number.
_ONE = 32767
# No correlation or coefficient is larger than this many units.
_RANGE = 16000
CHUNK = 512
# Exact correlations that are this close, relative to their size, are tied, and the first wins.
_TIE = 2.0**-40


@_hot
def _round(values: ndarray, factor: float, out: ndarray) -> None:
    scale, half = values.dtype.type(factor), values.dtype.type(0.5)
    for k in range(len(values)):
        # `rint` would be a function call on processors without an instruction for it.
        out[k] = int16(int32(values[k] * scale + (half if values[k] > 0 else -half)))


@_hot
def store_gram(out: ndarray, rows: ndarray) -> None:
    """Store inner products of unit atoms in 16 bits."""
    for i in range(len(rows)):
        _round(rows[i], _ONE, out[i])


@_hot
def _times(entry: int, weight: int) -> int:
    """The upper half of a product, which is one instruction. It is rounded down."""
    return int16((int32(entry) * int32(weight)) >> 16)  # type: ignore[return-value]


@_hot
def _estimate(
    initial: ndarray, gram: ndarray, support: ndarray, weights: ndarray, out: ndarray
) -> None:
    """`out = initial - weights @ gram[support] / 2¹⁶`, four rows to a pass.

    `weights` ends in two zeros. Sums may wrap around on the way, as the result is within range.
    """
    last, bias = len(support) - 1, int16(len(support) // 2)
    # The few rows that do not fill a pass go with the copy of `initial`.
    whole = len(support) // 4 * 4
    if whole == len(support):
        for k in range(len(out)):
            out[k] = int16(initial[k] - bias)
    else:
        a, b, c = gram[support[whole]], gram[support[min(whole + 1, last)]], gram[support[last]]
        of_a, of_b, of_c = weights[whole], weights[whole + 1], weights[whole + 2]
        for k in range(len(out)):
            total = int16(_times(a[k], of_a) + _times(b[k], of_b))
            out[k] = int16(int16(initial[k] - bias) - int16(total + _times(c[k], of_c)))
    for group in range(whole // 4):
        # The order turns round at each step, so that rows are met again while in the cache.
        at = 4 * group if last % 2 else whole - 4 - 4 * group
        a, b = gram[support[at]], gram[support[at + 1]]
        c, d = gram[support[at + 2]], gram[support[at + 3]]
        of_a, of_b, of_c, of_d = weights[at], weights[at + 1], weights[at + 2], weights[at + 3]
        for k in range(len(out)):
            total = int16(_times(a[k], of_a) + _times(b[k], of_b))
            total = int16(total + int16(_times(c[k], of_c) + _times(d[k], of_d)))
            out[k] = int16(out[k] - total)


@_hot
def _peaks(estimates: ndarray, peaks: ndarray) -> int:
    """Replace estimates by their magnitudes, and find the largest of each chunk and of all."""
    highest = 0
    for index in range(len(peaks)):
        chunk, peak = estimates[index * CHUNK : (index + 1) * CHUNK], int16(0)
        for k in range(len(chunk)):
            chunk[k] = max(chunk[k], int16(-chunk[k]))
            peak = max(peak, chunk[k])
        peaks[index], highest = peak, max(highest, int(np.int64(peak)))
    return highest


@_hot
def _first_reaching(chunk: ndarray, places: ndarray, floor: int) -> int:
    """The first index with a value of at least `floor`, or else `CHUNK`."""
    first, least, none = int16(CHUNK), int16(floor), int16(CHUNK)
    for k in range(len(chunk)):
        place = places[k]
        first = min(first, place if chunk[k] >= least else none)
    return int(np.int64(first))


@_hot
def _dot(atoms: Compressed, atom: int, vector: ndarray) -> float:
    starts, nodes, values = atoms
    at, weights = nodes[starts[atom] : starts[atom + 1]], values[starts[atom] :]
    # Four sums, so that no addition waits for the one before.
    a = b = c = d = 0.0
    for group in range(len(at) // 4):
        a += weights[4 * group] * vector[at[4 * group]]
        b += weights[4 * group + 1] * vector[at[4 * group + 1]]
        c += weights[4 * group + 2] * vector[at[4 * group + 2]]
        d += weights[4 * group + 3] * vector[at[4 * group + 3]]
    for entry in range(np.uint64(len(at) // 4 * 4), np.uint64(len(at))):
        a += weights[entry] * vector[at[entry]]
    return (a + b) + (c + d)


@_hot
def _add(atoms: Compressed, atom: int, weight: float, vector: ndarray) -> None:
    starts, nodes, values = atoms
    for entry in range(np.uint64(starts[atom]), np.uint64(starts[atom + 1])):
        vector[nodes[entry]] += weight * values[entry]


@_hot
def _contenders(estimates: ndarray, chunks: tuple, slack: int, out: ndarray) -> int:
    """List the atoms whose estimate is within `slack` of the largest, and count them."""
    peaks, places = chunks
    floor, count = max(_peaks(estimates, peaks) - slack, 0), 0
    for index in range(len(peaks)):
        chunk = estimates[index * CHUNK : (index + 1) * CHUNK]
        while peaks[index] >= floor:
            k = _first_reaching(chunk, places, floor)
            if k == CHUNK:
                break
            chunk[k], out[count], count = -1, index * CHUNK + k, count + 1
    return count


@_hot
def _best_of(atoms: Compressed, contenders: ndarray, residual: ndarray) -> int:
    winner, best = contenders[0], 0.0
    for atom in contenders:
        strength = abs(_dot(atoms, atom, residual))
        if strength > best * (1 + _TIE):
            winner, best = atom, strength
    return int(winner)


@_hot
def _orthogonalise(
    atoms: Compressed, support: ndarray, inverse: ndarray, overlaps: ndarray, spare: ndarray
) -> float:
    """Return the squared distance of the support's last atom from the span of the others.

    `inverse` is the others' inverse Cholesky factor. Its next row receives the combination of the
    support that makes up this difference. `spare` is zero on the nodes, before and after.
    """
    size = len(support) - 1
    _add(atoms, support[size], 1.0, spare)
    for s in range(size + 1):
        overlaps[s] = _dot(atoms, support[s], spare)
    _add(atoms, support[size], -1.0, spare)
    direction, distance = inverse[size], overlaps[size]
    direction[size] = 1.0
    for i in range(np.uint64(size)):
        along, direction[i] = 0.0, 0.0
        for j in range(i + np.uint64(1)):
            along += inverse[i, j] * overlaps[j]
        for j in range(i + np.uint64(1)):
            direction[j] -= along * inverse[i, j]
        distance -= along * along
    return float(distance)


@_hot
def pursue(
    signals: ndarray,
    correlations: ndarray,
    targets: ndarray,
    gram: ndarray,
    atoms: Compressed,
    scratch: tuple,
    out: tuple[ndarray, ndarray, ndarray],
) -> bool:
    """Do as `pursuit.pursue`. `out` has a row of atoms, coefficients and errors for each signal.

    `correlations` are those of normalised signals. False means that the shortlists grew too long.
    """
    initial, estimates, weights, chunks, contenders, vectors, inverse = scratch
    # The residual is only brought up to date to compare contenders. It is that of `applied`.
    residual, spare, overlaps, applied = vectors
    supports, codes, errors = out
    limit, noise = supports.shape[1], 16.0 * np.finfo(signals.dtype).eps
    tries_left = len(gram) * limit + len(signals) * (len(gram) // 8 + 8 * limit)
    for i in range(len(signals)):
        support, code, error = supports[i], codes[i], errors[i, 0]
        for node in range(len(residual)):
            residual[node] = signals[i, node]
        size, reach, norm = 0, 0.0, np.sqrt(error)
        while size < limit and error > targets[i]:
            magnitude = norm
            for s in range(size):
                magnitude = max(magnitude, abs(code[s]))
            if magnitude > reach:
                reach = 1.5 * magnitude if size else norm
                _round(correlations[i], _RANGE * norm / reach, initial)
            for s in range(size + 2):
                weights[s] = np.rint(code[s] * (2**16 / _ONE * _RANGE / reach)) if s < size else 0
            _estimate(initial, gram, support[:size], weights, estimates)
            # Each row adds at most one unit of error, to the leader and to its rivals.
            count = _contenders(estimates, chunks, 2 * size + 3, contenders)
            tries_left -= count
            if tries_left < 0:
                return False
            support[size] = contenders[0]
            if count > 1:
                for s in range(size):
                    _add(atoms, support[s], applied[s] - code[s], residual)
                    applied[s] = code[s]
                support[size] = _best_of(atoms, contenders[:count], residual)
            distance = _orthogonalise(atoms, support[: size + 1], inverse, overlaps, spare)
            correlation = _dot(atoms, support[size], residual)
            for s in range(size):
                correlation -= (code[s] - applied[s]) * overlaps[s]
            if abs(correlation) <= noise * magnitude or distance <= noise:
                break
            step, scale, applied[size] = correlation / distance, 1 / np.sqrt(distance), 0.0
            for s in range(size + 1):
                code[s] += step * inverse[size, s]
                inverse[size, s] *= scale
            size, error = size + 1, max(error - correlation * step, 0.0)
            errors[i, size] = error
        for level in range(size + 1, limit + 1):
            errors[i, level] = error
    return True
