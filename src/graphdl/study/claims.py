"""The claims of both papers, each as the comparisons that decide it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from graphdl.study.evidence import Evidence, NotRun, Series, Step
from graphdl.study.methods import label
from graphdl.study.published import PUBLISHED
from graphdl.study.verdicts import NOT_RUN, REPRODUCED, combined, mean_interval

ALMOST_AS_GOOD = 1.05
MUCH_FASTER = 5
VALUE_TOLERANCE = 0.1


@dataclass(frozen=True)
class Claim:
    id: str
    text: str
    experiment: str
    steps: Callable[[Evidence], list[Step]]


def _ranking(evidence: Evidence) -> list[Step]:
    order = PUBLISHED[evidence.summary["name"]]
    return [evidence.below(Series(better), Series(worse)) for better, worse in pairwise(order)]


def _meets(evidence: Evidence, method: str, setting: str, metric: str) -> Step:
    published = PUBLISHED["energy"][method][metric]
    series = Series(method, setting, metric=metric)
    interval = evidence.interval(lambda error: error, series)
    verdict = interval.verdict((1 - VALUE_TOLERANCE) * published, (1 + VALUE_TOLERANCE) * published)
    text = f"{label(method)} {metric.upper()} {interval} against {published:g}"
    if (method, metric) == ("gdlr", "mse"):
        errors = evidence.errors(series)
        text += f", which {np.sum(errors <= published)} of {len(errors)} splits reach"
    return Step(verdict, text)


def _values(evidence: Evidence) -> list[Step]:
    return [
        _meets(evidence, method, "paper" if method in ("gdlr", "dlr") else "main", metric)
        for metric in ("mse", "mae")
        for method in PUBLISHED["energy"]
    ]


def _tuned_on_test(evidence: Evidence) -> list[Step]:
    return [_meets(evidence, "gdlr", "tuned_on_test", "mse")]


def _graph_helps(evidence: Evidence) -> list[Step]:
    return [evidence.below(Series("gdlr"), Series("dlr"))]


def _smooth_codes(evidence: Evidence) -> list[Step]:
    smoothness = evidence.run("gdlr")["smoothness"]
    if smoothness is None:
        raise NotRun("GDLR was trained without a graph")
    interval = mean_interval(np.array(smoothness), evidence.overlap)
    return [
        Step(
            interval.verdict(high=1.0),
            f"variation along the graph, where white codes have 1, is {interval}",
        )
    ]


def _best_size(evidence: Evidence, method: str, size: int) -> list[Step]:
    return [
        evidence.below(
            Series(method, f"k{size}"),
            Series(method, f"k{other}"),
            text=f"K = {size} − K = {other}",
        )
        for other in (5, 7, 8)
        if other != size
    ]


def _rival(name: str, setting: str, baseline: str = "main") -> Series:
    """K-SVD shares SDL's start; the other methods have no such choice."""
    return Series(name, setting if name == "ksvd" else baseline)


def _beats(
    evidence: Evidence, rivals: tuple[str, ...], setting: str, baseline: str = "main"
) -> list[Step]:
    return [
        evidence.below(Series("sdl", setting), _rival(name, setting, baseline)) for name in rivals
    ]


def _denoises_better(evidence: Evidence, setting: str) -> list[Step]:
    steps = []
    for name in ("ksvd", "polynomial"):
        for level in evidence.noise_levels():
            ours, theirs = (
                replace(one, task="denoising", level=level)
                for one in (Series("sdl", setting), _rival(name, setting))
            )
            steps.append(
                evidence.below(ours, theirs, text=f"SDL − {label(name)} at noise {level:g}")
            )
    return steps


def _near_dgrdl(evidence: Evidence, setting: str) -> list[Step]:
    return [evidence.below(Series("sdl", setting), Series("dgrdl"), ALMOST_AS_GOOD)]


def _faster(evidence: Evidence) -> list[Step]:
    pairs = zip(
        evidence.run("dgrdl")["cpu_seconds"], evidence.run("sdl")["cpu_seconds"], strict=False
    )
    logarithm = mean_interval(np.log([slow / fast for slow, fast in pairs]))
    interval = replace(
        logarithm, **{key: float(np.exp(value)) for key, value in vars(logarithm).items()}
    )
    beta = evidence.run("dgrdl")["parameters"][0].get("beta")
    text = f"CPU time of DGRDL (with β = {beta}) over SDL, both as implemented here, is {interval}"
    return [Step(interval.verdict(MUCH_FASTER, np.inf), text)]


