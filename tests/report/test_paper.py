import pytest
from matplotlib.figure import Figure

from graphdl.report import plots
from graphdl.report.paper import write_paper
from graphdl.report.results import Results
from graphdl.report.style import line_style
from graphdl.study.methods import METHODS
from tests.report import made_up


def drawn(plot, summary, *arguments):
    axes = Figure().subplots()
    plot(axes, Results(summary), *arguments)
    return {line.get_label(): line for line in axes.lines}


def test_each_experiment_gives_its_files_and_no_others(tmp_path):
    summaries = made_up.saved(tmp_path, made_up.regression("energy"), made_up.signals("pems_la"))
    written = write_paper(summaries, tmp_path / "paper")
    figures = ["gdlr_fig2", "sdl_fig2a", "sdl_fig2b", "size_against_error"]
    expected = {f"{stem}.{kind}" for stem in figures for kind in ("png", "pdf")}
    assert {path.name for path in written} == expected | {"table2.md", "table2.tex", "overview.png"}
    assert set(written) == set((tmp_path / "paper").iterdir())


def test_no_experiments_give_no_files(tmp_path):
    assert write_paper([], tmp_path) == []


def test_the_same_results_give_the_same_bytes(tmp_path):
    summaries = made_up.saved(tmp_path, made_up.regression("gdlr_synthetic"))
    first, second = (write_paper(summaries, tmp_path / folder) for folder in "ab")
    assert [path.read_bytes() for path in first] == [path.read_bytes() for path in second]


@pytest.fixture(scope="module")
def table2(tmp_path_factory):
    folder = tmp_path_factory.mktemp("table2")
    summary = made_up.regression("energy") | {"title": "a_b & 5% {a}", "unit_name": r"$\x$|<b>"}
    write_paper(made_up.saved(folder, summary), folder)
    return {kind: (folder / f"table2.{kind}").read_text("utf-8") for kind in ("md", "tex")}


def test_table_2_sets_both_units_beside_the_published_values(table2):
    rows = [line for line in table2["md"].splitlines() if line.startswith("| ")][1:]
    assert rows[0] == (
        "| GDLR | 0.00800 ± 0.00040 | 0.0046 | 0.00800 ± 0.00040 | 0.051 "
        "| 8.00 ± 0.40 | 8.00 ± 0.40 |"
    )
    names = [row.split(" | ")[0].removeprefix("| ") for row in rows]
    assert names == ["GDLR", "KR", "LR", "DLR", "GDLR, the paper's K and σ", "DLR, the paper's K"]


def test_text_stays_text_in_markdown_and_latex(table2):
    assert r"a\_b \& 5\% \{a\}" in table2["tex"]
    assert r"\$\textbackslash{}x\$\textbar{}\textless{}b\textgreater{}" in table2["tex"]
    assert table2["tex"].isascii()
    assert r"\$\\x\$\|\<b\>" in table2["md"]


def test_a_papers_figure_has_its_methods_the_other_start_and_no_extension():
    lines = drawn(plots.paper_curves, made_up.signals("pems_la"), "approximation")
    in_the_paper = {"SDL", "K-SVD", "Haar basis", "Polynomial", "DGRDL"}
    drawn_lightly = {"SDL, signals start", "GEMS (re-derived)", "Graph Fourier basis", "PCA"}
    assert set(lines) == in_the_paper | drawn_lightly
    place = made_up.DICTIONARIES.index("sdl")
    assert list(lines["SDL"].get_ydata()) == [made_up.error_of(place, n) for n in (2, 6, 12)]


def test_estimates_stay_with_their_targets_when_sorted():
    summary = made_up.regression("energy")
    lines = drawn(plots.estimates, summary, ["gdlr"])
    pairs = zip(summary["test_target"], summary["runs"][0]["predictions"], strict=True)
    shown = zip(lines["Target"].get_ydata(), lines["GDLR"].get_ydata(), strict=True)
    assert list(shown) == sorted(pairs)


def test_denoising_is_drawn_as_a_share_of_the_noise():
    lines = drawn(
        plots.relative_denoising,
        made_up.signals("weather"),
        ["wiener"],
        "known_noise",
        "noisy_input",
    )
    assert lines["Wiener"].get_ydata() == pytest.approx([0.8, 0.8])


def test_methods_that_share_a_figure_differ_without_colour():
    for task in ("regression", "filling"):
        markers = [line_style(name)["marker"] for name in METHODS if task in METHODS[name].tasks]
        assert len(set(markers)) == len(markers)
