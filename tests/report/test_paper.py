from dataclasses import replace

import pytest
from matplotlib.figure import Figure

from graphdl.experiments.methods import METHODS
from graphdl.report import plots
from graphdl.report.contents import paper_files
from graphdl.report.experiment_files import experiment_files
from graphdl.report.paper import paper_contents, paper_curves
from graphdl.report.results import Results, View
from graphdl.report.style import marker
from tests import made_up


def error(method, level, **_):
    return 0.008 * 0.8 ** [*METHODS].index(method.partition("_no_")[0]) / (level or 1)


@pytest.fixture(scope="module")
def every():
    names = "energy_published", "energy", "pems_alameda"
    return {name: Results(made_up.summary(name, error, repeats=3, wobble=0)) for name in names}


@pytest.fixture(scope="module")
def files(every):
    return paper_contents(every, {})


def drawn(plot, *arguments):
    axes = Figure().subplots()
    plot(axes, *arguments)
    return {line.get_label(): line for line in axes.lines}


def test_the_files_that_are_made_are_those_that_are_declared(every, files):
    assert sorted(files) == sorted(paper_files(every))
    assert paper_contents({}, {}) == {}


def test_the_same_results_give_the_same_bytes(every, files, tmp_path):
    again = paper_contents({"energy_published": every["energy_published"]}, {})
    for name in ("gdlr_fig2.png", "gdlr_fig2.pdf"):
        files[f"paper/{name}"](first := tmp_path / f"first-{name}")
        again[f"paper/{name}"](second := tmp_path / name)
        assert first.read_bytes() == second.read_bytes()


def test_published_values_stand_only_beside_the_papers_split(files):
    own_split, random_splits = files["paper/table2.md"].split("**Table II, continued")
    assert "| GDLR | 0.00800 | 0.0046 | 0.00800 | 0.051 |" in own_split
    assert "| GDLR | 0.00800 ± 0.00000 |" in random_splits
    assert "0.0046" not in random_splits and "Published" not in random_splits
    assert "Training mean" in own_split and "Training mean" in random_splits


def test_text_stays_text_in_latex_and_tables_have_labels():
    summary = replace(made_up.summary("diabetes"), title="a_b & 5% {a} 温", unit_name=r"$\x$|<b>°")
    latex = experiment_files(summary, ["regression"])["latex/diabetes/regression.tex"]
    assert r"a\_b \& 5\% \{a\}" in latex
    assert r"\$\textbackslash{}x\$\textbar{}\textless{}b\textgreater{}" in latex
    assert r"\label{tab:diabetes-regression}" in latex
    assert latex.isascii()


def test_a_papers_figure_has_its_methods_the_other_starts_and_no_extension(every):
    lines = drawn(paper_curves, every["pems_alameda"])
    in_the_paper = {"SDL", "K-SVD", "Haar basis", "Polynomial", "DGRDL"}
    drawn_lightly = {"SDL, from signals", "K-SVD, from basis", "Graph Fourier basis", "PCA"}
    assert set(lines) == in_the_paper | drawn_lightly
    assert lines["SDL"].get_ydata() == pytest.approx([error("sdl", n) for n in (3, 6, 12, 25)])


def test_estimates_stay_with_their_targets_when_sorted(every):
    lines = drawn(plots.estimates, every["energy"], ["gdlr"])
    targets = lines["Target"].get_ydata()
    assert sorted(targets) == [*targets]
    assert lines["GDLR"].get_ydata() == pytest.approx(0.9 * targets)


def test_scores_can_be_drawn_as_a_share_of_a_trivial_rows(every):
    view = View("denoising", "known_noise")
    lines = drawn(plots.relative_curves, every["pems_alameda"], view, ["wiener"], "mean")
    assert lines["Wiener"].get_ydata() == pytest.approx(
        [error("wiener", n) / 9 for n in (0.1, 0.5, 1)]
    )


def test_any_number_of_methods_differ_without_colour(every):
    assert len({marker(place) for place in range(40)}) == 40
    for results in every.values():
        markers = [results.style(name)["marker"] for name in results.main_runs]
        assert len(set(markers)) == len(markers)
