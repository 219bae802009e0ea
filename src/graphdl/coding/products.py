"""Products of signals with atoms that BLAS does not offer."""

import numpy as np
from numpy import ndarray

from graphdl.coding.arrays import Compressed, aligned_empty
from graphdl.compiled import kernel

# With fewer signals than this, the vector units cannot repay the transposition.
_FEW_SIGNALS = 16
_TILE_BYTES = 512
# Transpositions move this many values, a cache line or two, at a time.
_STRIP = 16
# How far a float32 product of unit vectors may be from the truth, with a wide margin.
_ESTIMATE_SLACK = 2.0**-17


def correlate_sparse(signals: ndarray, atoms: Compressed, out: ndarray) -> None:
    """`out = signals @ atoms.T`. SciPy's product would spend most of its time on its output."""
    if len(signals) < _FEW_SIGNALS:
        _one_by_one(signals, atoms, out)
        return
    width = _TILE_BYTES // signals.itemsize
    scratch = aligned_empty((signals.shape[1] + _STRIP, width), signals.dtype)
    _by_tiles(signals, atoms, scratch[_STRIP:], scratch[:_STRIP], out)


@kernel(fastmath={"contract"}, allocates=False)
def _one_by_one(signals: ndarray, atoms: Compressed, out: ndarray) -> None:
    indptr, indices, data = atoms
    for i in range(len(signals)):
        signal = signals[i]
        for atom in range(out.shape[1]):
            total = out.dtype.type(0)
            for entry in range(np.uint64(indptr[atom]), np.uint64(indptr[atom + 1])):
                total += data[entry] * signal[indices[entry]]
            out[i, atom] = total


@kernel(fastmath={"contract"}, allocates=False)
def _by_tiles(
    signals: ndarray, atoms: Compressed, tile: ndarray, sums: ndarray, out: ndarray
) -> None:
    """Transpose a tile of signals, so that each non-zero multiplies a whole vector of them."""
    indptr, indices, data = atoms
    zero = out.dtype.type(0)
    for start in range(0, len(signals), tile.shape[1]):
        width = min(tile.shape[1], len(signals) - start)
        for first in range(0, len(tile), _STRIP):
            strip = tile[first : first + _STRIP]
            for i in range(width):
                signal = signals[start + i, first:]
                for node in range(len(strip)):
                    strip[node, i] = signal[node]
        for first in range(0, out.shape[1], _STRIP):
            count = min(_STRIP, out.shape[1] - first)
            for place in range(count):
                total = sums[place]
                for i in range(len(total)):
                    total[i] = zero
                last = indptr[first + place + 1] - 1
                for at in range(indptr[first + place], last + 1, 4):
                    a, b = tile[indices[at]], tile[indices[min(at + 1, last)]]
                    c, d = tile[indices[min(at + 2, last)]], tile[indices[min(at + 3, last)]]
                    in_a, in_b = data[at], data[at + 1] if at + 1 <= last else zero
                    in_c = data[at + 2] if at + 2 <= last else zero
                    in_d = data[at + 3] if at + 3 <= last else zero
                    for i in range(len(total)):
                        total[i] = total[i] + in_a * a[i] + in_b * b[i] + in_c * c[i] + in_d * d[i]
            for i in range(width):
                products = out[start + i, first:]
                for place in range(count):
                    products[place] = sums[place, i]


@kernel(fastmath={"reassoc", "contract"}, allocates=False)
def correlate_leaders(
    signals: ndarray, atoms: ndarray, scores: ndarray, peaks: ndarray, out: ndarray
) -> None:
    """`out = signals @ atoms.T` where a float32 score may be its row's highest, and 0 elsewhere."""
    for i in range(len(signals)):
        signal, row, products = signals[i], scores[i], out[i]
        floor = np.float32(peaks[i] - _ESTIMATE_SLACK)
        for atom in range(len(row)):
            total = 0.0
            if row[atom] >= floor:
                for node in range(len(signal)):
                    total += signal[node] * atoms[atom, node]
            products[atom] = total


@kernel(allocates=False)
def normalise_rows(signals: ndarray, energies: ndarray, out: ndarray) -> None:
    """Divide each signal by the root of its energy. A zero signal stays as it is."""
    for i in range(len(signals)):
        factor = 1 / np.sqrt(energies[i]) if energies[i] > 0 else 1.0
        for node in range(signals.shape[1]):
            out[i, node] = signals[i, node] * factor
