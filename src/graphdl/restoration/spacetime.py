"""Filling gaps in a time series from neighbours in space and in time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import nnls

from graphdl.errors import InputError
from graphdl.graphs.adaptive import adaptive_basis, with_shortcuts
from graphdl.needs import DENSE_NODES, Needs
from graphdl.restoration.autoregression import Autoregression
from graphdl.restoration.base import RestorationEstimator
from graphdl.restoration.gaussian import Covariance, Precision
from graphdl.restoration.prior import Prior, Settings
from graphdl.restoration.rows import evenly_spaced
from graphdl.restoration.temporal import interpolate
from graphdl.restoration.tuning import (
    HIDDEN_SHARE,
    MAX_TRAINING_VALUES,
    MULTISCALE,
    SHRINKAGE,
    Folds,
    completed,
    held_out_blocks,
    shrinkage_rule,
)

MAX_NODES = 3000
MAX_RANK = 512
EXPERTS = ("autoregression", "multiscale", "wiener", "temporal")
# A gap's class is set by the steps to its node's nearest reading: up to 1, 3, 8, 30, or more.
REACHES = (1, 3, 8, 30)
# Trial gaps last this many rows; the last, for all the rows of a held-out block.
TRIAL_LENGTHS = (1, 6, 36, 2**62)
TRIAL_VALUES = 50_000
MIN_TRIAL_GAPS = 50
WINDOW_VALUES = 2**21


class SpaceTime(RestorationEstimator):
    """A mix of four estimates of each gap, weighted by how far off its node's nearest reading is.

    The four are the conditional mean of a vector autoregression, which uses space and time at
    once; two conditional means within the row; and interpolation in time. `weights_` has a row
    for each class of `REACHES` and a column for each of `EXPERTS`, and is learned by cutting
    gaps in held-out blocks of the training rows.

    Parameters
    ----------
    graph : the weights from which, with the signals, the multiscale covariance is built
    """

    needs = Needs(graph=True, times=True, max_nodes=DENSE_NODES)

    def __init__(
        self, graph: Any = None, *, coordinates: Any = None, verbose: bool = False
    ) -> None:
        self.graph = graph
        self.coordinates = coordinates
        self.verbose = verbose

    def fill_with_interval(
        self, X: Any, times: Any = None, coverage: float = 0.9
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return `fill(X)`, and bounds that hold the truth in the share `coverage` of the gaps."""
        values, signals = np.asarray(self.fill(X, times)), self._validated(X)
        gaps = np.isnan(signals)
        cut = ~gaps & (np.random.default_rng(0).random(gaps.shape) < 0.1)
        errors = abs(np.asarray(self.fill(np.where(cut, np.nan, signals), times)) - signals)[cut]
        width = gaps * (np.quantile(errors, coverage) if cut.any() else np.inf)
        return values, values - width, values + width

    def _learn(self, signals: np.ndarray, times: np.ndarray) -> None:
        n_nodes = signals.shape[1]
        if n_nodes > MAX_NODES:
            raise InputError(
                f"SpaceTime is limited to {MAX_NODES:,} nodes, not {n_nodes:,}; "
                "use Temporal or AdaptiveSDL"
            )
        # The latest rows, because thinning them would break up the steps.
        recent = slice(-(MAX_TRAINING_VALUES // n_nodes), None)
        series = _Series(*completed(signals[recent]), times[recent], self.graph)
        self.experts_ = series.experts(np.arange(len(series.rows)))
        self.weights_ = _mixing_weights(list(series.trials()))
        self.learned_parameters_ = {
            f"weight_{name}": column.round(3).tolist()
            for name, column in zip(EXPERTS, self.weights_.T, strict=True)
        }

    def _fill(self, signals: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Work in overlapping windows, so that memory does not grow with the series."""
        filled = signals.copy()
        length = WINDOW_VALUES // signals.shape[1]
        for start in range(0, len(signals), length):
            window = slice(max(start - length // 4, 0), start + length + length // 4)
            values = signals[window].astype(float)
            gaps = np.isnan(values)
            if gaps.any():
                weights = self.weights_[_reach_classes(gaps, times[window])]
                values[gaps] = np.vecdot(weights, self.experts_.estimates(values, times[window]))
                filled[start : start + length] = values[start - window.start :][:length]
        return filled


@dataclass(eq=False)
class Experts:
    mean: np.ndarray
    autoregression: Autoregression
    multiscale: Covariance
    wiener: Covariance

    def estimates(self, signals: np.ndarray, times: np.ndarray) -> np.ndarray:
        """A row for each gap, with a column for each of `EXPERTS`."""
        deviations = signals - self.mean
        filled = (
            self.autoregression.fill(deviations, times),
            Precision(self.multiscale).fill(deviations),
            Precision(self.wiener).fill(deviations),
            interpolate(deviations, times, np.zeros_like(self.mean)),
        )
        gaps = np.isnan(signals)
        return np.column_stack([(estimate + self.mean)[gaps] for estimate in filled])


class _Series:
    """Complete training rows, with the settings that suit their values and their changes."""

    def __init__(self, rows: np.ndarray, gaps: np.ndarray, times: np.ndarray, graph: Any) -> None:
        self.rows, self.gaps, self.times = rows, gaps, times
        self.graph = with_shortcuts(graph, rows)
        self.multiscale, self.wiener = self._tuned(rows, gaps)
        later = self._steps(np.arange(len(rows)))
        self.change = self.multiscale
        if len(later):
            self.change, _ = self._tuned(
                rows[later] - rows[later - 1], gaps[later] | gaps[later - 1]
            )

    def experts(self, kept: np.ndarray) -> Experts:
        """Learn from the rows with these indices."""
        prior = self._prior(self.rows[kept])
        multiscale = prior.covariance(self.multiscale)
        covariance = multiscale.dense()
        later = self._steps(kept)
        changes = self.rows[later] - self.rows[later - 1]
        change = 2 * covariance  # That of independent rows.
        if changes.size and changes.var(axis=0).any():
            change = self._prior(changes).covariance(self.change).dense()
        autoregression = Autoregression.matching(covariance, change)
        return Experts(prior.mean, autoregression, multiscale, prior.covariance(self.wiener))

    def trials(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The classes of gaps cut in held-out rows, and the experts' errors in them."""
        rng = np.random.default_rng(0)
        n_nodes = self.rows.shape[1]
        likeness = evenly_spaced(self.rows, TRIAL_VALUES)
        likeness -= likeness.mean(axis=0)
        likeness /= np.maximum(np.linalg.norm(likeness, axis=0), np.finfo(float).tiny)
        for fold, (kept, block) in enumerate(held_out_blocks(len(self.rows))):
            experts = self.experts(kept)
            for turn, length in enumerate(TRIAL_LENGTHS, fold):
                count = min(len(block), max(TRIAL_VALUES // n_nodes, 64))
                rows = block[rng.integers(len(block) - count + 1) :][:count]
                stretch = np.arange(count) // length
                scores = rng.random((stretch[-1] + 1, n_nodes))
                if turn % 2:  # A region: the nodes most like a random one.
                    scores = likeness.T[scores.argmax(axis=1)] @ likeness
                hidden = (scores >= np.quantile(scores, 1 - HIDDEN_SHARE, 1, keepdims=True))[
                    stretch
                ]
                clean, times = self.rows[rows], self.times[rows]
                estimates = experts.estimates(np.where(hidden, np.nan, clean), times)
                errors = (estimates - clean[hidden][:, None]) * ~self.gaps[rows][hidden][:, None]
                yield _reach_classes(hidden, times), errors

    def _steps(self, kept: np.ndarray) -> np.ndarray:
        """The indices of the rows that follow another of `kept` by about one step."""
        return kept[1:][(np.diff(kept) == 1) & (np.diff(self.times[kept]) < 1.5)]

    def _prior(self, rows: np.ndarray) -> Prior:
        return Prior.of(rows, min(MAX_RANK, rows.shape[1]), adaptive_basis(self.graph, rows))

    def _tuned(self, rows: np.ndarray, gaps: np.ndarray) -> tuple[Settings, Settings]:
        """The best settings with the multiscale part, and without."""
        folds = Folds(lambda kept: self._prior(rows[kept]), rows, gaps)
        start = Settings(multiscale=0.2, shrinkage=shrinkage_rule(rows))
        return folds.filling_settings({**MULTISCALE, **SHRINKAGE}, start)


def _reach_classes(gaps: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The class of each gap, in the order of `signals[gaps]`."""
    now = times[:, None]
    before = np.maximum.accumulate(np.where(gaps, -np.inf, now))
    after = np.minimum.accumulate(np.where(gaps, np.inf, now)[::-1])[::-1]
    return np.searchsorted(REACHES, np.minimum(now - before, after - now)[gaps])


def _mixing_weights(trials: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """For each class, the weights that sum to 1, are not negative and give the least error.

    A class that the trials hardly reached takes the weights of the next farther one.
    """
    weights = np.empty((len(REACHES) + 1, len(EXPERTS)))
    best = np.array([0.0, 0.5, 0.5, 0.0])
    for reach in reversed(range(len(weights))):
        parts = [errors[classes == reach] for classes, errors in trials]
        errors = np.vstack([np.empty((0, len(EXPERTS))), *parts])
        if len(errors) >= MIN_TRIAL_GAPS and errors.any():
            # The minimiser of |Eu|² + (1 - sum(u))² over u ≥ 0 is a multiple of the one sought.
            system = np.vstack([errors / np.linalg.norm(errors), np.ones(len(EXPERTS))])
            best = nnls(system, np.append(np.zeros(len(errors)), 1))[0]
        weights[reach] = best / best.sum()
    return weights
