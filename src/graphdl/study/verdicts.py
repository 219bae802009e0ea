"""The rule that turns scores into a verdict. docs/protocol.md states it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE, NOT_RUN = (
    "reproduced",
    "not reproduced",
    "inconclusive",
    "not run",
)
_RESAMPLES = 2000


@dataclass(frozen=True)
class Interval:
    """An estimate with its 95% interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:.3g} [{self.low:.3g}, {self.high:.3g}]"

    def verdict(self, low: float = -np.inf, high: float = 0.0) -> str:
        """Judge the claim that the true value lies between `low` and `high`."""
        if low < self.low and self.high < high:
            return REPRODUCED
        return NOT_REPRODUCED if self.high < low or self.low > high else INCONCLUSIVE


def mean_interval(values: np.ndarray, test_to_train: float = 0.0) -> Interval:
    """Student's interval over repeats.

    Splits that overlap are not independent, so Nadeau and Bengio's correction adds the ratio
    of test to training rows to 1/n in the variance.
    """
    count, mean = len(values), float(np.mean(values))
    if count < 2:
        return Interval(mean, -np.inf, np.inf)
    variance = np.var(values, ddof=1) * (1 / count + test_to_train)
    half = float(stdtrit(count - 1, 0.975) * np.sqrt(variance))
    return Interval(mean, mean - half, mean + half)


def bootstrap_errors(
    squared: np.ndarray, groups: np.ndarray, error: float, root: bool
) -> np.ndarray:
    """A single repeat's `error` under resampling of whole groups of test signals.

    `squared` holds each signal's squared error. The draws depend on the groups alone, so two
    methods' results are paired.
    """
    members = np.unique(groups, return_inverse=True)[1]
    sums, sizes = np.bincount(members, squared), np.bincount(members)
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(sums), size=len(sums)) for _ in range(_RESAMPLES))
    ratios = np.array([sums[draw].sum() / sizes[draw].sum() for draw in draws]) / squared.mean()
    return error * (np.sqrt(ratios) if root else ratios)


def combined(verdicts: list[str]) -> str:
    """A claim of several steps holds if each of them does."""
    for verdict in (NOT_REPRODUCED, NOT_RUN, INCONCLUSIVE):
        if verdict in verdicts:
            return verdict
    return REPRODUCED
