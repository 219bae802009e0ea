"""The papers' figures, and the files of both papers."""

from collections.abc import Callable
from functools import partial
from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graphdl.cache.publishing import Content
from graphdl.claims.published import TABLE_II
from graphdl.report import plots
from graphdl.report.contents import FIGURES, TABLES
from graphdl.report.markup import as_latex, as_markdown
from graphdl.report.paper_tables import paper_table
from graphdl.report.results import Results, View
from graphdl.report.style import house_style, legend_below, panels, save_figure, secondary

Plot = Callable[[Axes, Results], None]


def _estimates(axes: Axes, results: Results) -> None:
    plots.estimates(
        axes, results, [n for n in TABLE_II if n in results.main_runs] or results.main_runs
    )


def paper_curves(axes: Axes, results: Results, task: str = "approximation") -> None:
    """The SDL paper's methods. A method's other starts, and the baselines, are drawn lightly."""
    view = View(task)
    if view not in results.views():
        return
    names = results.methods(view)
    plots.error_curves(axes, results, view, [n for n in names if results.role(n) == "paper"])
    for name in filter(lambda name: results.role(name) == "baseline", names):
        light = results.style(name, marker="", linewidth=1.0, alpha=0.8, zorder=1.5)
        plots.draw_curve(axes, results.curve(name, view), False, label=results.label(name), **light)
    starts = {
        name: run.parameters[0].get("init")
        for name, run in results.main_runs.items()
        if run.parameters
    }
    for (setting, name), run in results.summary.runs.items():
        start = run.parameters[0].get("init") if run.parameters else None
        if setting.startswith("start_") and start != starts.get(name):
            curve, text = (
                results.curve(name, View(task, "", setting)),
                f"{results.label(name)}, from {start}",
            )
            plots.draw_curve(axes, curve, False, label=text, **secondary(results.style(name)))


def _overview(axes: Axes, results: Results) -> None:
    if results.main.task == "regression":
        printed = {name: float(values["mse"]) for name, values in TABLE_II.items()}
        plots.score_rows(axes, results, results.main, printed)
    else:
        names = [n for n in results.methods(results.main) if results.role(n) != "baseline"]
        plots.error_curves(axes, results, results.main, names)


PLOTS: dict[str, Plot] = {
    "gdlr_fig1": _estimates,
    "gdlr_fig2": _estimates,
    "sdl_fig1a": paper_curves,
    "sdl_fig1b": paper_curves,
    "sdl_fig2a": paper_curves,
    "sdl_fig2b": partial(paper_curves, task="denoising"),
    "size_against_error": plots.size_against_error,
    "overview": _overview,
}


def _side_by_side(shown: list[Results], plot: Plot) -> Figure:
    figure, row = panels(len(shown), width=4.6 if len(shown) > 1 else 6.0, height=3.7)
    for axes, results in zip(row, shown, strict=True):
        plot(axes, results)
        lines = results.caption.replace(" (", "\n(").splitlines()
        axes.set_title("\n".join(fill(line, 36 if len(shown) > 2 else 46) for line in lines))
    legend_below(figure)
    return figure


def paper_contents(every: dict[str, Results], not_run: dict[str, str]) -> dict[str, Content]:
    """The tables and figures that these experiments allow, by their public names."""
    files: dict[str, Content] = {}
    for stem, names in TABLES.items():
        if tables := {name: paper_table(every[name]) for name in names if name in every}:
            files[f"paper/{stem}.md"] = "\n".join(map(as_markdown, tables.values()))
            files[f"paper/{stem}.tex"] = "\n".join(as_latex(t, name) for name, t in tables.items())
    with house_style():
        for stem, names in FIGURES.items():
            if shown := [every[name] for name in names if name in every]:
                save = partial(save_figure, _side_by_side(shown, PLOTS[stem]))
                files |= {f"paper/{stem}.png": save, f"paper/{stem}.pdf": save}
    if not_run:
        lines = (f"{name} was not run: {reason}\n" for name, reason in not_run.items())
        files["paper/NOT_RUN.txt"] = "".join(lines)
    return files
