"""What the user of a study asked: which method to use for each task, and how good it is."""

from typing import NamedTuple

from graphdl.report.document import number
from graphdl.report.results import Results, View
from graphdl.tasks.base import MEAN


class Answer(NamedTuple):
    task: str
    method: str
    text: str
    warning: str


def answers(results: Results) -> list[Answer]:
    """One for each task that has test scores, the most practical first."""
    found = []
    for task, name in sorted(
        results.summary.best.items(), key=lambda best: best[0] == results.main.task
    ):
        views = [view for view in results.views(task) if results.curve(name, view)]
        views = [view for view in views if view.variant] or views
        if not views:
            continue
        model = f"Its model is models/{results.name}/best-{task}.npz in the results folder."
        if not results.summary.methods[name]["is_published"]:
            model = "It is from outside graphdl, so no model file of it is published."
        advice = f"For {task}, use {results.label(name)}, which did best on validation data."
        text = " ".join([advice, *(_how_good(results, name, view) for view in views), model])
        has_skill = any(_beats_the_mean(results, name, view) for view in views)
        warning = (
            f"No skill in {task}: on the test rows, {name} does no better than the training mean."
        )
        found.append(Answer(task, name, text, "" if has_skill else warning))
    return sorted(found, key=lambda answer: answer.task != "filling")


def _how_good(results: Results, name: str, view: View) -> str:
    metrics = [*results.tasks[view.task]["metrics"]]
    plain = [metric for metric in metrics if metric in ("rmse", "r2")] or metrics[:1]
    parts, level = [], results.ranked(view)[name].level
    for metric in plain:
        score, trivial = (results.headline(one, view, metric) for one in (name, MEAN))
        assert score is not None
        beside = f" (the training mean has {number(trivial.mean)})" if trivial else ""
        parts.append(f"{results.quantity(view, metric)} is {number(score.mean)}{beside}")
    condition = ", ".join(filter(None, [results.heading(view), results.level_name(view, level)]))
    return f"{condition}: its test {' and its '.join(parts)}."


def _beats_the_mean(results: Results, name: str, view: View) -> bool:
    order = [*results.ranked(view)]
    return MEAN not in order or order.index(name) < order.index(MEAN)
