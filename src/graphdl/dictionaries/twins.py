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


def has_senior_twin(atoms: UnitAtoms, rank: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Mark each of the `candidates` that nearly equals an atom of higher `rank`."""
    marks = np.zeros(len(rank), bool)
    if atoms.is_sparse:
        vector = np.zeros(atoms.shape[1], atoms.dtype)
        _mark_sparse(candidates, rank, *atoms.parts[1:], vector, marks)
        return marks
    if atoms.gram is None and atoms.shape[1] >= _SCREENED_NODES:
        candidates = _possible_twins(atoms.dense, candidates)

    def mark(part: slice) -> None:
        rows = candidates[part]
        _mark_dense(rows, rank, atoms.gram_rows(rows), marks)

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


@kernel(_nrt=False)
def _mark_dense(rows: np.ndarray, rank: np.ndarray, gram: np.ndarray, marks: np.ndarray) -> None:
    limit = gram.dtype.type(MAX_COHERENCE)
    for i in range(len(rows)):
        own, count = rank[rows[i]], 0
        for other in range(len(rank)):
            count += (abs(gram[i, other]) > limit) & (rank[other] > own)
        marks[rows[i]] = count > 0


@kernel(_nrt=False)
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
            if is_near and rank[other] > rank[atom]:
                product = 0.0
                for entry in range(starts[other], starts[other + 1]):
                    product += values[entry] * vector[nodes[entry]]
                if abs(product) > MAX_COHERENCE:
                    marks[atom] = True
                    break
        for entry in range(starts[atom], starts[atom + 1]):
            vector[nodes[entry]] = 0
