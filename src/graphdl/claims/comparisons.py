"""The comparisons that claims are made of. Each gives a verdict and says it in words."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from graphdl.claims.published import TABLE_II
from graphdl.claims.verdicts import NOT_REPRODUCED, REPRODUCED, Ratio, all_of
from graphdl.stages.summary import MAIN, RunRecord, Summary

# A lead of less than 0.1% is none: another processor's rounding moves errors by as much.
BETTER = 0.999
ALMOST_AS_GOOD = 1.05
MUCH_FASTER = 5


class NotRun(Exception):
    """The scores that a comparison needs are not there."""


class Finding(NamedTuple):
    verdict: str
    text: str


@dataclass(frozen=True)
class Of:
    """Names a method's result in each repeat: by default its error at the training sparsity."""

    method: str
    setting: str = MAIN
    task: str = ""
    level: float | None = None
    metric: str = ""
    observed: str = ""  # in place of a score, something observed of the model
    grid_size: int | None = None  # in place of a score, its search's lowest with so many atoms

    def _missing(self, summary: Summary) -> NotRun:
        return NotRun(
            f"there is no such result of {self.method} in {summary.name}, setting {self.setting}"
        )

    def levels(self, summary: Summary) -> dict[float | None, np.ndarray]:
        if found := summary.values(self.method, self.task, self.setting, metric=self.metric):
            return found
        raise self._missing(summary)

    def values(self, summary: Summary) -> np.ndarray:
        run = summary.runs.get((self.setting, self.method), RunRecord())
        if self.observed:
            found = np.array(
                [one[self.observed] for one in run.observations if self.observed in one]
            )
        elif self.grid_size:
            points = run.search.points if run.search else []
            sized = [point.get("n_components") == self.grid_size for point in points]
            found = (
                run.search.losses[:, sized].min(axis=1)
                if run.search and any(sized)
                else np.empty(0)
            )
        else:
            found = self.levels(summary).get(self.level or summary.sparsity, np.empty(0))
        if not len(found):
            raise self._missing(summary)
        return found


def _ratio(summary: Summary, first: np.ndarray, second: np.ndarray) -> Ratio:
    return Ratio.of(first, second, summary.n_test / summary.n_train if summary.overlapping else 0)


def _paired(summary: Summary, ours: Of, theirs: Of) -> Ratio:
    return _ratio(summary, ours.values(summary), theirs.values(summary))


def _own(summary: Summary, method: str) -> str:
    plain = {"haar": "Haar", "polynomial": "the polynomial dictionary"}
    return f"{plain.get(method) or summary.label(method)}'s"


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _finding(subject: str, ratios: dict[str, Ratio], limit: float = BETTER) -> Finding:
    text = f"{subject} is {_listed([ratio.against(other) for other, ratio in ratios.items()])}"
    return Finding(all_of([ratio.is_below(limit) for ratio in ratios.values()]), text)


def beats(summary: Summary, ours: Of, rivals: list[Of], limit: float = BETTER) -> Finding:
    """Our error is below `limit` times each rival's."""
    ratios = {_own(summary, rival.method): _paired(summary, ours, rival) for rival in rivals}
    return _finding(f"{_own(summary, ours.method)} error", ratios, limit)


def beats_at_every_level(summary: Summary, ours: Of, rivals: list[Of]) -> Finding:
    """Our error is below each rival's at every level. The words give the least favourable one."""
    worst, verdicts = {}, []
    for rival in rivals:
        pairs = [(replace(ours, level=at), replace(rival, level=at)) for at in ours.levels(summary)]
        ratios = [_paired(summary, *pair) for pair in pairs]
        verdicts += [ratio.is_below(BETTER) for ratio in ratios]
        worst[_own(summary, rival.method)] = max(ratios, key=lambda ratio: ratio.value)
    subject = f"at the least favourable noise level {_own(summary, ours.method)} error"
    return Finding(all_of(verdicts), _finding(subject, worst).text)


def ranking(summary: Summary, order: list[Of]) -> Finding:
    """Each method's error is below the next one's."""
    steps = [beats(summary, better, [worse]) for better, worse in pairwise(order)]
    texts = [steps[0].text, *(step.text.replace(" error is", " is") for step in steps[1:])]
    return Finding(all_of([step.verdict for step in steps]), _listed(texts))


def printed_values(summary: Summary, cells: list[tuple[str, str]]) -> Finding:
    """The median over the starts is within one unit of the last digit that Table II prints."""
    texts, agree = [], True
    for method, metric in cells:
        printed = TABLE_II[method][metric]
        decimals = len(printed.partition(".")[2])
        ours = float(np.median(Of(method, metric=metric).values(summary)))
        agree &= abs(ours - float(printed)) <= 10.0**-decimals
        if metric == "mse":
            texts.append(
                f"{_own(summary, method)} MSE is {ours:.{decimals + 1}f} ({printed} printed)"
            )
    return Finding(REPRODUCED if agree else NOT_REPRODUCED, _listed(texts))


def best_size(summary: Summary, sizes: dict[int, Of], claimed: int) -> Finding:
    """The error with the claimed number of atoms is below that with any other."""
    ours, others = sizes[claimed], [size for size in sizes if size != claimed]
    ratios = {f"that with {size}": _paired(summary, ours, sizes[size]) for size in others}
    return _finding(f"{_own(summary, ours.method)} error with {claimed} atoms", ratios)


def smoother(summary: Summary, ours: Of, without_graph: Of) -> Finding:
    """GDLR's codes vary less along the graph's edges than DLR's do on the same graph."""
    pair = (replace(one, observed="smoothness") for one in (ours, without_graph))
    return _finding(
        "the variation of GDLR's codes along the graph", {"DLR's": _paired(summary, *pair)}
    )


def faster(summary: Summary, ours: Of, slow: Of) -> Finding:
    """The rival trains for at least `MUCH_FASTER` times as long."""
    fast, long = (replace(one, observed="cpu_seconds").values(summary) for one in (ours, slow))
    against = Ratio.of(long, fast).against(_own(summary, ours.method))
    text = f"{_own(summary, slow.method)} training time is {against}, both as implemented here"
    return Finding(Ratio.of(fast, long).is_below(1 / MUCH_FASTER), text)


def gains_when_scarce(summary: Summary, scarce: str, plenty: str) -> Finding:
    """SDL's error relative to K-SVD's is lower with few training signals than with many."""
    few, many = (
        np.divide(*(Of(method, setting).values(summary) for method in ("sdl", "ksvd")))
        for setting in (scarce, plenty)
    )
    subject = "with few training signals, the ratio of SDL's error to K-SVD's"
    return _finding(subject, {"that with all": _ratio(summary, few, many)})


def retraining_helps(summary: Summary, settings: dict[int, str]) -> Finding:
    """At each level, a dictionary trained for it beats the one that was trained once."""
    ratios = {
        f"the original's at {level} atoms": _paired(
            summary, Of("sdl", setting, level=level), Of("sdl", level=level)
        )
        for level, setting in settings.items()
    }
    return _finding("a retrained dictionary's error", ratios)
