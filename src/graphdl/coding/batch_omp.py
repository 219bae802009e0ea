"""Running Batch-OMP, the fast path for complete signals and codes of either sign."""

import numpy as np

from graphdl.coding import pursuit
from graphdl.coding.arrays import aligned_empty
from graphdl.coding.atoms import UnitAtoms
from graphdl.coding.blocks import CodeBlock, Coded


class NeedsFullPrecision(Exception):
    """float32 cannot tell the atoms' correlations with these signals apart."""


def batch_omp(
    signals: np.ndarray, energies: np.ndarray, atoms: UnitAtoms, search: UnitAtoms, limits: tuple
) -> Coded:
    """Code signals that are given in the atoms' coordinates.

    `search` is `atoms`, or their float32 copy, which then only shortlists. `limits` holds the
    most atoms in a code, and each signal's target for the squared error.
    """
    capacity, targets = limits
    gram = search.gram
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
