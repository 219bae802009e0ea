"""Score each repeat's model on its test rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from graphdl.study.corruption import RestorationTask, rmse
from graphdl.study.dataset import Part, Problem
from graphdl.study.job import Inputs, Settings
from graphdl.study.progress import with_progress

_ATOMS_SHOWN = 6
_USAGE_ROWS = 1000


class Score(NamedTuple):
    """An error in the data's unit. `setting` is None where it is the run's own."""

    task: str
    level: float | None
    metric: str
    value: float
    setting: str | None = None
    per_signal: np.ndarray | None = None
    of_input: bool = False


def evaluate(settings: Settings, inputs: Inputs) -> dict[str, Any]:
    """The scores, and what the report shows of the models."""
    trained = inputs["models"]
    models = trained["models"]
    rows, per_signal = [], {}
    for repeat in with_progress(len(models), settings["job"]):
        model, part = models[repeat], inputs["split"].repeats[repeat]
        problem = inputs["data"].problems[part.problem]
        scorer = _regression_scores if settings["regression"] else _signal_scores
        for score in scorer(settings, model, problem, part):
            rows += _in_units(score, model, settings, repeat)
            if score.per_signal is not None and len(models) == 1:
                per_signal[f"{score.task}/{score.level}"] = score.per_signal
    estimators = [model.estimator for model in models]
    first = inputs["split"].repeats[0]
    return {
        "rows": rows,
        "per_signal": per_signal,
        # Read after scoring, since an estimator may tune its denoiser on first use.
        "parameters": [
            params | getattr(estimator, "learned_parameters_", {})
            for params, estimator in zip(trained["parameters"], estimators, strict=True)
        ],
        "history": getattr(estimators[0], "error_history_", None),
        "smoothness": [getattr(estimator, "smoothness_", None) for estimator in estimators],
        **{key: trained[key] for key in ("cpu_seconds", "validation", "search")},
        **_examples(settings, models[0], inputs["data"].problems[first.problem], first),
    }


def _in_units(score: Score, model: Any, settings: Settings, repeat: int) -> list[dict[str, Any]]:
    row = {key: getattr(score, key) for key in ("setting", "task", "level", "metric", "of_input")}
    scale = float(model.target.width) if settings["regression"] else model.scale
    power = {"mse": 2, "stored_numbers": 0}.get(score.metric, 1)
    values = {"original": score.value, "scaled": score.value / scale**power}
    units = settings["units"] if power else settings["units"][:1]
    return [row | {"unit": unit, "repeat": repeat, "value": float(values[unit])} for unit in units]


def _regression_scores(
    settings: Settings, model: Any, problem: Problem, part: Part
) -> Iterator[Score]:
    assert problem.target is not None
    residuals = model.predict(problem.values[part.test]) - problem.target[part.test]
    yield Score("regression", None, "mse", np.mean(residuals**2), per_signal=residuals**2)
    yield Score("regression", None, "mae", np.mean(np.abs(residuals)))


def _signal_scores(settings: Settings, model: Any, problem: Problem, part: Part) -> Iterator[Score]:
    estimator, sparsity = model.estimator, settings["sparsity"]
    if settings["levels"]:
        signals = problem.values[part.test]
        signals /= model.scale
        observed = signals.size - np.count_nonzero(np.isnan(signals))
        levels = sorted({*settings["levels"], sparsity})
        curves = estimator.approximation_errors(signals, levels).astype(float) * model.scale**2
        for level, squared in zip(levels, curves.T, strict=True):
            kept = squared if level == sparsity else None
            yield Score(
                "approximation", level, "rmse", np.sqrt(squared.sum() / observed), per_signal=kept
            )
        yield Score("approximation", sparsity, "stored_numbers", estimator.stored_size_)
    if settings["noise"] and hasattr(estimator, "approximate"):
        task = RestorationTask(problem, part, settings["seed"])
        for level in settings["noise"]:
            denoised = estimator.approximate(task.noisy(level) / model.scale) * model.scale
            squared = np.nansum((denoised - task.clean) ** 2, axis=1)
            yield Score("denoising", level, "rmse", rmse(denoised, task.clean), per_signal=squared)
    if restoration := settings.get("restoration"):
        yield from _restoration_scores(settings | restoration, model, problem, part)


def _restoration_scores(
    settings: Settings, model: Any, problem: Problem, part: Part
) -> Iterator[Score]:
    if not (settings["noise"] or settings["missing"]):
        return
    task = RestorationTask(problem, part, settings["seed"], settings["restoration_rows"])
    for level in settings["noise"]:
        before = rmse(task.noisy(level), task.clean)
        for name, known in (("known_noise", True), ("estimated_noise", False)):
            yield Score("denoising", level, "rmse", before, name, of_input=True)
            yield Score("denoising", level, "rmse", task.denoising_error(model, level, known), name)
    for share in settings["missing"]:
        for shape, error in task.filling_errors(model, share, settings["outage_rows"]).items():
            yield Score("filling", share, "rmse", error, shape)


def _examples(settings: Settings, model: Any, problem: Problem, part: Part) -> dict[str, Any]:
    if problem.target is not None:
        in_unit = model.target.apply if settings["units"][0] == "scaled" else np.asarray
        predictions = model.predict(problem.values[part.test])
        return {
            "predictions": in_unit(predictions),
            "test_target": in_unit(problem.target[part.test]),
        }
    if not settings["levels"]:
        return {}
    from scipy import sparse

    estimator = model.estimator
    codes = sparse.csr_array(
        estimator.transform(problem.values[part.train[:_USAGE_ROWS]] / model.scale)
    )
    usage = np.bincount(codes.indices, minlength=codes.shape[1])
    favourites = np.argsort(-usage, kind="stable")[:_ATOMS_SHOWN]
    # Decoding single atoms avoids building them all; the empty code takes away any mean.
    singles = np.zeros((len(favourites) + 1, codes.shape[1]), codes.dtype)
    singles[np.arange(len(favourites)), favourites] = 1
    decoded = estimator.inverse_transform(sparse.csr_array(singles))
    return {"atoms": decoded[:-1] - decoded[-1]}
