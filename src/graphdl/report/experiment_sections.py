"""The parts of the page that describe one experiment."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from graphdl.report import plots, tables
from graphdl.report.document import Gallery, Part, Picture, Row, Section, Table, change
from graphdl.report.on_graph import GraphDrawing
from graphdl.report.results import GAP_SHAPES, Results
from graphdl.report.search_maps import search_maps
from graphdl.report.style import data_address, legend_below, panels
from graphdl.study.methods import NOISY_INPUT, label

BANDS = "Bands and bars span one sd over the repeats."
DAGGER = "† marks this project's extensions, which are in neither paper."
REPEAT_TICKS = "A marker is the mean, and each tick is one repeat."
_DENOISING_VIEWS = (
    ("Noise level given", "known_noise", NOISY_INPUT),
    ("The same, against Wiener", "known_noise", "wiener"),
    ("Noise level estimated", "estimated_noise", NOISY_INPUT),
)


def picture(caption: str, plot: Callable[..., None], *arguments: Any) -> Picture:
    figure, (axes,) = panels(width=4.1, height=2.9)
    plot(axes, *arguments)
    legend_below(figure)
    return Picture(caption, data_address(figure))


def denoising_gallery(results: Results) -> Gallery:
    pictures = [
        picture(caption, plots.relative_denoising, results, names, setting, reference)
        for caption, setting, reference in _DENOISING_VIEWS
        if (names := tables.restorers(results, "denoising", setting))
        and results.curve(reference, "denoising", "known_noise")
    ]
    return Gallery(pictures, "Mean test error. Below 1, a method beats the reference.")


def filling_gallery(results: Results) -> Gallery:
    results = results.in_own_unit()
    pictures = [
        picture(words.capitalize(), plots.filling_errors, results, names, shape)
        for shape, words in GAP_SHAPES.items()
        if (names := tables.restorers(results, "filling", shape))
    ]
    return Gallery(pictures, "Error on the hidden readings. A line spans one sd over the repeats.")


def lead_sentence(results: Results) -> str:
    """Which method has the lowest error in the experiment's main task, and by how much."""
    ranked = list(results.scores().items())
    if len(ranked) < 2:
        return ""
    (first, lowest), (second, next_lowest) = ranked[:2]
    task = "prediction" if results.is_regression else "approximation"
    gap = change(next_lowest.mean, lowest.mean)
    return f"{label(first)} has the lowest {task} error, followed by {label(second)} ({gap})."


def data_sentence(results: Results) -> str:
    summary = results.summary
    rows, columns = summary["shape"]
    words = ("rows", "features") if results.is_regression else ("signals", "nodes")
    sentence = (
        f"{rows:,} {words[0]} of {columns:,} {words[1]}. The first repeat trains on "
        f"{summary['n_train']:,} and tests on {summary['n_test']:,}."
    )
    substitute = summary["substitute"]
    return f"{sentence} Substitute data: {substitute.rstrip('.')}." if substitute else sentence


def rankings(results: Results) -> list[Table]:
    own = results.in_own_unit()
    return [
        tables.ranking(results),
        tables.by_level(own, "denoising", "known_noise", "Denoising, noise level given"),
        tables.filling_ranking(own),
    ]


def left_out(results: Results) -> Table:
    rows = [Row([label(name), why], name) for name, why in results.summary["left_out"].items()]
    return Table("Methods left out", ["Method", "Reason"], rows, numeric_columns=0)


def score_pictures(results: Results) -> list[Section]:
    """The figures of an experiment that no paper lays out."""
    names = results.methods()
    if results.is_regression:
        leaders = list(results.scores())[:3]
        pictures = [
            picture("Test error", plots.regression_errors, results, {}),
            picture("The leading methods' estimates", plots.estimates, results, leaders),
        ]
        parts = Gallery(pictures, f"{REPEAT_TICKS} {DAGGER}"), tables.graph_ablation([results])
        return [Section("Prediction", parts)]
    pictures = [
        picture("Error against sparsity", plots.error_curves, results, names, "approximation"),
        picture("Error against stored size", plots.size_against_error, results),
    ]
    return [
        Section("Approximation", [Gallery(pictures if names else [], f"{BANDS} {DAGGER}")]),
        Section("Denoising", [denoising_gallery(results)]),
        Section("Filling gaps", [filling_gallery(results)]),
    ]


def _every_level(results: Results) -> list[Table]:
    captions = {
        ("approximation", "main"): "Approximation",
        ("denoising", "main"): f"Denoising as in the paper, with {results.sparsity} atoms",
        ("denoising", "estimated_noise"): "Denoising, noise level estimated",
        **{("filling", shape): f"Filling {words}" for shape, words in GAP_SHAPES.items()},
    }
    return [tables.by_level(results, *key, caption) for key, caption in captions.items()]


def _on_the_graph(results: Results) -> list[Gallery]:
    layout = results.summary["layout"]
    if layout is None:
        return []
    drawing = GraphDrawing(layout, results.summary["shape"][1])
    figures = {
        f"{plots.marked_label(name)}: most used atoms": drawing.atoms(np.asarray(atoms))
        for name, atoms in results.main_runs("atoms").items()
    }
    if depth := len(layout["partitions"]):
        tree = drawing.partitions(layout["partitions"])
        figures = {f"The partition tree, down to depth {depth}": tree} | figures
    note = "In an atom, red is positive, blue negative and grey near zero."
    if layout["coordinates"] is None:
        note += " The nodes have no coordinates, so they are placed by their links."
    pictures = [
        Picture(text, data_address(figure, raster=True)) for text, figure in figures.items()
    ]
    return [Gallery(pictures, note)]


def details(results: Results) -> list[Section]:
    """What a reader may want to check, folded away."""
    iterates = any(len(history) > 1 for history in results.main_runs("history").values())
    training = [picture("The first repeat", plots.convergence, results)] if iterates else []
    search_note = (
        "Validation error, averaged over the repeats. The darkest cell gives the lowest error, "
        "and the others how far they are above it."
    )
    parts: dict[str, Sequence[Part]] = {
        "Scores at every level": _every_level(results.in_own_unit()),
        "Side studies": [tables.side_studies(results)],
        "Time, size and parameters": [tables.costs(results)],
        "Grid searches": [Gallery(search_maps(results), search_note)],
        "Convergence": [Gallery(training)],
        "Partition tree and atoms": _on_the_graph(results),
        "How the data was read": list(results.summary["notes"]),
    }
    return [Section(title, content, folded=True) for title, content in parts.items()]
