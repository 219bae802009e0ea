"""The claims, arranged for reading."""

import csv
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

Claim = dict[str, str]

# A sign as well as a colour, for readers who cannot tell the colours apart.
VERDICT_SIGNS = {"reproduced": "✓", "not reproduced": "✗", "inconclusive": "?", "not run": "–"}
_PAPERS = {
    "gdlr_": ("GDLR", "Graph structured dictionary learning for regression"),
    "sdl_": ("SDL", "Dictionary learning for high dimensional graph signals"),
}


@dataclass
class PaperVerdicts:
    method: str
    title: str
    tally: dict[str, int]
    # The conditions that claims are judged under -> each claim's text -> a row per condition.
    groups: dict[tuple[str, ...], dict[str, list[Claim]]]


def _grouped(claims: list[Claim]) -> dict[tuple[str, ...], dict[str, list[Claim]]]:
    """Claims that differ only in a closing parenthesis, their condition, share a line."""
    by_text: dict[str, list[Claim]] = defaultdict(list)
    for claim in claims:
        by_text[re.sub(r" \([^()]*\)$", "", claim["claim"])].append(claim)
    groups: dict[tuple[str, ...], dict[str, list[Claim]]] = defaultdict(dict)
    for text, rows in by_text.items():
        if len(rows) == 1:
            groups[()][rows[0]["claim"]] = rows
        else:
            groups[tuple(row["claim"].removeprefix(text).strip(" ()") for row in rows)][text] = rows
    return dict(sorted(groups.items(), key=lambda group: len(group[0])))


def read_verdicts(path: Path) -> list[PaperVerdicts]:
    with path.open(newline="", encoding="utf-8") as file:
        claims = list(csv.DictReader(file))
    papers = []
    for prefix, (method, title) in _PAPERS.items():
        if own := [claim for claim in claims if claim["id"].startswith(prefix)]:
            counts = Counter(claim["verdict"] for claim in own)
            tally = {verdict: counts[verdict] for verdict in VERDICT_SIGNS if counts[verdict]}
            papers.append(PaperVerdicts(method, title, tally, _grouped(own)))
    return papers
