"""Replacing idle and duplicate atoms by badly represented signals, after KSVD-Box."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from graphdl.coding.arrays import rounding_floor, rows_within, squared_norms, to_dense
from graphdl.coding.atoms import UnitAtoms
from graphdl.dictionaries.start import NEGLIGIBLE_ENERGY
from graphdl.dictionaries.table import AtomTable
from graphdl.threads import map_blocks

Housekeeping = Literal["auto", "toolbox", "usage", "off", "keep"]

MIN_USES = 4
MAX_COHERENCE = 0.99
# If more of the atoms have a twin, the signals themselves are alike and the twins are needed.
MAX_TWIN_SHARE = 0.1
# With more atoms than signals, one signal in so many may become an atom in each pass.
SIGNALS_PER_DONOR = 20
_DONORS_AT_ONCE = 128
_SCREENED_NODES = 512


def rank_donors(energies: np.ndarray, errors: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """The signals that may become atoms, the worst represented first.

    One that is represented exactly would only duplicate an atom.
    """
    useful = energies > NEGLIGIBLE_ENERGY * energies.mean()
    eligible = np.flatnonzero(useful & (errors > np.finfo(dtype).eps * energies))
    return eligible[np.argsort(-errors[eligible], kind="stable")]


def stray_twins(gram: np.ndarray, uses: np.ndarray) -> np.ndarray:
    """Mark each atom that nearly equals a more used one, unless there are many such."""
    rank = np.argsort(np.argsort(uses, kind="stable"))

    def mark(rows: slice) -> np.ndarray:
        close = (gram[rows] > MAX_COHERENCE) | (gram[rows] < -MAX_COHERENCE)
        close[:, rows][np.diag_indices(len(close))] = False
        twins = np.asarray(close.any(axis=1))
        twins[twins] = (close[twins] & (rank > rank[rows][twins, None])).any(axis=1)
        return twins

    twins = np.concatenate(map_blocks(mark, len(gram), rows_within(2**22, len(gram), gram.dtype)))
    return twins & (twins.sum() <= max(1, MAX_TWIN_SHARE * len(twins)))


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
        return rows[halves[rows] - nearness.max(axis=1) < 1.01 * (1 - MAX_COHERENCE)]

    return np.concatenate(map_blocks(screen, len(candidates), 256))


@dataclass
class Housekeeper:
    """Applies one rule to the table after each sweep."""

    rule: Housekeeping
    table: AtomTable
    signals: np.ndarray
    rng: np.random.RandomState

    def tidy(
        self,
        uses: np.ndarray,
        donors: np.ndarray,
        gram: np.ndarray | None,
        scarce: bool,
        last: bool,
    ) -> np.ndarray:
        """Replace atoms, and list them. Signals are `scarce` if there are fewer than atoms.

        `gram` is the coder's, from before the sweep.
        """
        if self.rule == "keep":
            return np.empty(0, np.intp)
        table, n_signals = self.table, len(self.signals)
        # With room for each signal to have an atom of its own, none would be shared.
        scarce = scarce and self.rule != "toolbox"
        if scarce:
            donors = donors[: -(-n_signals // SIGNALS_PER_DONOR)]

        # From the back, where the start puts its least useful atoms.
        replaced = np.flatnonzero(uses == 0)[::-1][: len(donors)]
        table.assign(replaced, self.signals, donors)
        if self.rule == "off":
            return replaced
        if len(donors := donors[len(replaced) :]):
            weak = self._weak_atoms(uses, donors, gram)
            table.assign(weak, self.signals, donors)
            replaced = np.concatenate([replaced, weak])
        # This makes signals share atoms in the next pass, so it is not done after the last.
        if scarce and table.is_sparse and not last:
            private = np.setdiff1d(np.flatnonzero(uses == 1), replaced)
            # Basis vectors stay.
            entries = np.abs(table.values[private]) > rounding_floor(table.values.dtype)
            private = private[entries.sum(axis=1) > 1]
            table.randomise(private, self.rng)
            return np.concatenate([replaced, private])
        return replaced

    def _weak_atoms(
        self, uses: np.ndarray, donors: np.ndarray, gram: np.ndarray | None
    ) -> np.ndarray:
        """The atoms in use that should go, and at most one for each donor."""
        weak, new = uses < MIN_USES, uses == 0
        if self.rule == "toolbox":
            return self._rare_or_crowded(weak, new, donors)
        if self.rule == "auto" and gram is not None:
            weak |= stray_twins(gram, uses)
        return np.flatnonzero(weak & ~new)[: len(donors)]

    def _rare_or_crowded(self, rare: np.ndarray, new: np.ndarray, donors: np.ndarray) -> np.ndarray:
        """Go through the atoms in order, each seeing the donors that replaced earlier ones."""
        atoms = UnitAtoms(self.table.matrix(), self.signals.dtype)
        condemned = rare.copy()
        candidates = np.flatnonzero(~rare)
        if not atoms.is_sparse and atoms.shape[1] >= _SCREENED_NODES:
            candidates = _possible_twins(atoms.dense, candidates)

        def mark_crowded(part: slice) -> None:
            # Of two close atoms the earlier goes, unless it is new.
            rows = candidates[part]
            close = np.abs(atoms.gram_rows(rows)) > MAX_COHERENCE
            close[np.arange(len(rows)), rows] = False
            for row in np.flatnonzero(close.any(axis=1)):
                condemned[rows[row]] = close[row, rows[row] :].any() or close[row, new].any()

        map_blocks(mark_crowded, len(candidates), atoms.block_size(len(candidates)))

        batch = min(_DONORS_AT_ONCE, atoms.block_size(len(donors)))
        weak: list[np.intp] = []
        for atom in np.flatnonzero(~new):
            if condemned[atom] and len(weak) < len(donors):
                place = len(weak) % batch
                if place == 0:
                    donated = self._as_atoms(donors[len(weak) :][:batch])
                    close = np.abs(atoms.correlate(donated)) > MAX_COHERENCE
                condemned |= close[place]
                weak.append(atom)
        return np.array(weak, dtype=np.intp)

    def _as_atoms(self, donors: np.ndarray) -> np.ndarray:
        width = self.table.columns.shape[1]
        table = AtomTable.empty(len(donors), self.table.n_nodes, width, self.signals.dtype)
        table.assign(np.arange(len(donors)), self.signals, donors)
        return to_dense(table.matrix())
