"""The comparisons that claims are made of."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from graphdl.study.evidence import Evidence, NotRun, Series, Step
from graphdl.study.methods import label
from graphdl.study.published import PUBLISHED
from graphdl.study.verdicts import mean_interval

ALMOST_AS_GOOD = 1.05
MUCH_FASTER = 5
VALUE_TOLERANCE = 0.1


def ranking(evidence: Evidence) -> list[Step]:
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


def values(evidence: Evidence) -> list[Step]:
    return [
        _meets(evidence, method, "paper" if method in ("gdlr", "dlr") else "main", metric)
        for metric in ("mse", "mae")
        for method in PUBLISHED["energy"]
    ]


def tuned_on_test(evidence: Evidence) -> list[Step]:
    return [_meets(evidence, "gdlr", "tuned_on_test", "mse")]


def graph_helps(evidence: Evidence) -> list[Step]:
    return [evidence.below(Series("gdlr"), Series("dlr"))]


def smooth_codes(evidence: Evidence) -> list[Step]:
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


def best_size(evidence: Evidence, method: str, size: int) -> list[Step]:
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


def beats(
    evidence: Evidence, rivals: tuple[str, ...], setting: str, baseline: str = "main"
) -> list[Step]:
    return [
        evidence.below(Series("sdl", setting), _rival(name, setting, baseline)) for name in rivals
    ]


def denoises_better(evidence: Evidence, setting: str) -> list[Step]:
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


def near_dgrdl(evidence: Evidence, setting: str) -> list[Step]:
    return [evidence.below(Series("sdl", setting), Series("dgrdl"), ALMOST_AS_GOOD)]


def faster(evidence: Evidence) -> list[Step]:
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


def scarcity(evidence: Evidence) -> list[Step]:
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


def retraining(evidence: Evidence) -> list[Step]:
    return [
        evidence.below(
            Series("sdl", f"retrained_{level}", level=level),
            Series("sdl", level=level),
            text=f"retrained − trained once, at {level} atoms",
        )
        for level in (3, 12)
    ]
