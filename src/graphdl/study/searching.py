"""Score grid points on validation data inside each repeat's training part."""

import sys
from typing import Any

import numpy as np

from graphdl.errors import InputError
from graphdl.study.choosing import parameters
from graphdl.study.job import Inputs, Settings
from graphdl.study.progress import with_progress
from graphdl.study.trials import trial


def search(settings: Settings, inputs: Inputs) -> dict[str, Any]:
    """The points, and their errors with a row per repeat."""
    splits = inputs["split"]
    if settings["learn"]:
        model = trial(settings, inputs, splits.repeats[0]).fit(parameters(settings, inputs, 0))
        return {"points": [model.estimator.learned_parameters_], "errors": np.zeros((1, 1))}
    points = settings["points"]
    errors = np.zeros((settings["repeats"], len(points)))
    for repeat in with_progress(settings["repeats"], settings["job"]):
        fixed = parameters(settings, inputs, repeat)
        parts = [splits.repeats[repeat]] if settings["on_test"] else splits.folds[repeat]
        for part in parts:
            attempt = trial(settings, inputs, part)
            errors[repeat] += [_error(attempt, fixed | point) / len(parts) for point in points]
    return {"points": points, "errors": np.nan_to_num(errors, nan=np.inf, posinf=np.inf)}


def _error(attempt: Any, params: dict[str, Any]) -> float:
    try:
        return attempt.error(attempt.fit(params))
    except InputError as error:  # if every point is refused, training reports it
        print(f"{params} on part {attempt.part.key}: {error}", file=sys.stderr)
        return np.inf
