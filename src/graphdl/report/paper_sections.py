"""The parts of the page that follow the two papers, and the part that goes beyond them."""

from collections.abc import Callable, Sequence

from graphdl.report import plots, tables
from graphdl.report.document import Gallery, Part, Picture, Section, change
from graphdl.report.experiment_sections import (
    BANDS,
    DAGGER,
    REPEAT_TICKS,
    denoising_gallery,
    filling_gallery,
    picture,
)
from graphdl.report.paper import PAPER_FIGURES, real_signals
from graphdl.report.results import Results, role
from graphdl.study.methods import label
from graphdl.study.published import PUBLISHED


def _paper_pictures(every: dict[str, Results], prefix: str) -> list[Picture]:
    return [
        picture(f"{figure_name}. {every[name].caption}", plot, every[name])
        for stem, (figure_name, names, plot) in PAPER_FIGURES.items()
        for name in names
        if stem.startswith(prefix) and name in every and every[name].methods()
    ]


def _measured_order(every: dict[str, Results], *names: str) -> list[str]:
    """For each experiment, the paper's methods from the lowest mean error."""
    sentences = []
    for results in (every[name] for name in names if name in every):
        scores = [item for item in results.scores().items() if role(item[0]) == "paper"]
        if len(scores) > 1:
            (first, lowest), *others = scores
            rest = ", ".join(f"{label(n)} ({change(s.mean, lowest.mean)})" for n, s in others)
            at = f", with {results.sparsity} atoms" if results.sparsity else ""
            sentences.append(
                f"{results.caption}{at}: {label(first)} has the lowest mean error, then {rest}."
            )
    return sentences


def _introduced(title: str, introduction: str, parts: Sequence[Part]) -> Section:
    """A section that stays empty, introduction and all, if nothing in it was run."""
    section = Section(title, parts)
    return Section(title, [introduction, *section.parts]) if section.parts else section


def gdlr_section(every: dict[str, Results]) -> Section:
    parts: list[Part] = []
    for name in (name for name in tables.PAPER_TABLES if name in every):
        parts += [tables.published_table(every[name]), *_measured_order(every, name)]
    parts.append(Gallery(_paper_pictures(every, "gdlr_"), "The test set of the first repeat."))
    introduction = (
        "GDLR learns a dictionary, codes that are smooth on a graph of the samples, and a linear "
        "read-out together. The paper compares it with kernel regression (KR), linear regression "
        "(LR), and itself without the graph (DLR)."
    )
    return _introduced("The GDLR paper", introduction, parts)


def sdl_section(every: dict[str, Results]) -> Section:
    note = (
        f"{BANDS} SDL starts from the Haar basis and training signals, and K-SVD from signals "
        "alone; open markers show each from the other's start. GEMS, Fourier and PCA are not "
        "in the paper. Some methods run fewer repeats; the verdicts compare only those in common."
    )
    synthetic: list[Part] = [
        Gallery(_paper_pictures(every, "sdl_fig1"), note),
        *_measured_order(every, *PAPER_FIGURES["sdl_fig1a"][1], *PAPER_FIGURES["sdl_fig1b"][1]),
    ]
    traffic: list[Part] = [
        Gallery(_paper_pictures(every, "sdl_fig2a"), "Approximation of the test signals."),
        *_measured_order(every, *PAPER_FIGURES["sdl_fig2a"][1]),
        Gallery(_paper_pictures(every, "sdl_fig2b"), "Denoising with a fixed number of atoms."),
    ]
    introduction = (
        "SDL builds each atom from a few wavelets of a Haar basis on the graph. The paper compares "
        "it with K-SVD, the polynomial dictionary, DGRDL and the Haar basis alone."
    )
    substitutes = (
        "The paper's own traffic data was not found in public. Other sets stand in for it."
    )
    parts = (
        Section("Synthetic signals", synthetic),
        _introduced("Traffic", substitutes, traffic),
    )
    return _introduced("The SDL paper", introduction, parts)


def extensions_section(every: dict[str, Results]) -> Section:
    regressions = [results for results in every.values() if "kernel_gdlr" in results.methods()]
    signals = real_signals(every)
    errors = [
        # Table I's values belong to another draw of the problem, so they are not comparable.
        picture(
            r.caption, plots.regression_errors, r, PUBLISHED[r.name] if r.name == "energy" else {}
        )
        for r in regressions
    ]
    sizes = [picture(r.caption, plots.size_against_error, r) for r in signals if r.methods()]

    size_note = "Error against stored size: lower left is better. P limits an atom's non-zeros."

    def by_data_set(draw: Callable[[Results], Gallery]) -> list[Section]:
        return [
            Section(results.caption, [draw(results)], folded=place > 0)
            for place, results in enumerate(signals)
        ]

    parts = [
        _introduced(
            "Kernel GDLR",
            "It keeps GDLR's three terms, but makes the codes a function of the input, so that "
            "training and test samples are coded alike.",
            [Gallery(errors, REPEAT_TICKS), tables.graph_ablation(regressions)],
        ),
        _introduced(
            "Adaptive SDL",
            "It replaces the Haar basis by one learned from the graph and the signals.",
            [tables.adaptive_gains(signals), Gallery(sizes, f"{size_note} {BANDS}")],
        ),
        _introduced(
            "Denoising",
            "Here each method is told the noise level or estimates it, where the paper fixes the "
            "number of atoms. The Wiener filter is the baseline to beat. Adaptive SDL blends its "
            "estimate with a Gaussian model's, and (alone) is the dictionary without that.",
            by_data_set(denoising_gallery),
        ),
        _introduced(
            "Filling gaps",
            "Test readings are hidden in three patterns, and estimated from the rest.",
            by_data_set(filling_gallery),
        ),
    ]
    introduction = f"Nothing here enters the verdicts. {DAGGER}"
    return _introduced("Beyond the papers", introduction, parts)
