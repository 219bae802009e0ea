"""Plots of scores. Each draws one experiment on the axes that it is given."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from graphdl.report.results import Results, Score, role
from graphdl.report.style import INK, colour, line_style, log_scale_if_wide, secondary
from graphdl.study.methods import NOISY_INPUT, label

LEVEL_NAMES = {
    "approximation": "Atoms used",
    "denoising": "Noise sd / data sd",
}
_REFERENCES = ("gems", "gft", "pca")
# The start that each method does not take by default.
_OTHER_STARTS = (
    ("sdl", "start_signals", "SDL, signals start"),
    ("ksvd", "start_basis", "K-SVD, basis start"),
)


def marked_label(name: str) -> str:
    return f"{label(name)} †" if role(name) == "extension" else label(name)


def _draw_curve(
    axes: Axes, scores: list[Score], style: dict[str, Any], text: str, band: bool = True
) -> None:
    if not scores:
        return
    levels, means, sds, _ = np.array(scores, float).T
    axes.plot(levels, means, label=text, **style)
    if band and np.isfinite(sds).all():
        axes.fill_between(levels, means - sds, means + sds, color=style["color"], alpha=0.12, lw=0)


def error_curves(axes: Axes, results: Results, names: Iterable[str], task: str) -> None:
    """Test error against the task's level, with a band of one sd over the repeats."""
    curves = {name: results.curve(name, task) for name in names}
    for name, scores in curves.items():
        _draw_curve(axes, scores, line_style(name), marked_label(name))
    # One poor method would otherwise press all the good ones together.
    means = [score.mean for scores in curves.values() for score in scores]
    log_scale_if_wide(axes.yaxis, means, ratio=3)
    axes.set(xlabel=LEVEL_NAMES[task], ylabel=results.quantity())
    if task == "approximation":
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))


def paper_curves(axes: Axes, results: Results, task: str) -> None:
    """The SDL paper's methods, with the other start, GEMS and two fixed bases drawn lightly."""
    names = [name for name in results.methods(task) if role(name) == "paper"]
    error_curves(axes, results, names, task)
    for name, setting, text in _OTHER_STARTS:
        scores = results.curve(name, task, setting)
        _draw_curve(axes, scores, secondary(line_style(name)), text, band=False)
    for name in _REFERENCES:
        light = line_style(name, marker="", linewidth=1.0, alpha=0.8, zorder=1.5)
        _draw_curve(axes, results.curve(name, task), light, label(name), band=False)


def relative_denoising(
    axes: Axes, results: Results, names: Iterable[str], setting: str, reference: str
) -> None:
    """The denoised error as a share of the noisy input's or of another method's."""
    given = results.curve(reference, "denoising", setting) or results.curve(
        reference, "denoising", "known_noise"
    )
    errors = {score.level: score.mean for score in given}
    axes.axhline(1, label=label(reference), **line_style(reference, marker=""))
    for name in names:
        shares = [
            Score(level, mean / errors[level], None, n)
            for level, mean, _, n in results.curve(name, "denoising", setting)
            if name != reference and errors.get(level)
        ]
        _draw_curve(axes, shares, line_style(name), marked_label(name))
    rival = "the input" if reference == NOISY_INPUT else label(reference)
    axes.set(xlabel=LEVEL_NAMES["denoising"], ylabel=f"RMSE relative to {rival}")


def filling_errors(axes: Axes, results: Results, names: Iterable[str], shape: str) -> None:
    """A bar for each method and share of nodes missing, the best method on top."""
    curves = {name: results.curve(name, "filling", shape) for name in names}
    ranked = sorted(curves, key=lambda name: sum(score.mean for score in curves[name]))
    for row, name in enumerate(ranked):
        levels, means, sds, _ = np.array(curves[name], float).T
        places = row - 0.4 + 0.8 * (np.arange(len(levels)) + 0.5) / len(levels)
        tones = [(colour(name), tone) for tone in np.linspace(1, 0.45, len(levels))[::-1]]
        axes.barh(places, means, 0.75 / len(levels), color=tones)
        axes.hlines(places, means - sds, means + sds, color=INK, linewidth=0.7)
    _name_rows(axes, ranked)
    shares = f"{levels[0]:.0%} (pale) to " * (len(levels) > 1) + f"{levels[-1]:.0%}"
    axes.set_xlabel(f"{results.quantity()}\n{shares} missing")


