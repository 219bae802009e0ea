"""The tables of claims and of their variants."""

from dataclasses import replace

import pandas as pd

from graphdl.cache.publishing import CLOSING_TEXT
from graphdl.claims import gdlr, sdl
from graphdl.claims.claim import judge
from graphdl.stages.summary import Summary

CLAIMS = [*gdlr.CLAIMS, *sdl.CLAIMS]


def claim_files(summaries: dict[str, Summary], not_run: dict[str, str]) -> dict[str, str]:
    """The text of claims.csv and of claim-variants.csv, and a line that counts the verdicts."""
    rows, variants = zip(*(judge(claim, summaries, not_run) for claim in CLAIMS), strict=True)
    claims = pd.DataFrame(list(rows))
    counts = {
        column: ", ".join(f"{n} {verdict}" for verdict, n in claims[column].value_counts().items())
        for column in ("as_published", "verdict")
    }
    return {
        "claims.csv": claims.to_csv(index=False),
        "claim-variants.csv": pd.DataFrame([row for own in variants for row in own]).to_csv(
            index=False
        ),
        CLOSING_TEXT: f"Claims as published: {counts['as_published']}\n"
        f"Whether they hold up: {counts['verdict']}",
    }


def with_reference(summaries: dict[str, Summary], tables: dict[str, str]) -> dict[str, Summary]:
    """Add the experiments that stand beside a verdict, from their reference tables.

    A table holds only means, which give a ratio but no interval.
    """
    added = {}
    for claim in CLAIMS:
        like = summaries.get(claim.holds_up[0].experiment)
        if like is None:
            continue
        for name in {aside.experiment for aside in claim.asides} & tables.keys():
            means = pd.read_csv(tables[name]).rename(columns={"mean": "value"})
            added[name] = replace(
                like, name=name, scores_csv=means.assign(repeat=0, variant="").to_csv()
            )
    return added | summaries
