"""Running Batch-OMP, the fast path for complete signals and codes of either sign."""

import numpy as np

from graphdl.coding import pursuit, sparse_pursuit
from graphdl.coding.arrays import aligned_empty
from graphdl.coding.atoms import UnitAtoms
from graphdl.coding.blocks import CodeBlock, Coded

_PLACES = np.arange(sparse_pursuit.CHUNK, dtype=np.int16)


class NeedsFullPrecision(Exception):
    """Estimates cannot tell the atoms' correlations with these signals apart."""


def batch_omp(
    signals: np.ndarray, energies: np.ndarray, atoms: UnitAtoms, search: UnitAtoms, limits: tuple
) -> Coded:
    """Code signals that are given in the atoms' coordinates.

    `search` is `atoms`, or a rounded copy, which then only shortlists. `limits` holds the
    most atoms in a code, and each signal's target for the squared error.
    """
    capacity, targets = limits
    gram = search.gram
    if atoms.is_sparse and search is not atoms:
        if gram is not None:
            return _on_coarse_gram(signals, energies, atoms, gram, limits)
        search = atoms
    room = aligned_empty((1 + (capacity if gram is None else 0), search.shape[0]), search.dtype)
    current = room[0]
    scratch = (
        current,
        current.view(f"u{current.itemsize}"),
        np.empty((2, capacity), np.int64),
        np.empty((capacity + 3, capacity)),
        np.empty(signals.shape[1], signals.dtype),
    )
    codes = CodeBlock.empty(len(signals), capacity, signals.dtype)
    errors = np.empty((len(signals), capacity + 1))
    errors[:, 0] = energies
    finished = pursuit.pursue(
        signals,
        atoms.correlate(signals) if search is atoms else atoms.estimate(signals, energies),
        targets,
        room[1:] if gram is None else gram,
        gram is not None,
        search.parts,
        atoms.dense[: 0 if search is atoms else None],
        scratch,
        tuple(codes),
        errors,
    )
    if not finished:
        raise NeedsFullPrecision
    return Coded(codes, errors)


def _on_coarse_gram(
    signals: np.ndarray, energies: np.ndarray, atoms: UnitAtoms, gram: np.ndarray, limits: tuple
) -> Coded:
    (capacity, targets), (n_atoms, n_nodes) = limits, atoms.shape
    n_chunks = -(-n_atoms // len(_PLACES))
    shorts = aligned_empty((4, n_chunks * len(_PLACES) + 32), _PLACES.dtype)
    scratch = (
        shorts[0, :n_atoms],
        shorts[1, :n_atoms],
        shorts[2],
        (shorts[3, :n_chunks], _PLACES),
        np.empty(n_atoms, np.int32),
        (*np.zeros((2, n_nodes)), *np.empty((2, capacity))),
        np.empty((capacity, capacity)),
    )
    shape = len(signals), capacity
    supports, values = np.zeros(shape, np.int32), np.zeros(shape)
    errors = np.empty((len(signals), capacity + 1))
    errors[:, 0] = energies
    correlations, out = atoms.estimate(signals, energies), (supports, values, errors)
    if not sparse_pursuit.pursue(
        signals, correlations, targets, gram, atoms.parts[1], scratch, out
    ):
        raise NeedsFullPrecision
    codes = CodeBlock.empty(len(signals), capacity, signals.dtype)
    pursuit.append_all(supports, values, tuple(codes))
    return Coded(codes, errors)
