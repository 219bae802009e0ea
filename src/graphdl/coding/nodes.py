"""Atoms as values on the nodes, which is where a signal's gaps are."""

from functools import cached_property
from typing import Protocol

import numpy as np

from graphdl.coding.arrays import squared_norms, tie_breakers, to_dense
from graphdl.coding.atoms import UnitAtoms
from graphdl.coding.blocks import CodeBlock, stack_codes
from graphdl.coding.products import correlate_leaders

# Atoms that are held in a basis are written out on the nodes up to this many values.
MAX_NODE_VALUES = 2**26
# A code overshoots if it puts a gap this many times as far from the mean as any reading.
OVERSHOOT = 2


class Basis(Protocol):
    """An orthonormal basis, in whose coordinates atoms can be held."""

    def transform(self, signals: np.ndarray) -> np.ndarray: ...

    def inverse_transform(self, coefficients: np.ndarray) -> np.ndarray: ...


class NodeAtoms:
    """The `unit` atoms, which are coefficients in `basis` if there is one, seen from the nodes."""

    def __init__(self, unit: UnitAtoms, basis: Basis | None) -> None:
        self.unit, self.basis = unit, basis
        self.is_too_large = basis is not None and unit.shape[0] * unit.shape[1] > MAX_NODE_VALUES

    def in_basis(self, signals: np.ndarray) -> np.ndarray:
        """Signals in the atoms' coordinates. One layout means one compiled version of a kernel."""
        signals = signals if self.basis is None else self.basis.transform(signals)
        return signals if signals.flags.carray else np.array(signals, order="C")

    def correlate(self, signals: np.ndarray) -> np.ndarray:
        return self.unit.correlate(self.in_basis(signals))

    def correlate_best(
        self, signals: np.ndarray, ranking: np.ndarray, positive: bool
    ) -> np.ndarray:
        """As `correlate`, but an atom that is sure not to rank first may get 0."""
        if self.unit.is_sparse or self.unit.rounded is None:
            return self.correlate(signals)
        signals = self.in_basis(signals)
        scores = self.unit.estimate(signals, squared_norms(signals))
        scores *= ranking
        scores = scores if positive else np.abs(scores, out=scores)
        products = np.empty(scores.shape)
        correlate_leaders(signals, self.unit.dense, scores, scores.max(axis=1), products)
        return products

    def dense_rows(self, *wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A matrix that has the wanted atoms, and each atom's row in it.

        The matrix is empty if the atoms are sparse on the nodes.
        """
        if not self.is_too_large:
            return self._dense, np.arange(self.unit.shape[0])
        chosen = np.unique(np.concatenate(wanted, axis=None))
        places = np.zeros(self.unit.shape[0], np.int64)
        places[chosen] = np.arange(len(chosen))
        return self._write_out(chosen), places

    def overshoots(self, signals: np.ndarray, codes: CodeBlock, mean: np.ndarray) -> np.ndarray:
        """Which codes put wild values in the gaps, as by scaling up a nearly hidden atom."""
        atoms = self.unit.matrix if self.unit.is_sparse else self.unit.dense
        rebuilt = to_dense(stack_codes([codes], self.unit.shape[0]) @ atoms).astype(signals.dtype)
        rebuilt = rebuilt if self.basis is None else self.basis.inverse_transform(rebuilt)
        in_gaps = np.abs(rebuilt - mean).max(axis=1, where=np.isnan(signals), initial=0)
        return in_gaps > OVERSHOOT * np.fmax.reduce(np.abs(signals - mean), axis=1)

    def ranking(self, observed: np.ndarray, cautious: bool) -> np.ndarray:
        """The factors by which OMP ranks atoms: those that normalise their observed parts.

        An atom with next to nothing there gets 0. A `cautious` ranking goes by the whole norms,
        and so does that of atoms too large to write out.
        """
        ties = tie_breakers(self.unit.shape[0]).astype(self.unit.dtype)
        if cautious or self.is_too_large:
            return np.tile(ties, (len(observed), 1))
        energies = self._squares.correlate(observed)
        energies /= self._squares.scales.astype(energies.dtype)
        np.putmask(energies, energies <= 16 * np.finfo(energies.dtype).eps, np.inf)
        return np.divide(ties, np.sqrt(energies, out=energies), out=energies)

    @cached_property
    def _dense(self) -> np.ndarray:
        if self.basis is None:
            return self.unit.dense
        return self._write_out(np.arange(self.unit.shape[0]))

    @cached_property
    def _squares(self) -> UnitAtoms:
        squares = np.square(self._dense) if len(self._dense) else self.unit.matrix.power(2)
        return UnitAtoms(squares, self.unit.dtype)

    def _write_out(self, chosen: np.ndarray) -> np.ndarray:
        assert self.basis is not None
        rows = (
            self.unit.matrix[chosen].toarray() if self.unit.is_sparse else self.unit.dense[chosen]
        )
        return np.ascontiguousarray(self.basis.inverse_transform(rows))