def _scarcity(evidence: Evidence) -> list[Step]:
    series = [
        Series(name, setting) for setting in ("scarce", "start_basis") for name in ("sdl", "ksvd")
    ]
    interval = evidence.interval(
        lambda sdl, ksvd, all_sdl, all_ksvd: sdl / ksvd - all_sdl / all_ksvd, *series
    )
    ratios = [
        evidence.errors(sdl).mean() / evidence.errors(ksvd).mean()
        for sdl, ksvd in (series[:2], series[2:])
    ]
    text = (
        f"SDL's error over K-SVD's is {ratios[0]:.3g} with few signals "
        f"and {ratios[1]:.3g} with all, a change of {interval}"
    )
    return [Step(interval.verdict(), text)]


def _retraining(evidence: Evidence) -> list[Step]:
    return [
        evidence.below(
            Series("sdl", f"retrained_{level}", level=level),
            Series("sdl", level=level),
            text=f"retrained − trained once, at {level} atoms",
        )
        for level in (3, 12)
    ]


def _gdlr_claims() -> list[Claim]:
    ranking = "GDLR < KR < LR < DLR in MSE"
    return [
        Claim(
            "gdlr_table1_ranking", f"Table I's ranking holds: {ranking}", "gdlr_synthetic", _ranking
        ),
        Claim("gdlr_table2_values", "Table II's values are met within 10%", "energy", _values),
        Claim("gdlr_table2_ranking", f"Table II's ranking holds: {ranking}", "energy", _ranking),
        Claim(
            "gdlr_table2_tuned_on_test",
            "GDLR meets Table II's MSE when tuned on the test split (not a fair estimate)",
            "energy",
            _tuned_on_test,
        ),
        Claim(
            "gdlr_graph_helps",
            "The graph term helps on Energy: GDLR beats DLR",
            "energy",
            _graph_helps,
        ),
        Claim(
            "gdlr_graph_helps_synthetic",
            "The graph term helps on synthetic data: GDLR beats DLR",
            "gdlr_synthetic",
            _graph_helps,
        ),
        Claim(
            "gdlr_smooth_codes",
            "The learned codes are smooth on the graph",
            "energy",
            _smooth_codes,
        ),
        Claim(
            "gdlr_best_size",
            "K = 7 is GDLR's best size on Energy",
            "energy",
            partial(_best_size, method="gdlr", size=7),
        ),
        Claim(
            "gdlr_dlr_best_size",
            "K = 5 is DLR's best size on Energy",
            "energy",
            partial(_best_size, method="dlr", size=5),
        ),
    ]


def _claims_of_a_start(suffix: str, start: str, setting: str) -> list[Claim]:
    def beats(*rivals: str) -> Callable[[Evidence], list[Step]]:
        return partial(_beats, rivals=rivals, setting=setting)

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
            partial(_near_dgrdl, setting=setting),
        ),
        Claim(
            "sdl_4096_beats",
            "SDL beats K-SVD and Haar at N = 4096",
            "sdl_synthetic_4096",
            beats("ksvd", "haar"),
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
                partial(_denoises_better, setting=setting),
            ),
            Claim(
                f"sdl_{name}_near_dgrdl",
                f"SDL is within 5% of DGRDL on {place} traffic",
                data,
                partial(_near_dgrdl, setting=setting),
            ),
        ]
    for reading, graph in (
        ("unit_square", "all edges"),
        ("short_edges", "edges shorter than 0.15"),
    ):
        steps = partial(_beats, rivals=("ksvd", "haar"), setting=reading + suffix, baseline=reading)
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
        _faster,
    ),
    Claim(
        "sdl_scarce_data",
        "SDL gains on K-SVD as training signals get scarce, on substitute traffic",
        "pems_la",
        _scarcity,
    ),
    Claim(
        "sdl_retraining",
        "Retraining SDL for each sparsity level helps, on substitute traffic",
        "pems_la",
        _retraining,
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
    evidence = f"{claim.experiment}, mean [95% interval]: {findings}."
    if summary["substitute"]:
        evidence += " On substitute data, not the paper's."
    return row | {"verdict": combined([step.verdict for step in steps]), "evidence": evidence}
