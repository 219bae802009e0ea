"""Score grid points on validation data inside each repeat's training part."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphdl.errors import InputError
from graphdl.stages.choosing import Choice, GridScores, Point
from graphdl.stages.progress import with_progress
from graphdl.stages.trials import Material, Recipe, trial
from graphdl.tasks.base import Case, build_task


@dataclass(frozen=True)
class Search:
    """What to try, and how to judge it."""

    points: list[Point]  # none, for a method that finds its own parameters once
    task: str
    options: dict[str, Any]
    sparsity: int | None
    repeats: int
    on_test: bool = False


def run_search(search: Search, recipe: Recipe, material: Material, choice: Choice) -> GridScores:
    """The loss of each point in each repeat, averaged over the folds."""
    splits, task = material.splits, build_task(search.task, search.options)
    if not search.points:
        fixed = choice.parameters(recipe.params, 0)
        model = trial(recipe, material, splits.repeats[0]).fit(fixed)
        return GridScores([model.estimator.learned_parameters_], np.zeros((1, 1)))
    losses = np.zeros((search.repeats, len(search.points)))
    for repeat in with_progress(search.repeats, f"search {recipe.method}"):
        fixed = choice.parameters(recipe.params, repeat)
        parts = [splits.repeats[repeat]] if search.on_test else splits.folds[repeat]
        for part in parts:
            attempt = trial(recipe, material, part)
            for place, point in enumerate(search.points):
                try:
                    model = attempt.fit(fixed | point)
                    case = Case(model, attempt.problem, part, recipe.seed, search.sparsity)
                    losses[repeat, place] += task.sign() * task.validation(case) / len(parts)
                except InputError as error:  # if every point is refused, training reports it
                    print(f"{point} on part {part.key}: {error}", file=sys.stderr)
                    losses[repeat, place] = np.inf
    return GridScores(search.points, np.nan_to_num(losses, nan=np.inf, posinf=np.inf))
