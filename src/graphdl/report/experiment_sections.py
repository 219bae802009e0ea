"""The parts of the page that describe one experiment."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy import sparse

from graphdl.plots import graph_layout, plot_atoms, plot_tree
from graphdl.report import plots, tables
from graphdl.report.answers import answers
from graphdl.report.document import Gallery, Part, Picture, Row, Section, Table
from graphdl.report.experiment_files import swept_views
from graphdl.report.results import Results
from graphdl.report.search_maps import search_maps
from graphdl.report.style import data_address, legend_below, panels

LEGEND = (
    "A band spans one sd over the repeats. In a row, the marker is the mean and each tick is one "
    "repeat. † marks this project's extensions, which are in neither paper."
)


def picture(caption: str, plot: Callable[..., None], *arguments: Any) -> Picture:
    figure, (axes,) = panels(width=4.1, height=2.9)
    plot(axes, *arguments)
    legend_below(figure)
    return Picture(caption, data_address(figure))


def advice(results: Results) -> list[Part]:
    """Which method to use and how good it is, with an example against the truth."""
    parts: list[Part] = []
    for answered, name, text, warning in answers(results):
        examples, label = results.main_runs[name].examples, results.label(name)
        drawable = [
            ("predictions", "", f"{label} against the truth", plots.estimates, [name]),
            ("importances", "", "The features that matter", plots.importances, name),
            ("filled", "filling", f"{label} against the truth", plots.filled_example, name),
        ]
        pictures = [
            picture(caption, plot, results, argument)
            for key, task, caption, plot, argument in drawable
            if examples.get(key) and task in ("", answered)
        ]
        parts += [warning, text, Gallery(pictures)]
    return parts


def data_sentence(results: Results) -> str:
    summary = results.summary
    sentence = (
        f"The data has {summary.shape[0]:,} rows and {summary.shape[1]:,} columns. The first "
        f"repeat trains on {summary.n_train:,} rows and tests on {summary.n_test:,}."
    )
    substitute = summary.substitute
    return f"{sentence} Substitute data: {substitute.rstrip('.')}." if substitute else sentence


def left_out(results: Results) -> Table:
    rows = [Row([name, why]) for name, why in results.summary.left_out.items()]
    return Table("Methods left out", ["Method", "Reason"], rows, numeric_columns=0)


def task_sections(results: Results, folded: bool = False) -> list[Section]:
    """Figures and rankings for each task and each sweep."""
    sections = []
    for task in results.tasks:
        views = results.views(task)
        pictures = [picture(results.heading(view), plots.scores, results, view) for view in views]
        if views and "stored_numbers" in results.tasks[task]["metrics"]:
            pictures.append(picture("Error against stored size", plots.size_against_error, results))
        rankings = [tables.by_level(results, view) for view in views]
        sections.append(Section(task.capitalize(), [Gallery(pictures, LEGEND), *rankings], folded))
    for key in results.summary.sweeps:
        views = swept_views(results, key)
        pictures = [picture(results.heading(v), plots.sweep, results, key, v) for v in views]
        rows = [tables.sweep(results, key, view) for view in views]
        sections.append(Section(f"Sweep of {key}", [Gallery(pictures, LEGEND), *rows], folded))
    return sections


def _on_the_graph(results: Results) -> list[Gallery]:
    stored, count = results.summary.layout, results.summary.shape[1]
    if stored is None:
        return []
    links = sparse.csr_array(
        (np.ones(len(stored["edges"])), stored["edges"].T), shape=(count, count)
    )
    layout = graph_layout(links + links.T, stored["coordinates"], stored["geographic"])
    drawings: dict[str, tuple[Any, Any, int]] = {}
    if partitions := stored["partitions"]:
        drawings[f"The partition tree, down to depth {len(partitions)}"] = plot_tree, partitions, 2
    for name, run in results.main_runs.items():
        if "atoms" in run.examples:
            caption = f"{results.marked_label(name)}: most used atoms"
            drawings[caption] = plot_atoms, run.examples["atoms"], 3
    pictures = []
    for caption, (plot, rows, columns) in drawings.items():
        figure = Figure((4.6, 4.6 * layout.aspect(len(rows), columns)))
        plot(figure.add_axes((0, 0, 1, 1)), rows, layout, columns)
        pictures.append(Picture(caption, data_address(figure, raster=True)))
    note = "In an atom, red is positive, blue negative and grey near zero."
    if stored["coordinates"] is None:
        note += " The nodes have no coordinates, so they are placed by their links."
    return [Gallery(pictures, note)]


def details(results: Results) -> list[Section]:
    """What a reader may want to check, folded away."""
    histories = [run.examples.get("history", ()) for run in results.main_runs.values()]
    iterates = any(len(history) > 1 for history in histories)
    training = [picture("The first repeat", plots.convergence, results)] if iterates else []
    search_note = (
        "Validation scores, averaged over the repeats. The darkest cell gives the best score, "
        "and the others how far they are from it."
    )
    ends = [f"{line}." for line in results.summary.grid_ends]
    parts: dict[str, Sequence[Part]] = {
        "Side studies": tables.side_studies(results),
        "Time and parameters": [tables.costs(results)],
        "Grid searches": [*ends, Gallery(search_maps(results), search_note)],
        "Convergence": [Gallery(training)],
        "Partition tree and atoms": _on_the_graph(results),
        "How the data was read": list(results.summary.notes),
    }
    return [Section(title, content, folded=True) for title, content in parts.items()]
