"""Finding atoms that nearly equal another."""

import numpy as np

from graphdl.coding.arrays import Compressed, rows_within, squared_norms
from graphdl.coding.atoms import UnitAtoms
from graphdl.compiled import kernel
from graphdl.threads import map_blocks

MAX_COHERENCE = 0.99
# Twins are less than this far apart, up to their sign, with a margin for rounding.
_MAX_DISTANCE = 1.005 * (2 * (1 - MAX_COHERENCE)) ** 0.5
_SCREENED_NODES = 512
_COARSE_LIMIT = np.int16(MAX_COHERENCE * np.iinfo(np.int16).max - 2)


def has_senior_twin(atoms: UnitAtoms, rank: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Mark each of the `candidates` that nearly equals an atom of higher `rank`."""
    marks, rank = np.zeros(len(rank), bool), rank.astype(np.int32)
    if atoms.is_sparse:
        if atoms.gram is not None and atoms.gram.dtype == np.int16:
            _mark_rows(candidates, candidates, rank, atoms.gram, _COARSE_LIMIT, marks)
            candidates, marks = np.flatnonzero(marks), np.zeros_like(marks)
        vector = np.zeros(atoms.shape[1], atoms.dtype)
        _mark_sparse(candidates, rank, *atoms.parts[1:], vector, marks)
        return marks
    if atoms.gram is None and atoms.shape[1] >= _SCREENED_NODES:
        candidates = _possible_twins(atoms.dense, candidates)

    def mark(part: slice) -> None:
        rows = candidates[part]
        places, limit = np.arange(len(rows)), atoms.dtype.type(MAX_COHERENCE)
        _mark_rows(rows, places, rank, atoms.gram_rows(rows), limit, marks)

    cached = rows_within(2**22, len(rank), atoms.dtype)
    size = atoms.block_size(len(candidates)) if atoms.gram is None else cached
    map_blocks(mark, len(candidates), size)
    return marks


def _possible_twins(atoms: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """The candidates that may be too close to another atom, judged on an eighth of the nodes.

    Two atoms are at least as far apart on all the nodes as on some, so no twin is missed.
    """
    sample = np.ascontiguousarray(atoms[:, ::8])
    halves = squared_norms(sample).astype(sample.dtype) / 2

    def screen(part: slice) -> np.ndarray:
        rows = candidates[part]
        nearness = np.abs(sample[rows] @ sample.T) - halves
        nearness[np.arange(len(rows)), rows] = -np.inf
        return rows[halves[rows] - nearness.max(axis=1) < _MAX_DISTANCE**2 / 2]

    return np.concatenate(map_blocks(screen, len(candidates), 256))


@kernel(allocates=False)
def _mark_rows(
    atoms: np.ndarray,
    places: np.ndarray,
    rank: np.ndarray,
    products: np.ndarray,
    limit: float,
    marks: np.ndarray,
) -> None:
    """`products[places]` holds the inner products of `atoms` with all atoms."""
    for i in range(len(atoms)):
        row, own, found = products[places[i]], rank[atoms[i]], False
        for other in range(len(row)):
            found |= ((row[other] > limit) | (row[other] < -limit)) & (rank[other] > own)
        marks[atoms[i]] = found


@kernel(allocates=False, forceinline=True)
def _is_twin(atoms: Compressed, atom: int, vector: np.ndarray) -> bool:
    """Most atoms show within a few entries that they are too far from `vector`."""
    starts, nodes, values = atoms
    product = squares = 0.0
    for entry in range(np.uint64(starts[atom]), np.uint64(starts[atom + 1])):
        value, other = values[entry], vector[nodes[entry]]
        product, squares = product + value * other, squares + value * value + other * other
        if squares - 2 * abs(product) > _MAX_DISTANCE**2:
            return False
    return abs(product) > MAX_COHERENCE


@kernel(allocates=False)
def _mark_sparse(
    candidates: np.ndarray,
    rank: np.ndarray,
    by_atom: Compressed,
    by_node: Compressed,
    vector: np.ndarray,
    marks: np.ndarray,
) -> None:
    """A twin has each of an atom's large entries too, so few atoms must be compared."""
    (starts, nodes, values), (firsts, owners, shares) = by_atom, by_node
    for atom in candidates:
        # Of those entries take the rarest. A very flat atom has none, and meets all the others.
        peak, first, stop = 0.0, np.int64(0), np.int64(len(rank))
        for entry in range(starts[atom], starts[atom + 1]):
            node, magnitude = nodes[entry], abs(values[entry])
            vector[node] = values[entry]
            if magnitude > _MAX_DISTANCE and firsts[node + 1] - firsts[node] <= stop - first:
                peak, first, stop = magnitude, np.int64(firsts[node]), np.int64(firsts[node + 1])
        is_flat = peak == 0
        for place in range(first, stop):
            other = place if is_flat else np.int64(owners[place])
            is_near = is_flat or abs(abs(shares[place]) - peak) <= _MAX_DISTANCE
            if is_near and rank[other] > rank[atom] and _is_twin(by_atom, other, vector):
                marks[atom] = True
                break
        for entry in range(starts[atom], starts[atom + 1]):
            vector[nodes[entry]] = 0
