"""Predict a table's target."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from graphdl.tasks.base import MEAN, BaseTask, Case, Metric, Score

# Shuffling costs a prediction for each feature.
_SHUFFLED_ROWS = 300
_MOST_FEATURES_SHUFFLED = 200


class Task(BaseTask):
    title = "Prediction"
    data = "table"
    calls = "predict"
    is_main = True
    metrics: ClassVar = {
        "mse": Metric("MSE", power=2),
        "mae": Metric("MAE"),
        "rmse": Metric("RMSE"),
        "r2": Metric("R²", power=0, higher_is_better=True),
    }

    def scores(self, case: Case) -> Iterator[Score]:
        features, target = _test_rows(case)
        mean = case.model.target.means
        for trivial, estimates in ((None, case.model.predict(features)), (MEAN, mean)):
            residuals = estimates - target
            mse = np.mean(residuals**2)
            values = {
                "mse": mse,
                "mae": np.mean(np.abs(residuals)),
                "rmse": np.sqrt(mse),
                "r2": 1 - mse / target.var() if np.ptp(target) else np.nan,
            }
            yield from (Score(name, value, trivial=trivial) for name, value in values.items())

    def validation(self, case: Case) -> float:
        """The MSE of the scaled target."""
        model, (features, target) = case.model, _test_rows(case)
        with np.errstate(over="ignore", invalid="ignore"):  # an unstable grid point just loses
            estimates = model.estimator.predict(model.features.apply(features))
            return float(np.mean((estimates - model.target.apply(target)) ** 2))

    def observations(self, case: Case) -> dict[str, float]:
        smoothness = getattr(case.model.estimator, "smoothness_", None)
        return {} if smoothness is None else {"smoothness": smoothness}

    def examples(self, case: Case) -> dict[str, Any]:
        features, target = _test_rows(case)
        scaling = case.model.target
        shown = {"original": np.asarray, "scaled": scaling.apply}
        return {
            "predictions": {unit: f(case.model.predict(features)) for unit, f in shown.items()},
            "targets": {unit: f(target) for unit, f in shown.items()},
            "importances": _importances(case, features, target),
        }


def _test_rows(case: Case) -> tuple[np.ndarray, np.ndarray]:
    assert case.problem.target is not None
    return case.problem.values[case.part.test], case.problem.target[case.part.test]


def _importances(case: Case, features: np.ndarray, target: np.ndarray) -> dict[str, float]:
    """How much the test RMSE grows when one feature is shuffled."""
    if features.shape[1] > _MOST_FEATURES_SHUFFLED:
        return {}
    rng = case.rng("importance")
    rows = np.resize(rng.permutation(len(target)), _SHUFFLED_ROWS)

    def error(column: slice) -> float:
        shuffled = features[rows]
        shuffled[:, column] = rng.permutation(shuffled[:, column])
        return float(np.sqrt(np.mean((case.model.predict(shuffled) - target[rows]) ** 2)))

    intact = error(slice(0))
    names = case.model.schema["features"]
    return {name: error(slice(place, place + 1)) - intact for place, name in enumerate(names)}
