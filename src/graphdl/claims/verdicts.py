"""The rule that turns scores into a verdict. docs/protocol.md states it."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

REPRODUCED = "reproduced"
NOT_REPRODUCED = "not reproduced"
INCONCLUSIVE = "inconclusive"
NOT_TESTABLE = "not testable"
NOT_RUN = "not run"
# With fewer training runs than this, nothing is known of their spread.
FEWEST_REPEATS = 3


@dataclass(frozen=True)
class Ratio:
    """A geometric mean of paired ratios, with its 95% interval."""

    value: float
    low: float = 0.0
    high: float = np.inf

    @classmethod
    def of(cls, first: np.ndarray, second: np.ndarray, test_to_train: float = 0.0) -> "Ratio":
        """Student's interval on a log scale, over the repeats that both have.

        Splits that overlap are not independent, so Nadeau and Bengio's correction adds the ratio
        of test to training rows to 1/n in the variance.
        """
        count = min(len(first), len(second))
        logarithms = np.log(first[:count]) - np.log(second[:count])
        mean = logarithms.mean()
        if count < FEWEST_REPEATS:
            return cls(float(np.exp(mean)))
        variance = logarithms.var(ddof=1) * (1 / count + test_to_train)
        half = stdtrit(count - 1, 0.975) * np.sqrt(variance)
        return cls(*np.exp([mean, mean - half, mean + half]).tolist())

    def is_below(self, limit: float) -> str:
        """The verdict on the claim that the true ratio is below `limit`."""
        if self.high < limit:
            return REPRODUCED
        return NOT_REPRODUCED if self.low > limit else INCONCLUSIVE

    def against(self, other: str) -> str:
        """The ratio in words.

        >>> Ratio(0.82, 0.81, 0.83).against("Haar's")
        "18% below Haar's (17 to 19)"
        >>> Ratio(1.004, 0.98, 1.03).against("DLR's")
        "0.4% above DLR's (from 2% below to 3% above)"
        >>> Ratio(4.21, 3.1, 5.6).against("KR's")
        "4.2 times KR's (3.1 to 5.6)"
        """
        ends = self.low, self.high
        if self.value >= 2:
            text, shown = f"{_factor(self.value)} times {other}", [*map(_factor, ends)]
        elif self.value < 0.01:
            text, shown = f"{_share(self.value)} of {other}", [*map(_share, ends)]
        elif {_percent(one) for one in (self.value, *ends)} == {"0"}:
            return f"equal to {other}"
        else:
            text, nearest_first = f"{_change(self.value)} {other}", sorted(ends, key=_size)
            shown = [*map(_percent, nearest_first)]
            if shown[0] == shown[1]:
                shown = [f"{_size(end):.1f}" for end in nearest_first]
        if self.high == np.inf or shown[0] == shown[1]:
            return text
        if self.low < 1 < self.high or self.value < 2 <= self.high:
            return f"{text} (from {_change(self.low)} to {_change(self.high)})"
        return f"{text} ({' to '.join(shown)})"


def _factor(value: float) -> str:
    return f"{float(f'{value:.2g}'):,.0f}" if value >= 10 else f"{value:.1f}"


def _share(ratio: float) -> str:
    return f"1/{_factor(1 / ratio)}" if ratio else "0"


def _size(ratio: float) -> float:
    return 100 * abs(ratio - 1)


def _percent(ratio: float) -> str:
    size = _size(ratio)
    return f"{size:.0f}" if 1.95 <= size < 99 else f"{size:.1f}".removesuffix(".0")


def _change(ratio: float) -> str:
    if ratio >= 2:
        return f"{_factor(ratio)} times"
    return f"{_percent(ratio)}% {'below' if ratio < 1 else 'above'}"


def all_of(verdicts: Collection[str]) -> str:
    """A claim of several steps holds if each of them does."""
    return next((one for one in (NOT_REPRODUCED, INCONCLUSIVE) if one in verdicts), REPRODUCED)


def vote(verdicts: Collection[str]) -> str:
    """The verdict of a claim's variants: theirs if they agree, and else inconclusive."""
    if not verdicts:
        return NOT_TESTABLE
    if NOT_RUN in verdicts:
        return NOT_RUN
    return next(iter(verdicts)) if len(set(verdicts)) == 1 else INCONCLUSIVE
