"""The parts of the page that follow the two papers, and the part that goes beyond them."""

from collections.abc import Sequence

from graphdl.report import tables
from graphdl.report.contents import FIGURES, TABLES
from graphdl.report.document import Gallery, Part, Section
from graphdl.report.experiment_sections import picture
from graphdl.report.paper import PLOTS
from graphdl.report.paper_tables import paper_table
from graphdl.report.results import Results


def _gallery(every: dict[str, Results], prefix: str, note: str) -> Gallery:
    pictures = [
        picture(
            f"Fig. {stem.partition('_fig')[2]}. {every[name].caption}", PLOTS[stem], every[name]
        )
        for stem, names in FIGURES.items()
        for name in names
        if stem.startswith(prefix) and name in every
    ]
    return Gallery(pictures, note)


def _introduced(title: str, introduction: str, parts: Sequence[Part]) -> Section:
    """A section that stays empty, introduction and all, if nothing in it was run."""
    section = Section(title, parts)
    return Section(title, [introduction, *section.parts]) if section.parts else section


def gdlr_section(every: dict[str, Results]) -> Section:
    shown = [
        paper_table(every[name]) for names in TABLES.values() for name in names if name in every
    ]
    introduction = (
        "GDLR learns a dictionary, codes that are smooth on a graph of the samples, and a linear "
        "read-out together. The paper compares it with kernel regression (KR), linear regression "
        "(LR), and itself without the graph (DLR)."
    )
    figures = _gallery(every, "gdlr_", "The test rows of the first repeat.")
    return _introduced("The GDLR paper", introduction, [*shown, figures])


def sdl_section(every: dict[str, Results]) -> Section:
    note = (
        "A band spans one sd over the repeats that all methods share. SDL starts from the Haar "
        "basis and training signals, and K-SVD from signals alone; open markers show each from "
        "the other's start. The thin lines are baselines that are not in the paper."
    )
    traffic = [
        _gallery(every, "sdl_fig2a", "Approximation of the test signals."),
        _gallery(every, "sdl_fig2b", "Denoising with a fixed number of atoms."),
    ]
    introduction = (
        "SDL builds each atom from a few wavelets of a Haar basis on the graph. The paper compares "
        "it with K-SVD, the polynomial dictionary, DGRDL and the Haar basis alone."
    )
    substitutes = "The paper's own traffic data is not public. Two other sets stand in for it."
    parts = (
        Section("Synthetic signals", [_gallery(every, "sdl_fig1", note)]),
        _introduced("Traffic", substitutes, traffic),
    )
    return _introduced("The SDL paper", introduction, parts)


def extensions_section(every: dict[str, Results]) -> Section:
    introduction = (
        "Nothing here enters the verdicts. Kernel GDLR makes GDLR's codes a function of the input. "
        "Adaptive SDL replaces the Haar basis by one that is learned from the graph and the "
        "signals. Space and time fills gaps from a node's neighbours and from its own past and "
        "future. The next section has the figures of each experiment."
    )
    return _introduced("Beyond the papers", introduction, [tables.extension_gains(every.values())])
