"""Replacing idle and duplicate atoms by badly represented signals, after KSVD-Box."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from graphdl.coding.arrays import rounding_floor, to_dense
from graphdl.coding.atoms import UnitAtoms
from graphdl.dictionaries.start import NEGLIGIBLE_ENERGY
from graphdl.dictionaries.table import AtomTable
from graphdl.dictionaries.twins import MAX_COHERENCE, has_senior_twin

Housekeeping = Literal["auto", "toolbox", "usage", "off", "keep"]

MIN_USES = 4
# If more of the atoms have a twin, the signals themselves are alike and the twins are needed.
MAX_TWIN_SHARE = 0.1
# With more atoms than signals, one signal in so many may become an atom in each pass.
SIGNALS_PER_DONOR = 20
_DONORS_AT_ONCE = 128


def rank_donors(energies: np.ndarray, errors: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """The signals that may become atoms, the worst represented first.

    One that is represented exactly would only duplicate an atom.
    """
    useful = energies > NEGLIGIBLE_ENERGY * energies.mean()
    eligible = np.flatnonzero(useful & (errors > np.finfo(dtype).eps * energies))
    return eligible[np.argsort(-errors[eligible], kind="stable")]


def stray_twins(atoms: UnitAtoms, uses: np.ndarray) -> np.ndarray:
    """Mark each atom that nearly equals a more used one, unless there are many such."""
    rank = np.argsort(np.argsort(uses, kind="stable"))
    twins = has_senior_twin(atoms, rank, np.arange(len(rank)))
    return twins & (twins.sum() <= max(1, MAX_TWIN_SHARE * len(twins)))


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
        coded: UnitAtoms | None,
        scarce: bool,
        last: bool,
    ) -> np.ndarray:
        """Replace atoms, and list them. Signals are `scarce` if there are fewer than atoms.

        `coded` holds the atoms from before the sweep, if the coder built their Gram matrix.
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
            weak = self._weak_atoms(uses, donors, coded)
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
        self, uses: np.ndarray, donors: np.ndarray, coded: UnitAtoms | None
    ) -> np.ndarray:
        """The atoms in use that should go, and at most one for each donor."""
        weak, new = uses < MIN_USES, uses == 0
        if self.rule == "toolbox":
            return self._rare_or_crowded(weak, new, donors)
        if self.rule == "auto" and coded is not None:
            weak |= stray_twins(coded, uses)
        return np.flatnonzero(weak & ~new)[: len(donors)]

    def _rare_or_crowded(self, rare: np.ndarray, new: np.ndarray, donors: np.ndarray) -> np.ndarray:
        """Go through the atoms in order, each seeing the donors that replaced earlier ones."""
        atoms = UnitAtoms(self.table.matrix(), self.signals.dtype)
        # Of two close atoms the earlier goes, unless it is new.
        rank = np.where(new, len(new), np.arange(len(new)))
        condemned = rare | has_senior_twin(atoms, rank, np.flatnonzero(~rare))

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
