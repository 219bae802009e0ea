"""Comparisons of methods within one experiment's summary."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from graphdl.study.methods import label
from graphdl.study.verdicts import Interval, bootstrap_errors, mean_interval


class NotRun(Exception):
    """The scores that a claim needs are not there."""


class Step(NamedTuple):
    """One comparison within a claim."""

    verdict: str
    text: str


@dataclass(frozen=True)
class Series:
    """Names one method's error in each repeat. No level means the training sparsity."""

    method: str
    setting: str = "main"
    task: str = ""
    level: float | None = None
    metric: str = ""


class Evidence:
    """Intervals for functions of paired errors."""

    def __init__(self, summary: dict[str, Any]) -> None:
        self.summary = summary
        self.is_regression = summary["kind"] == "regression"
        self.overlap = summary["n_test"] / summary["n_train"] if summary["overlapping"] else 0.0

    def run(self, method: str, setting: str = "main") -> dict[str, Any]:
        for run in self.summary["runs"]:
            if (run["method"], run["setting"]) == (method, setting):
                return run
        raise NotRun(f"{self.summary['name']} has no {method} in the setting {setting}")

    def _completed(self, series: Series) -> Series:
        task, metric = ("regression", "mse") if self.is_regression else ("approximation", "rmse")
        level = series.level or self.summary["sparsity"]
        return replace(
            series, task=series.task or task, metric=series.metric or metric, level=level
        )

    def errors(self, series: Series) -> np.ndarray:
        """The error in each repeat."""
        wanted = vars(self._completed(series)) | {"unit": self.summary["unit"]}
        rows = [row for row in self.summary["scores"] if wanted.items() <= row.items()]
        if not rows:
            raise NotRun(
                f"{self.summary['name']} has no {wanted['task']} scores "
                f"of {series.method} in the setting {series.setting}"
            )
        return np.array([row["value"] for row in sorted(rows, key=lambda row: row["repeat"])])

    def noise_levels(self) -> list[float]:
        rows = self.summary["scores"]
        levels = {
            row["level"] for row in rows if (row["task"], row["setting"]) == ("denoising", "main")
        }
        if not levels:
            raise NotRun(f"{self.summary['name']} has no denoising scores")
        return sorted(levels)

    def interval(self, function: Callable[..., np.ndarray], *series: Series) -> Interval:
        """The interval of `function` of the series' errors, paired by repeat."""
        errors = [self.errors(one) for one in series]
        shared = min(map(len, errors))
        values = function(*(error[:shared] for error in errors))
        squared = [self._per_signal(one) for one in series]
        if shared > 1 or any(one is None for one in squared):
            return mean_interval(values, self.overlap)
        resampled = [
            bootstrap_errors(
                one, self.summary["test_groups"], error[0], root=not self.is_regression
            )
            for one, error in zip(squared, errors, strict=True)
        ]
        low, high = np.percentile(function(*resampled), [2.5, 97.5])
        return Interval(float(values[0]), float(low), float(high))

    def _per_signal(self, series: Series) -> Any:
        series = self._completed(series)
        kept = self.run(series.method, series.setting)["per_signal"] or {}
        return None if series.metric == "mae" else kept.get(f"{series.task}/{series.level}")

    def below(self, first: Series, second: Series, factor: float = 1.0, text: str = "") -> Step:
        """The claim that the first error is below `factor` times the second."""
        interval = self.interval(lambda one, other: one - factor * other, first, second)
        times = "" if factor == 1 else f"{factor:g} × "
        text = text or f"{label(first.method)} − {times}{label(second.method)}"
        return Step(interval.verdict(), f"{text} = {interval}")
