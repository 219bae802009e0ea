"""Add noise to held-out signals or cut gaps in them, in the same way for every method."""

from typing import Any

import numpy as np

from graphdl.study.dataset import Part, Problem
from graphdl.study.seeds import stream


def rmse(estimate: np.ndarray, truth: np.ndarray) -> float:
    """The error over the values that were observed. A NaN estimate of one gives NaN."""
    observed = ~np.isnan(truth)
    return float(np.sqrt(np.mean((estimate[observed] - truth[observed]) ** 2)))


class RestorationTask:
    """At most `limit` of a part's test signals. Errors are in the data's unit."""

    def __init__(self, problem: Problem, part: Part, seed: int, limit: int | None = None) -> None:
        self.problem, self.part, self.seed = problem, part, seed
        self.data_sd = float(np.nanstd(problem.values[part.train]))
        self.clean = problem.values[np.sort(self._rng("signals").permutation(part.test)[:limit])]
        self.series_rows = part.whole_test[:limit]

    def _rng(self, *purpose: object) -> np.random.Generator:
        return stream(self.seed, "corruption", self.part.key, *purpose)

    def noisy(self, level: float) -> np.ndarray:
        """The signals with Gaussian noise of `level` times the training data's sd."""
        noise = self._rng("noise", level).standard_normal(self.clean.shape)
        return (self.clean + level * self.data_sd * noise).astype(self.clean.dtype)

    def denoising_error(self, model: Any, level: float, known: bool = True) -> float:
        """The error of `denoise`, told the noise level or left to estimate it."""
        noise_sd = level * self.data_sd if known else None
        return rmse(model.denoise(self.noisy(level), noise_sd), self.clean)

    def filling_errors(self, model: Any, share: float, outage_rows: int) -> dict[str, float]:
        """The error on the values that were cut out, by the shape of the gaps."""
        truth = self.problem.values[self.series_rows]
        times = None if self.problem.times is None else self.problem.times[self.series_rows]
        errors = {}
        for shape, gaps in self.gaps(share, outage_rows).items():
            filled = model.fill(np.where(gaps, np.nan, truth), times)
            errors[shape] = rmse(filled[gaps], truth[gaps])
        return errors

    def gaps(self, share: float, outage_rows: int) -> dict[str, np.ndarray]:
        """Masks that hide `share` of the nodes in each row.

        Scattered gaps are drawn for each row. In a time series, an outage hides the same
        random nodes for `outage_rows` rows, and a region hides neighbouring ones for as long.
        """
        rng = self._rng("gaps", share)
        rows, nodes = len(self.series_rows), self.problem.values.shape[1]
        is_series = self.problem.times is not None
        stretch = np.arange(rows) // (outage_rows if is_series else 1)
        count = stretch[-1] + 1
        distances = {
            "scattered": rng.random((rows, nodes)),
            "regions": self._distances(rng.integers(nodes, size=count))[stretch],
        }
        if is_series:
            distances["outages"] = rng.random((count, nodes))[stretch]
        hidden = min(max(round(share * nodes), 1), nodes - 1)
        return {
            shape: distance.argsort(axis=1, kind="stable").argsort(axis=1) < hidden
            for shape, distance in distances.items()
        }

    def _distances(self, centres: np.ndarray) -> np.ndarray:
        """From each centre to each node, by the data's own layout and not by a method's graph."""
        from scipy.sparse.csgraph import dijkstra
        from scipy.spatial.distance import cdist

        problem = self.problem
        if problem.weights is not None:
            return dijkstra(problem.weights, unweighted=True, indices=centres)
        if problem.coordinates is None:
            points = np.nan_to_num(problem.values[self.series_rows].T)
        elif problem.metric == "great_circle":
            latitude, longitude = np.radians(problem.coordinates.T)
            around = np.cos(latitude) * [np.cos(longitude), np.sin(longitude)]
            points = np.column_stack([*around, np.sin(latitude)])
        else:
            points = problem.coordinates
        return cdist(points[centres], points)
