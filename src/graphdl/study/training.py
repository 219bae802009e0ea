"""Train a model for each repeat with the parameters that its search chose."""

import time
from typing import Any

import numpy as np

from graphdl.study.choosing import joined, parameters
from graphdl.study.corruption import RestorationTask
from graphdl.study.job import Inputs, Settings
from graphdl.study.progress import with_progress
from graphdl.study.trials import trial

# Where models are compared for best-<task>.npz. Fixed, so that evaluation levels retrain nothing.
_VALIDATION_NOISE = 0.5
_VALIDATION_MISSING = 0.3
_VALIDATION_ROWS = 200


def train(settings: Settings, inputs: Inputs) -> dict[str, Any]:
    """The models, what they cost, and the validation errors of the first repeat."""
    splits = inputs["split"]
    # First, so that loading compiled code is not counted as a repeat's training time.
    validation = _validate(settings, inputs) if "validate" in settings else {}
    models, chosen, seconds = [], [], []
    for repeat in with_progress(settings["repeats"], settings["job"]):
        params = parameters(settings, inputs, repeat)
        attempt = trial(settings, inputs, splits.repeats[repeat])
        start = time.process_time()
        models.append(attempt.fit(params))
        seconds.append(time.process_time() - start)
        chosen.append(params)
    final = None
    if splits.final:
        final = trial(settings, inputs, splits.final).fit(parameters(settings, inputs, None))
    searches = inputs.numbered("search")
    search = joined(searches) if searches else None
    return {
        "models": models,
        "final": final,
        "parameters": chosen,
        "cpu_seconds": seconds,
        "validation": validation,
        "search": search if search and len(search["points"]) > 1 else None,
    }


def _validate(settings: Settings, inputs: Inputs) -> dict[str, float]:
    params = parameters(settings, inputs, 0)
    errors: dict[str, list[float]] = {task: [] for task in settings["validate"]}
    for fold in inputs["split"].folds[0]:
        attempt: Any = trial(settings, inputs, fold)
        model = attempt.fit(params)
        for task in errors.keys() & {"regression", "approximation"}:
            errors[task].append(attempt.error(model))
        if errors.keys() & {"denoising", "filling"}:
            damage = RestorationTask(attempt.problem, fold, settings["seed"], _VALIDATION_ROWS)
            if "denoising" in errors:
                errors["denoising"].append(damage.denoising_error(model, _VALIDATION_NOISE))
            if "filling" in errors:
                errors["filling"] += damage.filling_errors(
                    model, _VALIDATION_MISSING, settings["outage_rows"]
                ).values()
    return {task: float(np.mean(values)) for task, values in errors.items()}
