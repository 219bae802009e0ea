"""One estimate and its interval from several estimates, learned on trial gaps."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls
from scipy.stats import norm

from graphdl.restoration.filler.features import ESTIMATES, REACHES, Cells
from graphdl.restoration.filler.network import Network

N_CLASSES = len(REACHES) + 1
MIN_TRIALS = 100
MAX_TRIALS = 30_000
# The coverages at which the errors' quantiles are kept.
COVERAGES = 1 - np.geomspace(1, 1e-4, 81)
# The weakest correction is taken whose held-out error is within this factor of the least.
STRENGTHS, SLACK = np.linspace(0, 1, 11), 1.003
TENSOR_ESTIMATES = ("tensor", "cycles")


@dataclass(eq=False)
class Mixture:
    """A weighted mean of the estimates, a correction, and the sizes of the errors that remain."""

    weights: np.ndarray  # without and with the tensor x class x estimate
    network: Network | None
    quantiles: np.ndarray  # class x coverage, in widths
    strength: float = 0.0  # the share of the correction that is applied

    @classmethod
    def interpolating(cls) -> "Mixture":
        """Interpolation alone, with the errors of guessing one reading by an unrelated one."""
        weights = np.tile(np.array(ESTIMATES) == "temporal", (2, N_CLASSES, 1)).astype(float)
        return cls(weights, None, np.tile(2**0.5 * norm.ppf((1 + COVERAGES) / 2), (N_CLASSES, 1)))

    @classmethod
    def learn(
        cls, cells: Cells, truth: np.ndarray, importance: np.ndarray, held: np.ndarray | None
    ) -> "Mixture":
        """Learn from trial gaps. A correction is learned if some are `held` out to judge it."""
        mixture = cls.interpolating()
        if len(truth) < MIN_TRIALS:
            return mixture
        mixture.weights = np.array(
            [mixing_weights(cells, truth, without) for without in (TENSOR_ESTIMATES, ())]
        )
        errors = truth - mixture._mixed(cells)
        if held is not None and min(held.sum(), (~held).sum()) >= MIN_TRIALS:
            network = Network.learn(cells.take(~held), errors[~held], importance[~held])
            cells, truth = cells.take(held), truth[held]
            corrected = errors[held] - STRENGTHS[:, None] * network.predict(cells)[0]
            losses = np.abs(corrected) @ importance[held]
            mixture.network = network
            mixture.strength = float(STRENGTHS[np.argmax(losses <= SLACK * losses.min())])
        estimates, widths = mixture._estimates(cells)
        sizes = np.maximum((estimates - truth) / widths[:, 0], (truth - estimates) / widths[:, 1])
        for reach in range(N_CLASSES):
            mixture.quantiles[reach] = np.quantile(sizes[_like(cells.reach, reach)], COVERAGES)
        return mixture

    def predict(self, cells: Cells, coverage: float) -> np.ndarray:
        """The rows are the estimates, and the low and the high ends of their intervals."""
        estimates, widths = self._estimates(cells)
        factors = np.array([np.interp(coverage, COVERAGES, row) for row in self.quantiles])
        below, above = widths.T * factors[cells.reach]
        return np.array([estimates, estimates - below, estimates + above])

    def _mixed(self, cells: Cells) -> np.ndarray:
        weights = self.weights[cells.has_tensor.astype(int), cells.reach]
        return cells.first + np.vecdot(weights, cells.shifts[:, : len(ESTIMATES)])

    def _estimates(self, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
        if self.network is None:
            return self._mixed(cells), np.ones((len(cells.first), 2))
        corrections, widths = self.network.predict(cells)
        return self._mixed(cells) + self.strength * corrections, widths


def mixing_weights(cells: Cells, truth: np.ndarray, without: tuple[str, ...]) -> np.ndarray:
    """For each class, the weights that sum to 1, are not negative and give the least error."""
    used = np.flatnonzero([name not in without for name in ESTIMATES])
    weights = np.zeros((N_CLASSES, len(ESTIMATES)))
    for reach in range(N_CLASSES):
        rows = np.flatnonzero(_like(cells.reach, reach))
        rows = rows[:: len(rows) // MAX_TRIALS + 1]
        errors = cells.shifts[np.ix_(rows, used)] + (cells.first[rows] - truth[rows])[:, None]
        # The minimiser of |Eu|² + (1 - sum(u))² over u ≥ 0 is a multiple of the one sought.
        system = np.vstack([errors / (np.linalg.norm(errors) or 1), np.ones(len(used))])
        best = nnls(system, np.append(np.zeros(len(errors)), 1))[0]
        weights[reach, used] = best / best.sum()
    return weights


def gain(cells: Cells, truth: np.ndarray, names: tuple[str, ...]) -> float:
    """The share of the mixture's squared error that these estimates remove."""
    if len(truth) < MIN_TRIALS:
        return 0.0
    errors = []
    for without in ((), names):
        weights = mixing_weights(cells, truth, without)[cells.reach]
        mixed = cells.first + np.vecdot(weights, cells.shifts[:, : len(ESTIMATES)])
        errors.append(np.sum((mixed - truth) ** 2) + 1e-12)
    return 1 - errors[0] / errors[1]


def _like(classes: np.ndarray, reach: int) -> np.ndarray:
    """The trials of a class, and of the nearest others if it has too few."""
    distances = np.abs(classes - reach)
    enough = np.searchsorted(np.cumsum(np.bincount(distances)), MIN_TRIALS)
    return distances <= enough
