"""Score each repeat's model on its test rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from graphdl.data.dataset import Dataset, Part, Splits
from graphdl.stages.progress import with_progress
from graphdl.stages.trained import Trained
from graphdl.tasks.base import Case, build_task


@dataclass(frozen=True)
class Scoring:
    """What to score."""

    tasks: dict[str, dict[str, Any]]  # each task's options
    validated: list[str]  # the tasks in which the model competes on validation data
    with_variants: bool
    sparsity: int | None
    seed: int


def evaluate(
    scoring: Scoring, trained: Trained, dataset: Dataset, splits: Splits
) -> dict[str, Any]:
    """The scores in the data's unit, and what the report shows of the models."""

    def case(model: Any, part: Part) -> Case:
        problem = dataset.problems[part.problem]
        return Case(model, problem, part, scoring.seed, scoring.sparsity, scoring.with_variants)

    tasks = {name: build_task(name, options) for name, options in scoring.tasks.items()}
    asked = {name: task for name, task in tasks.items() if task.is_asked(scoring.with_variants)}
    models, rows, observed = trained.models, [], []
    for repeat in with_progress(len(models), f"score {models[0].method}"):
        model, tested = models[repeat], case(models[repeat], splits.repeats[repeat])
        scale = float(model.target.width) if hasattr(model, "target") else model.scale
        observed.append({"cpu_seconds": trained.cpu_seconds[repeat]})
        for name, task in asked.items():
            about = {"task": name, "repeat": repeat, "scale": scale}
            rows += [score._asdict() | about for score in task.scores(tested)]
            observed[-1] |= task.observations(tested)
    for row in rows:
        row["value"] = float(row["value"])
    first, folds = case(models[0], splits.repeats[0]), splits.folds[0]
    examples = {
        key: value for task in asked.values() for key, value in task.examples(first).items()
    }
    validation = {
        name: float(np.mean([*map(tasks[name].validation, map(case, trained.fold_models, folds))]))
        for name in scoring.validated
    }
    # A dictionary tunes its denoiser when it is asked what it has learned.
    learned = [
        getattr(model.estimator, "learned_parameters_", {})
        if scoring.with_variants or not hasattr(model.estimator, "denoise")
        else {}
        for model in models
    ]
    return examples | {
        "rows": rows,
        "observations": observed,
        "validation": validation,
        "parameters": [
            given | found for given, found in zip(trained.parameters, learned, strict=True)
        ],
        "history": np.asarray(getattr(models[0].estimator, "error_history_", ())),
    }
