"""Plots of scores. Each draws one experiment on the axes that it is given."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from graphdl.plots import plot_errors
from graphdl.report.document import parameter
from graphdl.report.results import Mean, Results, View
from graphdl.report.style import INK, MUTED, log_scale_if_wide

_MOST_CURVES = 8
_MOST_FEATURES = 12


def draw_curve(axes: Axes, scores: list[Mean], band: bool = True, **style: Any) -> None:
    if scores:
        levels, means, sds, _ = np.array(scores, float).T
        plot_errors(axes, levels, means, sds if band else None, **style)


def scores(axes: Axes, results: Results, view: View) -> None:
    """The plot that suits a view: curves over its levels, or else a row for each method."""
    ranked = results.ranked(view, trivial=False)
    if max(len(results.curve(name, view)) for name in ranked) < 3:
        score_rows(axes, results, view)
        return
    # Too many curves hide each other, so the weakest baselines go.
    kept = sorted(
        ranked, key=lambda name: results.role(name) == "baseline" and name not in [*ranked][:3]
    )
    names = [name for name in results.methods(view) if name in kept[:_MOST_CURVES]]
    reference = results.tasks[view.task]["relative_to"]
    if reference and results.curve(reference, view):
        relative_curves(axes, results, view, names, reference)
    else:
        error_curves(axes, results, view, names)


def error_curves(axes: Axes, results: Results, view: View, names: Iterable[str]) -> None:
    """The test score against the task's level, with a band of one sd over the repeats."""
    curves = {name: results.curve(name, view) for name in names}
    axes.set(xlabel=results.tasks[view.task]["level_axis"], ylabel=results.quantity(view))
    for name, curve in curves.items():
        draw_curve(axes, curve, label=results.marked_label(name), **results.style(name))
    # One poor method would otherwise press all the good ones together.
    log_scale_if_wide(axes.yaxis, [one.mean for curve in curves.values() for one in curve], ratio=3)


def relative_curves(
    axes: Axes, results: Results, view: View, names: Iterable[str], reference: str
) -> None:
    """Each score as a share of the reference's."""
    given = {score.level: score.mean for score in results.curve(reference, view)}
    ylabel = f"Error relative to the {results.label(reference).lower()}"
    axes.set(xlabel=results.tasks[view.task]["level_axis"], ylabel=ylabel)
    axes.axhline(1, label=results.label(reference), **results.style(reference, marker=""))
    for name in names:
        shares = [
            Mean(at, mean / given[at], None, n) for at, mean, _, n in results.curve(name, view)
        ]
        draw_curve(axes, shares, label=results.marked_label(name), **results.style(name))


def score_rows(
    axes: Axes, results: Results, view: View, printed: dict[str, float] | None = None
) -> None:
    """A row for each method, the best on top: its mean, every repeat, and any published value."""
    ranked, drawn = results.ranked(view), []
    for place, (name, score) in enumerate(ranked.items()):
        repeats, style = results.repeats(name, view)[score.level], results.style(name, markersize=8)
        axes.plot(repeats, [place] * len(repeats), "|", color=style["color"], alpha=0.45, ms=9)
        axes.plot(score.mean, place, **style)
        drawn += [*repeats]
    marks = [
        (printed[name], place) for place, name in enumerate(ranked) if printed and name in printed
    ]
    if marks:
        axes.plot(*np.transpose(marks), "x", color=INK, ms=6, zorder=4, label="Published")
    _name_rows(axes, [results.marked_label(name) for name in ranked])
    log_scale_if_wide(axes.xaxis, drawn)
    level = results.level_name(view, score.level)
    axes.set_xlabel(", ".join(filter(None, [f"Test {results.quantity(view)}", level])))


def _name_rows(axes: Axes, names: Collection[str]) -> None:
    axes.set_yticks(
        range(len(names)), [name if len(name) < 29 else f"{name[:27]}…" for name in names]
    )
    axes.tick_params(axis="y", length=0)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.xaxis.set_major_locator(MaxNLocator(4))


