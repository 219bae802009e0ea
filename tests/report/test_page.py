import csv
import re
from base64 import b64decode
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pytest

from graphdl.report import tables
from graphdl.report.page import write_page
from graphdl.report.results import Results
from graphdl.report.search_maps import search_map
from tests.report import made_up

RUN = {"study": "papers", "not_run": {}, "seed": 7, "versions": {"numpy": "9.8.7"}}
AWKWARD = "<script>a_b & 5% $x^$ {{a}} 温度"


def page_of(folder, *summaries, claims=None, **run):
    write_page(made_up.saved(folder, *summaries), claims, RUN | run, folder / "report.html")
    return (folder / "report.html").read_text("utf-8")


def text_of(html):
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<.*?>", " ", html, flags=re.S)).split())


def sections_of(page):
    parts = re.findall(r"<h2>(.*?)</h2>(.*?)</section>", page, re.S)
    return {title: text_of(content) for title, content in parts}


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    path = tmp_path_factory.mktemp("claims") / "claims.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [
                ("id", "claim", "verdict", "evidence"),
                ("gdlr_a", "GDLR < KR", "not reproduced", "+0.1 to +0.2"),
                ("gdlr_b", "Codes are smooth", "reproduced", "0.3 to 0.4"),
                ("gdlr_c", "K = 7 is best", "reproduced", "0.5 to 0.6"),
                ("sdl_a", "SDL wins (one start)", "not run", "no data"),
                ("sdl_b", "SDL wins (the other)", "inconclusive", "-1 to 1"),
            ]
        )
    return path


@pytest.fixture(scope="module")
def papers_page(tmp_path_factory, claims):
    summaries = made_up.regression("energy"), made_up.signals("pems_la")
    not_run = {"pems_alameda": "put traffic.mat in data/"}
    return page_of(tmp_path_factory.mktemp("page"), *summaries, claims=claims, not_run=not_run)


def test_the_papers_page_opens_with_the_verdicts(papers_page):
    title, verdicts = next(iter(sections_of(papers_page).items()))
    assert title == "Verdicts"
    assert "2 reproduced ✗ 1 not reproduced" in verdicts
    assert "not reproduced GDLR < KR +0.1 to +0.2" in verdicts


def test_a_claim_judged_under_two_conditions_takes_one_line(papers_page):
    line = "one start the other – not run ? inconclusive SDL wins one start. no data"
    assert line in text_of(papers_page)


def test_extensions_are_kept_apart_from_the_reproduction(papers_page):
    sections = sections_of(papers_page)
    assert "Kernel GDLR" not in sections["The GDLR paper"]
    assert "Adaptive SDL" not in sections["The SDL paper"]
    assert "What the graph term adds" in sections["Beyond the papers"]
    assert "Adaptive SDL extension" in sections["Each experiment"]


@pytest.mark.parametrize(
    "words",
    [
        "put traffic.mat in data/",
        "Fig. 2a. The pems_la data (substitute data)",
        "tuned on the test split: not a fair estimate",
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


def test_a_run_with_no_results_has_no_empty_sections(tmp_path, claims):
    assert list(sections_of(page_of(tmp_path, claims=claims))) == ["Verdicts", "The run"]


def test_a_users_study_opens_with_its_ranking(tmp_path):
    summary = made_up.regression("energy", ["lr", "kr"], repeats=1)
    page = page_of(tmp_path, summary, study="own_energy")
    title, ranking = next(iter(sections_of(page).items()))
    assert title == "Ranking"
    assert ranking.startswith("KR has the lowest prediction error, followed by LR (+25.0%).")
    assert "LR chosen on validation data" in ranking
    assert "Published" not in text_of(page)


def test_a_users_text_stays_text(tmp_path):
    summary = made_up.signals("mine", ["ksvd", "sdl"], repeats=1, coordinates=False)
    summary |= {"title": AWKWARD, "unit": "original", "unit_name": AWKWARD, "notes": [AWKWARD]}
    summary |= {"checksums": {AWKWARD: "0"}, "left_out": {"gems": AWKWARD}}
    page = page_of(tmp_path, summary, study=AWKWARD)
    assert "<script" not in page
    assert text_of(page).count(AWKWARD) > 6
    figure = ElementTree.fromstring(b64decode(re.search(r'svg\+xml;base64,(.*?)"', page)[1]))
    assert f"RMSE ({AWKWARD})" in figure.itertext()


def test_a_heat_map_takes_the_best_of_the_other_parameters():
    search = made_up.regression("energy")["runs"][0]["search"]
    search["errors"][0, -2:] = np.nan, np.inf
    table = search_map("gdlr", search)
    assert table.header == ["alpha ↓ beta →", "4", "5"]
    assert [row.cells for row in table.rows] == [
        ["1", "11.0", "+9.1%"],
        ["2", "+9.1%", "+18.2%"],
        ["3", "+18.2%", "–"],
    ]


def test_the_ablation_compares_like_with_like():
    table = tables.graph_ablation([Results(made_up.regression("energy"))])
    changes = {row.remark: row.cells[1] for row in table.rows}
    assert changes == {"all labels": "−20.0%", "a tenth of the labels": "+25.0%"}
