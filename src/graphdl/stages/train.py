"""Train a model for each repeat with the parameters that its search chose."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from graphdl.data.dataset import Part
from graphdl.models import TableModel
from graphdl.stages.choosing import Choice
from graphdl.stages.progress import with_progress
from graphdl.stages.trained import Trained
from graphdl.stages.trials import Material, Recipe, trial


def train(
    recipe: Recipe, material: Material, choice: Choice, repeats: int, with_folds: bool
) -> Trained:
    """The models, and what they cost. Those of the folds let methods compete on validation data."""
    splits = material.splits
    chosen = [choice.parameters(recipe.params, repeat) for repeat in range(repeats)]
    folds = splits.folds[0] if with_folds else []
    # These come first, so that loading compiled code is not counted as a repeat's training time.
    fold_models = [trial(recipe, material, fold).fit(chosen[0]) for fold in folds]
    models, seconds = [], []
    for repeat in with_progress(repeats, f"train {recipe.method}"):
        attempt = trial(recipe, material, splits.repeats[repeat])
        start = time.process_time()
        models.append(attempt.fit(chosen[repeat]))
        seconds.append(time.process_time() - start)
    published = models[0]
    if splits.final:
        overall = choice.parameters(recipe.params, None)
        published = trial(recipe, material, splits.final).fit(overall)
    if folds and isinstance(published, TableModel):
        errors = [_errors(*pair, material) for pair in zip(fold_models, folds, strict=True)]
        published = replace(published, validation_errors=np.concatenate(errors))
    return Trained(models, fold_models, published, chosen, seconds)


def _errors(model: Any, fold: Part, material: Material) -> np.ndarray:
    problem: Any = material.dataset.problems[fold.problem]
    return np.abs(model.predict(problem.values[fold.test]) - problem.target[fold.test])