def sweep(axes: Axes, results: Results, key: str, view: View) -> None:
    """The headline score against the values of a swept key."""
    settings, values = zip(*results.summary.sweeps[key].items(), strict=True)
    views = [view._replace(setting=setting) for setting in settings]
    axes.set(xlabel=key, ylabel=f"Test {results.quantity(view)}")
    for name in dict.fromkeys(name for one in views for name in results.methods(one)):
        found = {place: results.headline(name, one) for place, one in enumerate(views)}
        curve = [score._replace(level=place) for place, score in found.items() if score]
        draw_curve(axes, curve, label=results.marked_label(name), **results.style(name))
    axes.set_xticks(range(len(values)), [parameter(value) for value in values])


def size_against_error(axes: Axes, results: Results) -> None:
    """Each dictionary's error at the training sparsity, and the numbers that it stores."""
    view, sizes = results.main, []
    for name in results.methods(view):
        score, size = (results.headline(name, view, metric) for metric in ("", "stored_numbers"))
        if score and size:
            style = results.style(
                name, linestyle="", markersize=8, label=results.marked_label(name)
            )
            axes.plot(size.mean, score.mean, **style)
            spread = score.mean + np.array([-1, 1]) * (score.sd or 0)
            axes.vlines(size.mean, *spread, color=style["color"], lw=1, alpha=0.5)
            sizes.append(size.mean)
    log_scale_if_wide(axes.xaxis, sizes)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    level = results.level_name(view, results.summary.sparsity)
    axes.set(xlabel="Numbers stored", ylabel=f"{results.quantity(view)}, {level}")


def estimates(axes: Axes, results: Results, names: Iterable[str]) -> None:
    """The first repeat's test targets and their estimates, in the order of the targets."""
    examples = {n: results.main_runs[n].examples for n in names if n in results.main_runs}
    target = next(iter(examples.values()))["targets"][results.unit]
    order = np.argsort(target, kind="stable")
    shown = order[:: max(1, -(-len(order) // 150))]
    places, size = np.arange(1, len(shown) + 1), 5 if len(shown) < 40 else 3.5
    axes.plot(places, target[shown], color=INK, linewidth=1.6, label="Target")
    for drawn, (name, example) in enumerate(examples.items()):
        # The first method is drawn on top, since several often agree.
        style = results.style(name, linestyle="", markersize=size, zorder=4 - drawn / 100)
        predictions = example["predictions"][results.unit]
        axes.plot(places, predictions[shown], label=results.marked_label(name), **style)
    unit = "scaled" if results.unit == "scaled" else results.summary.unit_name
    part = "" if len(shown) == len(order) else f" ({len(shown)} of {len(order):,})"
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.set(
        xlabel=f"Test rows{part}, sorted by target", ylabel=f"Target{f' ({unit})' * bool(unit)}"
    )


def importances(axes: Axes, results: Results, name: str) -> None:
    """The features whose shuffling harms a method the most."""
    found = results.main_runs[name].examples["importances"]
    leading = sorted(found, key=found.get, reverse=True)[:_MOST_FEATURES]
    axes.barh(
        range(len(leading)), [found[one] for one in leading], color=results.style(name)["color"]
    )
    _name_rows(axes, leading)
    axes.set_xlabel("Rise in test RMSE when shuffled")


def filled_example(axes: Axes, results: Results, name: str) -> None:
    """One node's test readings, and a method's estimates where they were hidden."""
    example = results.main_runs[name].examples["filled"]
    axes.plot(example["truth"], color=MUTED, linewidth=1, label="True readings")
    style = results.style(name, linestyle="-", linewidth=1.3, marker="o", markersize=2.5)
    axes.plot(example["estimates"], label="Estimates of hidden ones", **style)
    unit = results.summary.unit_name
    axes.set(xlabel="Test rows, in order", ylabel=f"{example['node']}{f' ({unit})' * bool(unit)}")


def convergence(axes: Axes, results: Results) -> None:
    """Each method's own training error, relative to its first, so that they share an axis."""
    drawn: list[float] = []
    for name, run in results.main_runs.items():
        history = run.examples.get("history", ())
        if len(history) > 1 and history[0] > 0:
            shares = history / history[0]
            style = results.style(name, markevery=max(1, len(shares) // 8))
            axes.plot(
                np.arange(1, len(shares) + 1), shares, label=results.marked_label(name), **style
            )
            drawn.extend(shares)
    log_scale_if_wide(axes.yaxis, drawn)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set(xlabel="Iteration", ylabel="Training error / its first value")
