"""Replacing idle and duplicate atoms by badly represented signals, as KSVD-Box does."""

from typing import Literal

import numpy as np

from graphdl.coding.arrays import rows_within
from graphdl.coding.atoms import UnitAtoms
from graphdl.dictionaries.start import NEGLIGIBLE_ENERGY
from graphdl.dictionaries.table import AtomTable
from graphdl.threads import map_blocks

Housekeeping = Literal["toolbox", "usage", "off"]

MIN_USES = 4
MAX_COHERENCE = 0.99
SIGNALS_PER_DONOR = 20
_DONORS_AT_ONCE = 128


def rank_donors(energies: np.ndarray, errors: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """The signals that may become atoms, the worst represented first.

    One that is represented exactly would only duplicate an atom.
    """
    useful = energies > NEGLIGIBLE_ENERGY * energies.mean()
    eligible = np.flatnonzero(useful & (errors > np.finfo(dtype).eps * energies))
    return eligible[np.argsort(-errors[eligible], kind="stable")]


def replace_atoms(
    table: AtomTable, uses: np.ndarray, signals: np.ndarray, donors: np.ndarray, rule: Housekeeping
) -> np.ndarray:
    """Replace atoms by `signals[donors]` while those last, and return which were replaced."""
    if rule != "toolbox" and len(table) > len(signals):
        # There is room for every signal to have an atom of its own, and then none would be shared.
        donors = donors[: -(-len(signals) // SIGNALS_PER_DONOR)]
    # From the back, where the start puts its least useful atoms.
    unused = np.flatnonzero(uses == 0)[::-1][: len(donors)]
    table.assign(unused, signals, donors)
    donors = donors[len(unused) :]
    if rule == "off" or not len(donors):
        return unused
    rare = (uses > 0) & (uses < MIN_USES)
    if rule == "usage":
        weak = np.flatnonzero(rare)[: len(donors)]
    else:
        weak = _rare_or_crowded(table, rare, uses == 0, signals, donors)
    table.assign(weak, signals, donors)
    return np.concatenate([unused, weak])


def _rare_or_crowded(
    table: AtomTable, rare: np.ndarray, new: np.ndarray, signals: np.ndarray, donors: np.ndarray
) -> np.ndarray:
    """Go through the atoms in order, each seeing the donors that replaced earlier ones."""
    atoms = UnitAtoms(table.matrix(), signals.dtype)
    condemned = rare.copy()
    candidates = np.flatnonzero(~rare & ~new)

    def mark_crowded(part: slice) -> None:
        # Of two close atoms the earlier goes, unless it is new.
        rows = candidates[part]
        close = np.abs(atoms.gram_rows(rows)) > MAX_COHERENCE
        close[np.arange(len(rows)), rows] = False
        for row in np.flatnonzero(close.any(axis=1)):
            condemned[rows[row]] = close[row, rows[row] :].any() or close[row, new].any()

    map_blocks(mark_crowded, len(candidates), atoms.block_size(len(candidates)))

    batch = min(_DONORS_AT_ONCE, rows_within(2**25, len(table), signals.dtype))
    weak: list[int] = []
    for atom in np.flatnonzero(~new):
        if condemned[atom] and len(weak) < len(donors):
            place = len(weak) % batch
            if place == 0:
                close = _close_to_donors(table, atoms, signals, donors[len(weak) :][:batch])
            condemned |= close[place]
            weak.append(atom)
    return np.array(weak, dtype=np.intp)


def _close_to_donors(
    table: AtomTable, atoms: UnitAtoms, signals: np.ndarray, donors: np.ndarray
) -> np.ndarray:
    donated = AtomTable.empty(len(donors), table.n_nodes, table.columns.shape[1], signals.dtype)
    donated.assign(np.arange(len(donors)), signals, donors)
    matrix = donated.matrix()
    dense = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
    return np.abs(atoms.correlate(dense)) > MAX_COHERENCE
