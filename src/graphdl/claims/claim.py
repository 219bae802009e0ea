"""A claim, its variants, and the two verdicts that they give."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from graphdl.claims.comparisons import Finding, NotRun
from graphdl.claims.verdicts import INCONCLUSIVE, NOT_RUN, vote
from graphdl.stages.summary import Summary

AS_PUBLISHED, HOLDS_UP, NO_VOTE = "as published", "holds up", "no vote"


@dataclass(frozen=True)
class Variant:
    """One way to test a claim. `conditions` maps each open choice to the way it is taken."""

    experiment: str
    conditions: dict[str, str]
    compare: Callable[[Summary], Finding]


@dataclass(frozen=True)
class Claim:
    """Without variants under the paper's own conditions, a claim is not testable as published."""

    id: str
    text: str
    holds_up: list[Variant]
    as_published: list[Variant] = field(default_factory=list)
    asides: list[Variant] = field(default_factory=list)  # shown, but with no vote


def judge(
    claim: Claim, summaries: dict[str, Summary], not_run: dict[str, str]
) -> tuple[dict[str, str], list[dict[str, str]]]:
    """The claim's row of claims.csv, and a row for each of its variants."""
    questions = {AS_PUBLISHED: claim.as_published, HOLDS_UP: claim.holds_up, NO_VOTE: claim.asides}
    found = {
        question: [(variant, _finding(variant, summaries, not_run)) for variant in variants]
        for question, variants in questions.items()
    }
    variants = [
        {
            "id": claim.id,
            "question": question,
            "variant": ", ".join(variant.conditions.values()),
            "verdict": finding.verdict,
            "evidence": _sentence(finding.text),
        }
        for question, pairs in found.items()
        for variant, finding in pairs
    ]
    # The paper's own conditions get words of their own where they are another experiment.
    shown = [found[HOLDS_UP]]
    if claim.as_published and claim.as_published[0].experiment != claim.holds_up[0].experiment:
        shown.insert(0, found[AS_PUBLISHED])
    row = {
        "id": claim.id,
        "claim": claim.text,
        "verdict": vote([finding.verdict for _, finding in found[HOLDS_UP]]),
        "evidence": _sentence("; ".join(map(_evidence, shown))),
        "as_published": vote([finding.verdict for _, finding in found[AS_PUBLISHED]]),
    }
    return row, variants


def _finding(variant: Variant, summaries: dict[str, Summary], not_run: dict[str, str]) -> Finding:
    name = variant.experiment
    if name not in summaries:
        return Finding(NOT_RUN, f"there are no results of {name}. {not_run.get(name, '')}")
    try:
        return variant.compare(summaries[name])
    except NotRun as reason:
        return Finding(NOT_RUN, str(reason))


def _evidence(pairs: list[tuple[Variant, Finding]]) -> str:
    """The first variant's finding, and on what the verdict depends if the others disagree."""
    for _, finding in pairs:
        if finding.verdict == NOT_RUN:
            return finding.text
    (first, finding), verdicts = pairs[0], [finding.verdict for _, finding in pairs]
    text = f"{', '.join(first.conditions.values())}, {finding.text}"
    if len(set(verdicts)) == 1:
        return text
    differences: list[list[Any]] = [
        [
            key
            for key in one.conditions | other.conditions
            if one.conditions.get(key) != other.conditions.get(key)
        ]
        for (one, found), (other, also) in combinations(pairs, 2)
        if found.verdict != also.verdict
    ]
    fewest = min(map(len, differences))
    choices = dict.fromkeys(key for keys in differences if len(keys) == fewest for key in keys)
    counts = (
        f"{verdict.replace(INCONCLUSIVE, 'undecided')} in {verdicts.count(verdict)}"
        for verdict in sorted(set(verdicts), reverse=True)
    )
    return (
        f"{text}, but the verdict depends on {' and '.join(choices)} "
        f"({', '.join(counts)} of {len(verdicts)} variants)"
    )


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('. ')}."
