"""The papers' tables and figures, as files."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graphdl.atomic import atomic_path
from graphdl.report import plots
from graphdl.report.markup import as_latex, as_markdown
from graphdl.report.results import Results, read_results, role
from graphdl.report.style import MUTED, house_style, legend_below, panels, save_figure
from graphdl.report.tables import PAPER_TABLES, published_table, restorers
from graphdl.study.published import PUBLISHED

Plot = Callable[[Axes, Results], None]


def _paper_estimates(axes: Axes, results: Results) -> None:
    plots.estimates(axes, results, PUBLISHED[results.name])


_approximation = partial(plots.paper_curves, task="approximation")
_BEYOND_THE_PAPER = ("adaptive_sdl", "ksvd_centred", "pca")
_TRAFFIC = ("pems_la", "pems_alameda")

# File name -> the figure's name in its paper, its experiments and how to draw each.
PAPER_FIGURES: dict[str, tuple[str, tuple[str, ...], Plot]] = {
    "gdlr_fig1": ("Fig. 1", ("gdlr_synthetic",), _paper_estimates),
    "gdlr_fig2": ("Fig. 2", ("energy",), _paper_estimates),
    "sdl_fig1a": ("Fig. 1a", ("sdl_synthetic_256",), _approximation),
    "sdl_fig1b": ("Fig. 1b", ("sdl_synthetic_4096",), _approximation),
    "sdl_fig2a": ("Fig. 2a", _TRAFFIC, _approximation),
    "sdl_fig2b": ("Fig. 2b", _TRAFFIC, partial(plots.paper_curves, task="denoising")),
}


def real_signals(every: dict[str, Results]) -> list[Results]:
    """The signal experiments on measured data, the traffic sets first."""
    chosen = [
        results
        for name, results in every.items()
        if not results.is_regression and not name.startswith("sdl_")
    ]
    return sorted(chosen, key=lambda results: results.name != _TRAFFIC[0])


def _title(results: Results) -> str:
    return "\n".join(fill(line, 46) for line in results.caption.replace(" (", "\n(").splitlines())


def _side_by_side(shown: list[Results], plot: Plot) -> Figure:
    figure, row = panels(len(shown), width=4.6 if len(shown) > 1 else 6.0, height=3.7)
    for axes, results in zip(row, shown, strict=True):
        plot(axes, results)
        axes.set_title(_title(results))
    legend_below(figure)
    return figure


def _overview(every: dict[str, Results]) -> Figure | None:
    """Regression, approximation and filling on real data, with every family of methods."""
    tables = [every[name] for name in ("energy", "diabetes") if name in every][:1]
    signals = real_signals(every)[:1]
    filled = [results.in_own_unit() for results in signals if results.methods("filling", "outages")]
    if not tables + signals:
        return None
    figure, row = panels(len(tables + signals + filled), width=4.5, height=4.2)

    def titled(heading: str, results: Results) -> Axes:
        axes = row.pop(0)
        axes.set_title(f"{heading}\n{_title(results)}", size=9.5)
        return axes

    for results in tables:
        axes = titled("Regression", results)
        plots.regression_errors(axes, results, PUBLISHED.get(results.name, {}))
    for results in signals:
        names = [n for n in results.methods() if role(n) == "paper" or n in _BEYOND_THE_PAPER]
        plots.error_curves(titled("Sparse approximation", results), results, names, "approximation")
    for results in filled:
        names = restorers(results, "filling", "outages")
        plots.filling_errors(titled("Filling outages", results), results, names, "outages")
    figure.suptitle(
        "Lower is better. † marks this project's extensions.",
        x=0.995,
        ha="right",
        color=MUTED,
        size=9,
    )
    legend_below(figure)
    return figure


def _figures(every: dict[str, Results]) -> Iterator[tuple[str, Figure]]:
    for stem, (_, names, plot) in PAPER_FIGURES.items():
        if shown := [every[name] for name in names if name in every and every[name].methods()]:
            yield stem, _side_by_side(shown, plot)
    if shown := real_signals(every):
        yield "size_against_error", _side_by_side(shown, plots.size_against_error)


def _write_text(text: str, path: Path) -> Path:
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8")
    return path


def write_paper(summaries: list[Path], folder: Path) -> list[Path]:
    """Write the tables and figures that these experiments allow, and return their paths."""
    every = read_results(summaries)
    written = []
    for name, (stem, _) in PAPER_TABLES.items():
        if name in every:
            table = published_table(every[name])
            written.append(_write_text(as_markdown(table), folder / f"{stem}.md"))
            written.append(_write_text(as_latex(table), folder / f"{stem}.tex"))
    with house_style():
        for stem, figure in _figures(every):
            written += [save_figure(figure, folder / f"{stem}.{kind}") for kind in ("png", "pdf")]
        if overview := _overview(every):
            written.append(save_figure(overview, folder / "overview.png"))
    return written
