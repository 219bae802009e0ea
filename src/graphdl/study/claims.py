"""The claims of both papers, and the verdict on each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from graphdl.study import comparisons
from graphdl.study.evidence import Evidence, NotRun, Step
from graphdl.study.verdicts import NOT_RUN, REPRODUCED, combined


@dataclass(frozen=True)
class Claim:
    id: str
    text: str
    experiment: str
    steps: Callable[[Evidence], list[Step]]
    note: str = ""


def _gdlr_claims() -> list[Claim]:
    ranking = "GDLR < KR < LR < DLR in MSE"
    return [
        Claim(
            "gdlr_table1_ranking",
            f"Table I's ranking holds: {ranking}",
            "gdlr_synthetic",
            comparisons.ranking,
        ),
        Claim(
            "gdlr_table2_values",
            "Table II's values are met within 10%",
            "energy",
            comparisons.values,
        ),
        Claim(
            "gdlr_table2_ranking",
            f"Table II's ranking holds: {ranking}",
            "energy",
            comparisons.ranking,
        ),
        Claim(
            "gdlr_table2_tuned_on_test",
            "GDLR meets Table II's MSE when tuned on the test split (not a fair estimate)",
            "energy",
            comparisons.tuned_on_test,
        ),
        Claim(
            "gdlr_graph_helps",
            "The graph term helps on Energy: GDLR beats DLR",
            "energy",
            comparisons.graph_helps,
        ),
        Claim(
            "gdlr_graph_helps_synthetic",
            "The graph term helps on synthetic data: GDLR beats DLR",
            "gdlr_synthetic",
            comparisons.graph_helps,
        ),
        Claim(
            "gdlr_smooth_codes",
            "The learned codes are smooth on the graph",
            "energy",
            comparisons.smooth_codes,
        ),
        Claim(
            "gdlr_best_size",
            "K = 7 is GDLR's best size on Energy",
            "energy",
            partial(comparisons.best_size, method="gdlr", size=7),
        ),
        Claim(
            "gdlr_dlr_best_size",
            "K = 5 is DLR's best size on Energy",
            "energy",
            partial(comparisons.best_size, method="dlr", size=5),
        ),
    ]


def _claims_of_a_start(suffix: str, start: str, setting: str) -> list[Claim]:
    def beats(*rivals: str) -> Callable[[Evidence], list[Step]]:
        return partial(comparisons.beats, rivals=rivals, setting=setting)

    small = "sdl_synthetic_256"
    claims = [
        Claim(
            "sdl_256_beats",
            "SDL beats K-SVD, the polynomial dictionary and Haar at N = 256",
            small,
            beats("ksvd", "polynomial", "haar"),
        ),
        Claim(
            "sdl_near_dgrdl",
            "SDL is within 5% of DGRDL at N = 256",
            small,
            partial(comparisons.near_dgrdl, setting=setting),
        ),
        Claim(
            "sdl_4096_beats",
            "SDL beats K-SVD and Haar at N = 4096",
            "sdl_synthetic_4096",
            beats("ksvd", "haar"),
            " Housekeeping is carried over from N = 256; `extended` also runs SDL without it.",
        ),
    ]
    for name, place in (("la", "substitute Los Angeles"), ("alameda", "substitute Alameda")):
        rivals, data = "better than K-SVD and the polynomial dictionary", f"pems_{name}"
        claims += [
            Claim(
                f"sdl_{name}_approximation",
                f"SDL approximates {place} traffic {rivals}",
                data,
                beats("ksvd", "polynomial"),
            ),
            Claim(
                f"sdl_{name}_denoising",
                f"SDL denoises {place} traffic {rivals}",
                data,
                partial(comparisons.denoises_better, setting=setting),
            ),
            Claim(
                f"sdl_{name}_near_dgrdl",
                f"SDL is within 5% of DGRDL on {place} traffic",
                data,
                partial(comparisons.near_dgrdl, setting=setting),
            ),
        ]
    for reading, graph in (
        ("unit_square", "all edges"),
        ("short_edges", "edges shorter than 0.15"),
    ):
        steps = partial(
            comparisons.beats, rivals=("ksvd", "haar"), setting=reading + suffix, baseline=reading
        )
        claims.append(
            Claim(
                f"sdl_{reading}",
                f"SDL beats K-SVD and Haar at N = 256 on the unit square with {graph}",
                small,
                steps,
            )
        )
    return [
        replace(claim, id=claim.id + suffix, text=f"{claim.text} ({start})") for claim in claims
    ]


CLAIMS = [
    *_gdlr_claims(),
    *_claims_of_a_start("", "SDL and K-SVD start from the basis", "start_basis"),
    Claim(
        "sdl_faster",
        "SDL trains at least 5 times faster than DGRDL at N = 256",
        "sdl_synthetic_256",
        comparisons.faster,
    ),
    Claim(
        "sdl_scarce_data",
        "SDL gains on K-SVD as training signals get scarce, on substitute traffic",
        "pems_la",
        comparisons.scarcity,
    ),
    Claim(
        "sdl_retraining",
        "Retraining SDL for each sparsity level helps, on substitute traffic",
        "pems_la",
        comparisons.retraining,
    ),
    *_claims_of_a_start("_signals", "SDL and K-SVD start from signals alone", "start_signals"),
]


def judge(claim: Claim, summaries: dict[str, Any]) -> dict[str, str]:
    """A row of claims.csv."""
    row = {"id": claim.id, "claim": claim.text}
    try:
        if claim.experiment not in summaries:
            raise NotRun(f"{claim.experiment} was not run")
        summary = summaries[claim.experiment]
        steps = claim.steps(Evidence(summary))
    except NotRun as reason:
        return row | {"verdict": NOT_RUN, "evidence": f"{reason}."}
    marked = [
        f"{step.text} ({'holds' if step.verdict == REPRODUCED else step.verdict})" for step in steps
    ]
    findings = "; ".join(marked) if len(steps) > 1 else steps[0].text
    evidence = f"{claim.experiment}, mean [95% interval]: {findings}.{claim.note}"
    if summary["substitute"]:
        evidence += " On substitute data, not the paper's."
    return row | {"verdict": combined([step.verdict for step in steps]), "evidence": evidence}
