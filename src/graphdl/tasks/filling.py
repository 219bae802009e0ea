"""Estimate readings that were cut out of consecutive test signals."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveInt

from graphdl.sections import Share
from graphdl.tasks.base import MEAN, BaseTask, Case, Metric, Score, ascending, rmse

_VALIDATION_SHARE = 0.3
_SHORT_ROWS = 200


class Task(BaseTask):
    title = "Filling gaps"
    data = "signals"
    calls = "fill"
    metrics: ClassVar = {"rmse": Metric("RMSE")}
    level_axis = "Share of the readings hidden"
    level_format = "{:.0%} missing"
    headline_level = 0.5
    variants: ClassVar = {
        "scattered": "Filling scattered gaps",
        "regions": "Filling whole regions",
        "outages": "Filling outages of single nodes",
        "blackouts": "Filling blackouts of all nodes",
    }
    variant_modules = ("graphdl.restoration.dictionary",)
    note = "Only the hidden readings are scored."

    missing: list[Share] = []
    outage_rows: PositiveInt = 12
    restoration_rows: PositiveInt = 600

    def is_asked(self, with_variants: bool) -> bool:
        return with_variants and bool(self.missing)

    def scores(self, case: Case) -> Iterator[Score]:
        rows, means = case.part.whole_test[: self.restoration_rows], case.training_means()
        for share in ascending(self.missing):
            for shape, gaps in self.gaps(case, rows, share).items():
                filled, hidden = _fill(case, rows, gaps)
                yield Score("rmse", rmse(filled, hidden), share, shape)
                yield Score("rmse", rmse(means, hidden), share, shape, MEAN)

    def validation(self, case: Case) -> float:
        """The mean error over the shapes of gap."""
        rows = case.part.whole_test[:_SHORT_ROWS]
        masks = self.gaps(case, rows, _VALIDATION_SHARE).values()
        return float(np.nanmean([rmse(*_fill(case, rows, gaps)) for gaps in masks]))

    def examples(self, case: Case) -> dict[str, Any]:
        """The node that lost the most readings to outages, with its estimates."""
        rows = case.part.whole_test[:_SHORT_ROWS]
        masks = self.gaps(case, rows, _VALIDATION_SHARE)
        filled, hidden = _fill(case, rows, masks.get("outages", masks["scattered"]))
        node = int(np.isfinite(hidden).sum(axis=0).argmax())
        estimates = np.where(np.isnan(hidden), np.nan, filled)[:, node]
        name, truth = case.model.schema["nodes"][node], case.problem.values[rows, node]
        return {"filled": {"node": name, "truth": truth, "estimates": estimates}}

    def gaps(self, case: Case, rows: np.ndarray, share: float) -> dict[str, np.ndarray]:
        """Masks that hide `share` of the readings, by the shape of the gaps.

        Scattered gaps are drawn for each row. In a time series, an outage hides the same random
        nodes for `outage_rows` rows, a region hides neighbouring ones, and a blackout all.
        """
        rng, n_nodes = case.rng("gaps", share), case.problem.values.shape[1]
        is_series = case.problem.times is not None
        stretch = np.arange(len(rows)) // (self.outage_rows if is_series else 1)
        count = stretch[-1] + 1
        masks = {"scattered": _lowest(rng.random((len(rows), n_nodes)), share)}
        centres = rng.integers(n_nodes, size=count)
        masks["regions"] = _lowest(_distances(case, rows, centres), share)[stretch]
        if is_series:
            masks["outages"] = _lowest(rng.random((count, n_nodes)), share)[stretch]
        if is_series and count > 1:
            dark = _lowest(rng.random((1, count)), share)[0, stretch]
            masks["blackouts"] = np.repeat(dark[:, None], n_nodes, axis=1)
        return masks


def _lowest(values: np.ndarray, share: float) -> np.ndarray:
    """A mask of the lowest values in each row: at least one, and never all."""
    count = min(max(round(share * values.shape[1]), 1), values.shape[1] - 1)
    return values.argsort(axis=1, kind="stable").argsort(axis=1) < count


def _fill(case: Case, rows: np.ndarray, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The filled signals, and the hidden readings with NaN in all other places."""
    truth, times = case.problem.values[rows], case.problem.times
    filled = case.model.fill(np.where(gaps, np.nan, truth), None if times is None else times[rows])
    return filled, np.where(gaps, truth, np.nan)


def _distances(case: Case, rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """From each centre to each node, by the data's own layout and not by a method's graph."""
    from scipy.sparse.csgraph import dijkstra
    from scipy.spatial.distance import cdist

    problem = case.problem
    if problem.weights is not None:
        return dijkstra(problem.weights, unweighted=True, indices=centres)
    if problem.coordinates is None:
        points = np.nan_to_num(problem.values[rows].T)
    elif problem.metric == "great_circle":
        latitude, longitude = np.radians(problem.coordinates.T)
        around = np.cos(latitude) * [np.cos(longitude), np.sin(longitude)]
        points = np.column_stack([*around, np.sin(latitude)])
    else:
        points = problem.coordinates
    return cdist(points[centres], points)
