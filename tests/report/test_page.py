import re
from base64 import b64decode
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pytest

from graphdl.claims.table import claim_files
from graphdl.report import tables
from graphdl.report.experiment_files import ranking_text
from graphdl.report.page import page
from graphdl.report.results import Results, View
from graphdl.report.search_maps import search_map
from graphdl.stages.choosing import GridScores
from tests import made_up
from tests.experiments.planning import changed

RUN = {"study": "papers", "not_run": {}, "seed": 7, "versions": {"numpy": "9.8.7"}}
AWKWARD = "<script>a_b & 5% $x^$ {{a}} 温度"
ERRORS = {"kernel_gdlr": 0.1, "kr": 0.5, "adaptive_sdl": 0.8, "sdl": 0.9}


def error(method, **_):
    return ERRORS.get(method, 1.0)


def page_of(*summaries, has_claims=False, **run):
    files = claim_files({summary.name: summary for summary in summaries}, {})
    claims = [files["claims.csv"], files["claim-variants.csv"]] if has_claims else []
    return page({summary.name: Results(summary) for summary in summaries}, claims, RUN | run)


def text_of(html):
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<.*?>", " ", html, flags=re.S)).split())


def sections_of(html):
    parts = re.findall(r"<h2>(.*?)</h2>(.*?)</section>", html, re.S)
    return {title: text_of(content) for title, content in parts}


@pytest.fixture(scope="module")
def papers_page():
    energy = made_up.summary("energy_published", error, checksums={"energy.xlsx": "ab" * 32})
    traffic = made_up.summary("pems_alameda", error, repeats=3)
    return page_of(energy, traffic, has_claims=True, not_run={"pems_la": "put 0.csv in data/"})


def test_the_papers_page_opens_with_a_row_for_each_claim_and_its_variants(papers_page):
    title, verdicts = next(iter(sections_of(papers_page).items()))
    assert title == "Verdicts"
    assert papers_page.count('<details class="claim">') == 16
    assert (
        "As published: on the paper's split, tuned on its test rows. GDLR's error is 2.0"
        in verdicts
    )


def test_extensions_are_kept_apart_from_the_reproduction(papers_page):
    sections = sections_of(papers_page)
    assert "Adaptive SDL" not in sections["The SDL paper"]
    assert "Prediction −80.0% Kernel GDLR KR" in sections["Beyond the papers"]
    assert "Adaptive SDL extension" in sections["Each experiment"]


@pytest.mark.parametrize(
    "words",
    [
        "put 0.csv in data/",
        "Fig. 2a. Alameda County bottleneck minutes (substitute data)",
        "tuned on the test rows: not a fair estimate",
        "Training mean",
        "numpy 9.8.7",
        "ab" * 32,
    ],
)
def test_the_page_says_what_is_behind_its_figures(papers_page, words):
    assert words in text_of(papers_page)


def test_the_page_needs_no_other_file(papers_page):
    addresses = re.findall(r'(?:src|href)="(.{1,11})', papers_page)
    assert len(addresses) > 10
    assert all(address.startswith(("#", "data:image/")) for address in addresses)


def test_a_run_with_no_results_has_no_empty_sections():
    assert list(sections_of(page_of(has_claims=True))) == ["Verdicts", "The run"]


def test_a_users_study_opens_with_the_method_to_use_and_keeps_their_text_as_text():
    config = changed("experiments.diabetes.title", AWKWARD)
    changes = {"unit_name": AWKWARD, "notes": [AWKWARD], "left_out": {"gems": AWKWARD}}
    summary = made_up.summary("diabetes", error, wobble=0, config=config, **changes)
    html = page_of(summary, study=AWKWARD)
    title, advice = next(iter(sections_of(html).items()))
    assert title == "Which method to use"
    assert advice.startswith("For regression, use Kernel GDLR")
    for words in ("RMSE", "R² is 0.100", "against the truth", "The features that matter"):
        assert words in advice
    assert "Published" not in text_of(html)
    assert "<script" not in html
    assert text_of(html).count(AWKWARD) > 6
    figure = ElementTree.fromstring(b64decode(re.search(r'svg\+xml;base64,(.*?)"', html)[1]))
    assert f"Target ({AWKWARD})" in figure.itertext()


def test_no_skill_is_said_where_the_mean_wins():
    assert "No skill" in ranking_text(Results(made_up.summary("diabetes", lambda **_: 20.0)))
    assert "No skill" not in ranking_text(Results(made_up.summary("diabetes")))


def test_methods_are_ranked_on_the_repeats_that_they_share():
    def hard_late_repeats(method, repeat, **_):
        return {"dgrdl": 0.95}.get(method, 1.0) * (1 if repeat < 3 else 0.1)

    summary = made_up.summary("sdl_synthetic_256", hard_late_repeats)
    scores = summary.scores
    kept = scores[(scores.method != "dgrdl") | (scores.repeat < 3)].to_csv(index=False)
    ranked = Results(made_up.replace(summary, scores_csv=kept)).ranked(View("approximation"))
    assert next(iter(ranked)) == "dgrdl"
    assert {score.n for score in ranked.values()} == {3}


def test_a_renamed_setting_is_still_shown():
    config = changed("experiments.diabetes.settings.any_name", {"methods": {"kr": {}, "lr": {}}})
    (table,) = tables.side_studies(
        Results(made_up.summary("diabetes", error, wobble=0, config=config))
    )
    assert table.caption == "any name"
    assert [row.cells[::2][:2] for row in table.rows[:2]] == [["KR", "best"], ["LR", "+100.0%"]]


def test_a_search_that_ends_at_the_edge_of_its_grid_is_listed_unless_that_is_a_limit():
    def larger_is_better(point, **_):
        return 1 / (1 + sum(value for value in (point or {}).values() if type(value) is not str))

    ends = made_up.summary("sdl_synthetic_256", larger_is_better).grid_ends
    assert "polynomial in the setting main chose degree = 10" in " ".join(ends)
    assert "atom_sparsity" not in " ".join(made_up.summary("weather", larger_is_better).grid_ends)


def test_a_heat_map_takes_the_best_of_the_other_parameters():
    points = [
        {"alpha": a, "beta": b, "sigma": s} for a in (1, 2, 3) for b in (4, 5) for s in (6, 7)
    ]
    losses = np.array([[sum(point.values()) for point in points]], float)
    losses[0, -2:] = np.nan, np.inf
    table = search_map("GDLR", GridScores(points, losses))
    assert table.header == ["alpha ↓ beta →", "4", "5"]
    assert [row.cells for row in table.rows] == [
        ["1", "11.0", "+9.1%"],
        ["2", "+9.1%", "+18.2%"],
        ["3", "+18.2%", "–"],
    ]
