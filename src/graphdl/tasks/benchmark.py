"""Fill the gaps of a public benchmark, and score the cells whose truth it knows."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from graphdl.tasks.base import MEAN, BaseTask, Case, Metric, Score


class Task(BaseTask):
    title = "Filling the benchmark's gaps"
    data = "benchmark"
    calls = "fill"
    metrics: ClassVar = {
        "mae": Metric("MAE"),
        "rmse": Metric("RMSE"),
        "mape": Metric("MAPE (%)", power=0),
        "coverage": Metric("Inside the 90% interval (%)", power=0),
    }

    def scores(self, case: Case) -> Iterator[Score]:
        from graphdl.data.gap_benchmarks import METRICS

        problem, model = case.problem, case.model
        assert problem.truth is not None and problem.times is not None
        given, times = problem.values[case.part.test], problem.times[case.part.test]
        scored = ~np.isnan(problem.truth)
        truth = problem.truth[scored]
        if hasattr(model.estimator, "fill_with_interval"):
            estimates = model.estimator.fill_with_interval(given / model.scale, times)
            filled, low, high = (model.scale * one[scored] for one in estimates)
            yield Score("coverage", 100 * np.mean((low <= truth) & (truth <= high)))
        else:
            filled = model.fill(given, times)[scored]
        means = np.broadcast_to(case.training_means(), given.shape)[scored]
        for name, metric in METRICS.items():
            yield Score(name, metric(filled, truth))
            yield Score(name, metric(means, truth), trivial=MEAN)
        for method, figures in problem.published.items():
            for name, value in figures.items():
                yield Score(name, value, trivial=f"{method} (published)")
