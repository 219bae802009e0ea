"""Bringing every node to one scale, whatever its unit, its skew and its wild readings."""

from dataclasses import dataclass

import numpy as np

POWERS = (1.0, 0.5, 0.25)
# Keeps the power's slope finite at a node's lowest reading. In standard deviations.
CUSHION = 0.05
# The log-likelihood per reading that a lower power must gain.
MIN_GAIN = 0.03
# A reading is wild if it lies this many times the range of the others beyond them.
WILD_RANGES = 3
MIN_READINGS = 20


@dataclass(eq=False)
class Scaling:
    """Scores: a power of each reading's height above its node's lowest, standardised."""

    limits: np.ndarray  # for each node, the least and the greatest reading that is not wild
    floor: np.ndarray
    unit: np.ndarray
    power: float
    mean: np.ndarray
    sd: np.ndarray

    @classmethod
    def of(cls, signals: np.ndarray, transform: bool) -> "Scaling":
        """Measure rows in which every node has a reading."""
        limits = np.column_stack([tame_range(column) for column in signals.T])
        tame = np.where((signals < limits[0]) | (signals > limits[1]), np.nan, signals)
        floor = np.nanmin(tame, axis=0).astype(float)
        heights = tame - floor
        unit = np.nanstd(heights, axis=0)
        heights /= np.where(unit > 0, unit, 1)
        power = _best_power(heights) if transform else 1.0
        bent = bend(heights, power)
        sd = np.nanstd(bent, axis=0)
        return cls(limits, floor, unit, power, np.nanmean(bent, axis=0), np.where(sd > 0, sd, 1))

    def wild(self, signals: np.ndarray) -> np.ndarray:
        return (signals < self.limits[0]) | (signals > self.limits[1])

    def scores(self, signals: np.ndarray) -> np.ndarray:
        """The scores in float32, with gaps in place of wild readings."""
        tame = np.where(self.wild(signals), np.nan, signals)
        heights = (tame - self.floor) / np.where(self.unit > 0, self.unit, 1)
        return ((bend(heights, self.power) - self.mean) / self.sd).astype(np.float32, order="C")

    def readings(self, scores: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """The inverse of `scores`, for values of the given nodes."""
        return self.floor[nodes] + self.unit[nodes] * self.heights(scores, nodes)

    def heights(self, scores: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """The readings above their nodes' lowest, in standard deviations."""
        return unbend(scores * self.sd[nodes] + self.mean[nodes], self.power)

    def slopes(self, scores: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """By how many standard deviations of the readings a unit of score moves them."""
        heights = self.heights(scores, nodes)
        return self.sd[nodes] * (np.maximum(heights, 0) + CUSHION) ** (1 - self.power)


def bend(heights: np.ndarray, power: float) -> np.ndarray:
    """Box and Cox's transform, continued below zero as a straight line."""
    if power == 1:
        return heights
    above = ((np.maximum(heights, 0) + CUSHION) ** power - CUSHION**power) / power
    return above + np.minimum(heights, 0) * CUSHION ** (power - 1)


def unbend(bent: np.ndarray, power: float) -> np.ndarray:
    above = (np.maximum(bent, 0) * power + CUSHION**power) ** (1 / power) - CUSHION
    return above + np.minimum(bent, 0) * CUSHION ** (1 - power)


def tame_range(column: np.ndarray) -> tuple[float, float]:
    """The limits beyond which a reading of this node is wild."""
    readings = np.sort(column[~np.isnan(column)]).astype(float)
    if len(readings) < MIN_READINGS:
        return -np.inf, np.inf
    trimmed = max(1, len(readings) // 200)
    if readings[trimmed] == readings[-1 - trimmed]:  # Rare events are all that this node shows.
        trimmed = 1
    low, high = readings[trimmed], readings[-1 - trimmed]
    return low - WILD_RANGES * (high - low), high + WILD_RANGES * (high - low)


def _best_power(heights: np.ndarray) -> float:
    """The power under which the changes from row to row are likeliest, as Laplace noise."""
    heights = heights[:, :: -(-heights.shape[1] // 64)]
    moved = np.abs(np.diff(heights, axis=0)) > 0
    if moved.sum() < MIN_READINGS * 5:
        return 1.0
    nodes = np.nonzero(moved)[1]
    before, after = heights[:-1][moved], heights[1:][moved]
    log_height = np.log((before + after) / 2 + CUSHION).mean()
    costs = []
    for rank, power in enumerate(POWERS):
        sizes = np.bincount(nodes, np.abs(bend(after, power) - bend(before, power)))
        costs.append(np.log(sizes[nodes]).mean() + (1 - power) * log_height + rank * MIN_GAIN)
    return POWERS[np.argmin(costs)]
