"""The README says what the reference says. Run this file to print its table of verdicts."""

import re

import pandas as pd
import pytest

from graphdl.claims.published import TABLE_II
from graphdl.claims.table import CLAIMS
from tests.experiments.planning import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")
REFERENCE = ROOT / "results" / "reference"


def verdict_table():
    rows = (
        f"| **{row.claim}.** {row.evidence} | {row.as_published} | {row.verdict} |"
        for row in pd.read_csv(REFERENCE / "claims.csv").itertuples()
    )
    return "\n".join(
        ["| Claim, and the evidence | As published | Holds up |", "|---|---|---|", *rows]
    )


def on_the_papers_split(method, metric):
    table = pd.read_csv(REFERENCE / "tables/energy_published.csv")
    rows = table.query("setting == 'main' and unit == 'scaled'").set_index(["method", "metric"])
    return rows["mean"][method, metric]


def test_the_table_of_verdicts_is_the_references():
    assert verdict_table() in README
    claims = pd.read_csv(REFERENCE / "claims.csv")
    assert [*claims.claim] == [claim.text for claim in CLAIMS]
    assert "not run" not in {*claims.verdict, *claims.as_published}


def test_its_figures_on_energy_are_from_the_papers_split():
    ours, boosting = (on_the_papers_split(name, "mse") for name in ("kernel_gdlr", "boosting"))
    assert f"MSE of {ours:.5f} and gradient boosting has {boosting:.5f}" in " ".join(README.split())


@pytest.mark.parametrize(
    ("method", "metric"),
    [("lr", "mse"), ("lr", "mae"), ("kr", "mse"), ("kr", "mae"), ("dlr", "mse")],
)
def test_the_baselines_have_table_2s_digits(method, metric):
    assert on_the_papers_split(method, metric) == pytest.approx(
        float(TABLE_II[method][metric]), abs=1e-4
    )


def test_every_link_of_the_manual_leads_somewhere():
    pages = [ROOT / "README.md", ROOT / "results/README.md", *(ROOT / "docs").rglob("*.md")]
    links = [
        (page, target)
        for page in pages
        for target in re.findall(
            r"\]\((?!https?:)([\w./-]+\.\w+|LICENSE)[#)]", page.read_text("utf-8")
        )
    ]
    assert len(links) > 50
    assert [link for link in links if not (link[0].parent / link[1]).exists()] == []


if __name__ == "__main__":
    print(verdict_table())