def _name_rows(axes: Axes, names: Collection[str]) -> None:
    axes.set_yticks(range(len(names)), [marked_label(name) for name in names])
    axes.tick_params(axis="y", length=0)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.xaxis.set_major_locator(MaxNLocator(4))


def size_against_error(axes: Axes, results: Results) -> None:
    """Each dictionary's error at the training sparsity, and the numbers that it stores."""
    drawn: set[tuple[float, float]] = set()
    for setting, suffix in (("main", ""), ("p12", ", P = 12")):
        scores = results.scores(setting)
        for name in results.methods(setting=setting):
            size = results.stored_numbers(name, setting)
            # A variant that only denoises differently would hide its method's marker.
            if name not in scores or not size or (size, scores[name].mean) in drawn:
                continue
            drawn.add((size, scores[name].mean))
            style = line_style(name, linestyle="", markersize=8)
            if suffix:
                style.update(fillstyle="left", markerfacecoloralt="white")
            _, mean, sd, _ = scores[name]
            axes.plot(size, mean, label=marked_label(name) + suffix, **style)
            if sd:
                axes.vlines(size, mean - sd, mean + sd, color=colour(name), lw=1, alpha=0.5)
    log_scale_if_wide(axes.xaxis, [size for size, _ in drawn])
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set(xlabel="Numbers stored", ylabel=f"{results.quantity()}, {results.sparsity} atoms")


def regression_errors(axes: Axes, results: Results, published: dict[str, Any]) -> None:
    """A row for each method: its mean error, every repeat, and the published value."""
    scores = results.scores()
    for row, (name, score) in enumerate(scores.items()):
        repeats = results.repeats(name)
        axes.plot(repeats, [row] * len(repeats), "|", color=colour(name), alpha=0.45, ms=9)
        axes.plot(score.mean, row, **line_style(name, markersize=8))
    printed = [(published[n]["mse"], row) for row, n in enumerate(scores) if n in published]
    if printed:
        axes.plot(*np.transpose(printed), "x", color=INK, ms=6, zorder=4, label="Published")
    _name_rows(axes, scores)
    log_scale_if_wide(axes.xaxis, [value for name in scores for value in results.repeats(name)])
    axes.set_xlabel(f"Test {results.quantity()}")


def estimates(axes: Axes, results: Results, names: Iterable[str]) -> None:
    """The first repeat's test targets and their estimates, in the order of the targets."""
    target = np.asarray(results.summary["test_target"], float)
    order = np.argsort(target, kind="stable")
    order = order[np.isfinite(target[order])]
    shown = order[:: max(1, -(-len(order) // 150))]
    places = np.arange(1, len(shown) + 1)
    axes.plot(places, target[shown], color=INK, linewidth=1.6, label="Target")
    predictions = results.main_runs("predictions")
    size = 5 if len(shown) < 40 else 3.5
    for order_drawn, name in enumerate(name for name in names if name in predictions):
        # The first method is drawn on top, since several often agree.
        style = line_style(name, linestyle="", markersize=size, zorder=4 - order_drawn / 100)
        axes.plot(places, np.asarray(predictions[name])[shown], label=marked_label(name), **style)
    unit = "scaled" if results.unit == "scaled" else results.summary["unit_name"]
    part = "" if len(shown) == len(order) else f" ({len(shown)} of {len(order):,})"
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.set(
        xlabel=f"Test samples{part}, sorted by target",
        ylabel=f"Target ({unit})" if unit else "Target",
    )


def convergence(axes: Axes, results: Results) -> None:
    """Each method's own training error, relative to its first, so that they share an axis."""
    drawn: list[float] = []
    for name, history in results.main_runs("history").items():
        if len(history) > 1 and history[0] > 0:
            shares = np.asarray(history) / history[0]
            style = line_style(name, markevery=max(1, len(shares) // 8))
            axes.plot(np.arange(1, len(shares) + 1), shares, label=marked_label(name), **style)
            drawn.extend(shares)
    log_scale_if_wide(axes.yaxis, drawn)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set(xlabel="Iteration", ylabel="Training error / its first value")
