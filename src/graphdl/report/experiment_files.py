"""One experiment's PDF figures and LaTeX tables, and its ranking as text for the terminal."""

from collections.abc import Callable
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graphdl.cache.publishing import CLOSING_TEXT, Content
from graphdl.report import plots, tables
from graphdl.report.answers import answers
from graphdl.report.document import mean_and_sd
from graphdl.report.markup import as_latex
from graphdl.report.results import Results, View
from graphdl.report.style import house_style, legend_below, panels, save_figure
from graphdl.stages.summary import Summary


def swept_views(results: Results, key: str) -> list[View]:
    """What a sweep has scores of."""
    return results.views(setting=next(iter(results.summary.sweeps[key])))


def _figure(results: Results, views: list[View], plot: Callable[[Axes, View], None]) -> Figure:
    figure, row = panels(max(len(views), 1))
    for axes, view in zip(row, views, strict=False):
        plot(axes, view)
        axes.set_title(results.heading(view))
    figure.suptitle(results.caption, x=0.01, ha="left", size=10)
    legend_below(figure)
    return figure


def experiment_files(summary: Summary, tasks: list[str]) -> dict[str, Content]:
    """A figure and a file of tables for each of these tasks, and a figure for each sweep."""
    results, name = Results(summary), summary.name
    files: dict[str, Content] = {CLOSING_TEXT: ranking_text(results)}
    with house_style():
        for task in tasks:
            views = results.views(task)
            figure = _figure(results, views, lambda axes, view: plots.scores(axes, results, view))
            files[f"figures/{name}/{task}.pdf"] = partial(save_figure, figure)
            files[f"latex/{name}/{task}.tex"] = "\n".join(_latex(results, view) for view in views)
        for key in summary.sweeps:
            plot = partial(lambda axes, view, key: plots.sweep(axes, results, key, view), key=key)
            figure = _figure(results, swept_views(results, key), plot)
            files[f"sweeps/{name}/{key}.pdf"] = partial(save_figure, figure)
    return files


def _latex(results: Results, view: View) -> str:
    table = tables.by_level(results, view)
    table.caption = f"{results.caption}: {table.caption[:1].lower()}{table.caption[1:]}"
    return as_latex(table, "-".join(filter(None, [results.name, view.task, view.variant])))


def ranking_text(results: Results) -> str:
    """Each method's test score in each task, the best first."""
    summary, columns = results.summary, {}
    for task in results.tasks:
        views = results.views(task)
        for view in [view for view in views if view.variant] or views:
            ranked = results.ranked(view)
            level = results.level_name(view, next(iter(ranked.values())).level)
            heading = (view.variant or task).replace("_", " "), level or results.quantity(view)
            columns[heading] = pd.Series({name: mean_and_sd(one) for name, one in ranked.items()})
    lines = [f"{summary.name}: test {results.quantity(results.main)}, mean ± sd over the repeats"]
    if summary.substitute:
        lines.append(f"Substitute data: {summary.substitute}")
    if columns:
        lines.append(pd.concat(columns, axis=1).to_string(na_rep="-"))
    lines += [f"Best for {task} on validation data: {name}" for task, name in summary.best.items()]
    lines += [answer.warning for answer in answers(results) if answer.warning]
    lines += [f"Left out: {name} ({reason})" for name, reason in summary.left_out.items()]
    lines += [f"Grid end: {line}" for line in summary.grid_ends]
    if outside := [name for name in results.main_runs if not summary.methods[name]["is_published"]]:
        lines.append(f"No model file for {', '.join(outside)}: load builds only graphdl's classes")
    return "\n".join(lines)
