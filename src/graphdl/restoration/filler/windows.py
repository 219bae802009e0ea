"""A dictionary of space-time windows: a few related nodes over a few consecutive rows."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from graphdl.coding.omp import omp
from graphdl.dictionaries.ksvd import KSVD

LENGTH = 7
MAX_NODES = 40
MIN_ROWS, MAX_WINDOWS = 1000, 5000
MAX_ATOMS, WINDOWS_PER_ATOM = 400, 10
TRAINING_SPARSITY, SPARSITY = 10, 20
PASSES, ROUNDS = 4, 3


@dataclass(eq=False)
class Windows:
    """Atoms for the windows of some nodes, each window less its mean."""

    nodes: np.ndarray
    atoms: np.ndarray

    @classmethod
    def learn(cls, filled: np.ndarray, times: np.ndarray, nodes: np.ndarray) -> "Windows":
        starts = _starts(times)
        starts = np.random.default_rng(0).permutation(starts)[:MAX_WINDOWS]
        windows, _ = _cut(filled[:, nodes], starts)
        n_atoms = min(MAX_ATOMS, len(starts) // WINDOWS_PER_ATOM, 2 * windows.shape[1])
        if n_atoms < LENGTH or not windows.any():
            return cls(nodes, windows[:0])
        sparsity = min(TRAINING_SPARSITY, n_atoms // 4, windows.shape[1] // 4)
        model = KSVD(n_atoms, sparsity, max_iter=PASSES, random_state=0).fit(windows)
        return cls(nodes, np.asarray(model.components_, np.float32))

    def refill(self, filled: np.ndarray, gaps: np.ndarray, times: np.ndarray) -> np.ndarray:
        """These nodes' columns after rounds of coding the windows and putting the readings back."""
        filled, gaps, starts = filled[:, self.nodes], gaps[:, self.nodes], _starts(times)
        holes = np.append(0, np.cumsum(gaps.any(axis=1)))
        starts = starts[holes[starts + LENGTH] > holes[starts]]
        if not len(starts) or not len(self.atoms):
            return filled
        sparsity = min(SPARSITY, len(self.atoms) // 4, self.atoms.shape[1] // 4)
        counts = np.bincount((starts[:, None] + np.arange(LENGTH)).ravel(), minlength=len(gaps))
        for _ in range(ROUNDS):
            windows, means = _cut(filled, starts)
            coded = omp(windows, self.atoms, n_nonzero_coefs=sparsity) @ self.atoms + means
            totals = np.zeros_like(filled)
            for offset, rows in enumerate(np.split(coded, LENGTH, axis=1)):
                totals[starts + offset] += rows
            np.divide(totals, counts[:, None], out=filled, where=gaps & (counts > 0)[:, None])
        return filled


def _starts(times: np.ndarray) -> np.ndarray:
    """The first rows of the windows that span no break."""
    return np.flatnonzero(times[LENGTH - 1 :] - times[: 1 - LENGTH] < 1.5 * LENGTH)


def _cut(rows: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    width = rows.shape[1]
    windows = sliding_window_view(rows.ravel(), LENGTH * width)[starts * width]
    means = windows.mean(axis=1, keepdims=True)
    return windows - means, means
