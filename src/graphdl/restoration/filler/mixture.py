"""One estimate and its interval from several estimates, learned on trial gaps."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import nnls
from scipy.stats import norm

from graphdl.restoration.filler.features import ESTIMATES, REACHES, SUPPORTS, Cells
from graphdl.restoration.filler.network import Network
from graphdl.restoration.filler.tensor import TENSOR_ESTIMATES

CLASSES = (len(REACHES) + 1, len(SUPPORTS) + 1)
# A class needs this many trials, and this share of them: a few events give hundreds of cells.
MIN_TRIALS, MIN_SHARE = 100, 0.01
MAX_TRIALS = 30_000
# The coverages at which the errors' quantiles are kept.
COVERAGES = 1 - np.geomspace(1, 1e-4, 81)
# The weakest correction is taken whose held-out error is within this factor of the least.
STRENGTHS, SLACK = np.linspace(0, 1, 11), 1.003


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
        weights = np.tile(np.array(ESTIMATES) == "temporal", (2, *CLASSES, 1)).astype(float)
        return cls(weights, None, np.tile(2**0.5 * norm.ppf((1 + COVERAGES) / 2), (*CLASSES, 1)))

    @classmethod
    def learn(
        cls,
        cells: Cells,
        truth: np.ndarray,
        rows: np.ndarray,
        importance: np.ndarray,
        held: np.ndarray | None,
    ) -> "Mixture":
        """Learn from trial gaps in the given rows of the series.

        A correction is learned if some are `held` out to judge it.
        """
        mixture = cls.interpolating()
        if len(truth) < MIN_TRIALS:
            return mixture
        mixture.weights = np.array(
            [mixing_weights(cells, truth, without) for without in (TENSOR_ESTIMATES, ())]
        )
        errors = truth - mixture._mixed(cells)
        if held is None or min(held.sum(), (~held).sum()) < MIN_TRIALS:
            held = np.ones(len(truth), bool)
        else:
            network = Network.learn(cells.take(~held), errors[~held], importance[~held])
            corrected = errors[held] - STRENGTHS[:, None] * network.predict(cells.take(held))[0]
            losses = np.abs(corrected) @ importance[held]
            mixture.network = network
            mixture.strength = float(STRENGTHS[np.argmax(losses <= SLACK * losses.min())])
        estimates, widths = mixture._estimates(cells)
        sizes = np.maximum((estimates - truth) / widths[:, 0], (truth - estimates) / widths[:, 1])
        # The held-out trials are too few for the rare classes. So all count, and those that the
        # network has seen are enlarged to match them.
        if not held.all():
            usual = [np.quantile(sizes[part], 0.9) + 1e-12 for part in (held, ~held)]
            sizes[~held] *= max(usual[0] / usual[1], 1)
        for place, trials in _by_class(cells):
            # The margin of conformal prediction. A row's errors go together, so it counts once.
            margin = 1 + 1 / len(np.unique(rows[trials]))
            levels = np.minimum(margin * COVERAGES, (1 + COVERAGES) / 2)
            mixture.quantiles[place] = np.quantile(sizes[trials], levels)
        return mixture

    def predict(self, cells: Cells, coverage: float) -> np.ndarray:
        """The rows are the estimates, and the low and the high ends of their intervals."""
        estimates, widths = self._estimates(cells)
        factors = np.apply_along_axis(partial(np.interp, coverage, COVERAGES), -1, self.quantiles)
        below, above = widths.T * factors[*cells.classes.T]
        return np.array([estimates, estimates - below, estimates + above])

    def _mixed(self, cells: Cells) -> np.ndarray:
        weights = self.weights[cells.has_tensor.astype(int), *cells.classes.T]
        return cells.first + np.vecdot(weights, cells.shifts[:, : len(ESTIMATES)])

    def _estimates(self, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
        if self.network is None:
            return self._mixed(cells), np.ones((len(cells.first), 2))
        corrections, widths = self.network.predict(cells)
        return self._mixed(cells) + self.strength * corrections, widths


def mixing_weights(cells: Cells, truth: np.ndarray, without: tuple[str, ...]) -> np.ndarray:
    """For each class, the weights that sum to 1, are not negative and give the least error."""
    used = np.flatnonzero([name not in without for name in ESTIMATES])
    weights = np.zeros((*CLASSES, len(ESTIMATES)))
    for place, rows in _by_class(cells):
        errors = cells.shifts[np.ix_(rows, used)] + (cells.first[rows] - truth[rows])[:, None]
        # The minimiser of |Eu|² + (1 - sum(u))² over u ≥ 0 is a multiple of the one sought.
        system = np.vstack([errors / (np.linalg.norm(errors) or 1), np.ones(len(used))])
        best = nnls(system, np.append(np.zeros(len(errors)), 1))[0]
        weights[place][used] = best / best.sum()
    return weights


def gain(cells: Cells, truth: np.ndarray, names: tuple[str, ...]) -> float:
    """The share of the mixture's squared error that these estimates remove."""
    if len(truth) < MIN_TRIALS:
        return 0.0
    errors = []
    for without in ((), names):
        weights = mixing_weights(cells, truth, without)[*cells.classes.T]
        mixed = cells.first + np.vecdot(weights, cells.shifts[:, : len(ESTIMATES)])
        errors.append(np.sum((mixed - truth) ** 2) + 1e-12)
    return 1 - errors[0] / errors[1]


def _by_class(cells: Cells) -> Iterator[tuple[tuple[int, ...], np.ndarray]]:
    """Each class with a sample of its trials, and of the nearest classes' if it has too few."""
    flat = np.ravel_multi_index(tuple(cells.classes.T), CLASSES)
    places = np.array(list(np.ndindex(CLASSES)))
    counts = np.bincount(flat, minlength=len(places))
    least = max(MIN_TRIALS, MIN_SHARE * len(flat))
    for place in places:
        # Another reach is nearer than any other support.
        distances = np.abs(places - place) @ [1, CLASSES[0]]
        enough = np.searchsorted(np.bincount(distances, counts).cumsum(), least)
        rows = np.flatnonzero((distances <= enough)[flat])
        yield tuple(place), rows[:: len(rows) // MAX_TRIALS + 1]
