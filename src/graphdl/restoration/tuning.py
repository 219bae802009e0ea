"""Choosing a prior's settings on the training rows.

Neighbours in time are nearly equal, so the rows are held out in contiguous blocks.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from graphdl.restoration.gaussian import Precision
from graphdl.restoration.prior import Prior, PriorWeights
from graphdl.restoration.restorer import HIGH_NOISE, LOW_NOISE, Restorer
from graphdl.restoration.rows import in_blocks
from graphdl.samples import MAX_TRAINING_VALUES, evenly_spaced, observed_means

Ladders = Mapping[str, Sequence[float]]

SHRINKAGE: Ladders = {
    "shrinkage": (
        1e-5,
        1e-4,
        1e-3,
        0.003,
        0.007,
        0.015,
        0.03,
        0.06,
        0.12,
        0.25,
        0.4,
        0.6,
        0.8,
        1.0,
    ),
    "evenness": (0.03, 0.2, 0.5, 1.0),
}
MULTISCALE: Ladders = {"multiscale": (0.0, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7)}
N_FOLDS, N_BLOCKS = 4, 12
HIDDEN_SHARE = 0.3
# The most values that are held in factors, and that each fold scores.
MAX_FACTOR_VALUES = 2**23
FOLD_VALUES = 12_000
# A step must gain this share of the squared error, or it is taken for chance.
MIN_GAIN = 1e-3


class Folds:
    """Priors learned without a block of rows each, and their errors on those blocks.

    `learn` makes a prior from the indices of the rows that it may use. `rows` are complete, and
    values that were `gaps` are not scored.
    """

    def __init__(self, learn: Callable[[np.ndarray], Prior], rows: np.ndarray, gaps: np.ndarray):
        rng = np.random.default_rng(0)
        self.folds: list[tuple[Any, ...]] = []
        for kept, block in held_out_blocks(len(rows)):
            prior = learn(kept)
            clean = evenly_spaced(rows[block], FOLD_VALUES) - prior.mean
            scored = evenly_spaced(~gaps[block], FOLD_VALUES)
            hidden = rng.random(clean.shape) < HIDDEN_SHARE
            self.folds.append((prior, clean, scored, rng.standard_normal(clean.shape), hidden))

    def denoising_error(self, settings: PriorWeights, noise_sd: float) -> float:
        return sum(
            np.sum(
                scored * (prior.denoiser(settings, noise_sd)(clean + noise_sd * noise) - clean) ** 2
            )
            for prior, clean, scored, noise, _ in self.folds
        )

    def filling_error(self, settings: PriorWeights) -> float:
        error = 0.0
        for prior, clean, scored, _, hidden in self.folds:
            filled = Precision(prior.covariance(settings)).fill(np.where(hidden, np.nan, clean))
            error += np.sum(scored * (filled - clean) ** 2)
        return error

    def scaled(self, units: np.ndarray) -> "Folds":
        """The same folds, with each node's values multiplied by its unit."""
        other = copy(self)
        other.folds = [
            (prior.scaled(units), clean * units, *rest) for prior, clean, *rest in self.folds
        ]
        return other

    def denoising_settings(
        self, prior: Prior, ladders: Ladders, start: PriorWeights
    ) -> tuple[PriorWeights, PriorWeights]:
        """The best settings for low noise and for high noise."""
        high_sd, low_sd = HIGH_NOISE * prior.spread, LOW_NOISE * prior.spread
        high = descend(lambda settings: self.denoising_error(settings, high_sd), ladders, start)
        low = descend(lambda settings: self.denoising_error(settings, low_sd), ladders, high)
        return low, high

    def restorer(self, prior: Prior, ladders: Ladders, start: PriorWeights) -> Restorer:
        """Tune for noise and then for gaps."""
        low, high = self.denoising_settings(prior, ladders, start)
        return Restorer(prior, low, high, *self.filling_settings(ladders, high))

    def filling_settings(
        self, ladders: Ladders, start: PriorWeights
    ) -> tuple[PriorWeights, PriorWeights]:
        """The best settings for gaps with the multiscale part, and without it."""
        free = {name: rungs for name, rungs in ladders.items() if name != "adaptivity"}
        best = descend(self.filling_error, free, replace(start, adaptivity=0.0))
        if not best.multiscale:
            return best, best
        return best, descend(self.filling_error, SHRINKAGE, replace(best, multiscale=0.0))


def held_out_blocks(n_rows: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """The indices of the rows that each fold keeps and holds out. Too few rows give no folds.

    Blocks are dealt to the folds in turn, so that no fold loses a whole season.
    """
    if n_rows < N_FOLDS:
        return []
    n_blocks = min(N_BLOCKS, n_rows)
    folds = np.arange(n_rows) * n_blocks // n_rows % N_FOLDS
    return [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(N_FOLDS)]


def descend(error: Callable[[Any], float], ladders: Ladders, start: Any) -> Any:
    """Move each field of a frozen dataclass along its ladder while the error falls, twice."""
    error = cache(error)
    best = replace(
        start, **{name: _nearest(ladders[name], getattr(start, name)) for name in ladders}
    )
    for name in 2 * list(ladders):
        rungs = ladders[name]
        here = rungs.index(getattr(best, name))
        for way in (rungs[here + 1 :], rungs[:here][::-1]):
            for value in way:
                candidate = replace(best, **{name: value})
                if not error(candidate) < (1 - MIN_GAIN) * error(best):
                    break
                best = candidate
            if getattr(best, name) != rungs[here]:
                break
    return best


def rank_limit(n_nodes: int, most: int) -> int:
    return max(1, min(most, n_nodes, max(8, MAX_FACTOR_VALUES // n_nodes)))


def completed(signals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The training rows with conditional means in their gaps, and where the gaps were."""
    rows = evenly_spaced(signals, MAX_TRAINING_VALUES)
    gaps = np.isnan(rows)
    if not gaps.any():
        return rows, gaps
    filled = np.where(gaps, observed_means(signals), rows)
    incomplete = gaps.any(axis=1)
    for _ in range(3):
        # Few axes and a firm floor, or each row would only recall its own earlier filling.
        prior = Prior.of(filled, rank_limit(rows.shape[1], min(32, len(rows) // 8)))
        precision = Precision(prior.covariance(PriorWeights(shrinkage=0.03)))
        filled[incomplete] = in_blocks(precision.fill, rows[incomplete], prior.mean)
    return filled, gaps


def _nearest(rungs: Sequence[float], value: float) -> float:
    return min(rungs, key=lambda rung: abs(rung - value))
