"""The kernel of KernelGDLR: a sum of Matérn kernels on warped features."""

from dataclasses import dataclass

import numpy as np

from graphdl.regression.base import location_and_scale, row_blocks
from graphdl.regression.matern import CACHED_ENTRIES, matern_and_slope

_QUANTILES = 33


@dataclass(eq=False)
class FeatureScales:
    """Two scales of unit variance for each feature: its value, and roughly its rank."""

    mean: np.ndarray
    deviation: np.ndarray
    knots: list[np.ndarray]
    ranks: list[np.ndarray]

    @classmethod
    def of(cls, X: np.ndarray) -> "FeatureScales":
        mean, deviation = location_and_scale(X)
        knots, ranks = [], []
        for column in np.sort((X - mean) / deviation, axis=0).T:
            values = np.unique(np.quantile(column, np.linspace(0, 1, _QUANTILES), method="nearest"))
            middle = np.searchsorted(column, values) + np.searchsorted(column, values, "right")
            centre, spread = location_and_scale(np.interp(column, values, middle))
            knots.append(values)
            ranks.append((middle - centre) / spread)
        return cls(mean, deviation, knots, ranks)

    def transform(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The standardised features, and the step from each to its rank."""
        values = (X - self.mean) / self.deviation
        steps = [
            np.interp(column, knots, ranks - knots)
            for column, knots, ranks in zip(values.T, self.knots, self.ranks, strict=True)
        ]
        return values, np.column_stack(steps)


@dataclass(eq=False)
class LearnedKernel:
    """Σ amplitude · Matérn 5/2, each term with a length scale per feature.

    A feature enters as its value plus `warps` times the step to its rank.
    """

    scales: FeatureScales
    warps: np.ndarray
    amplitudes: np.ndarray
    length_scales: np.ndarray

    def warp(self, X: np.ndarray) -> np.ndarray:
        values, steps = self.scales.transform(X)
        return values + self.warps * steps

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The kernel matrix of two sets of warped rows."""
        total = np.zeros((len(first), len(second)))
        for amplitude, lengths in zip(self.amplitudes, self.length_scales, strict=True):
            scaled = second / lengths
            for rows in row_blocks(*total.shape, entries=CACHED_ENTRIES):
                total[rows] += amplitude * matern_and_slope(first[rows] / lengths, scaled)[0]
        return total

    def overall_length_scales(self) -> np.ndarray:
        """The length scales of the one term that would fall off as the sum does near zero."""
        return np.average(self.length_scales**-2, axis=0, weights=self.amplitudes) ** -0.5
