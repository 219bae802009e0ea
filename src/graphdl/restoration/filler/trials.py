"""Cutting trial gaps in known readings: like the file's own, and of the common shapes."""

import numpy as np

# The share of the readings that a copy of the file's own gaps hides.
OWN_SHARE = 0.15
# A file with this share of gaps has a pattern of its own, which gets most of the trials.
MIN_GAPS, OWN_TRIALS = 0.005, 0.88
STRETCHES = 16


def trial_gaps(
    gaps: np.ndarray, correlation: np.ndarray, period: int, rng: np.random.Generator
) -> np.ndarray:
    """A mask of readings to hide. Each stretch of rows gets a shape of its own."""
    hidden = np.zeros_like(gaps)
    has_pattern = gaps.mean() >= MIN_GAPS
    if has_pattern:
        for _ in range(int(np.clip(OWN_SHARE / gaps.mean(), 1, 10))):
            hidden |= _moved_copy(gaps, period, rng)
    count = int(np.clip(len(gaps) // 16, 1, STRETCHES))
    turn = int(rng.integers(7))
    for rows in np.array_split(np.roll(np.arange(len(gaps)), rng.integers(len(gaps))), count):
        if not has_pattern or rng.random() > OWN_TRIALS:
            turn += 1
            hidden[rows] = _common_shape(turn % 7, len(rows), correlation, rng)
    return hidden & ~gaps


def _moved_copy(gaps: np.ndarray, period: int, rng: np.random.Generator) -> np.ndarray:
    """The gaps, moved by whole cycles. Many gaps are thinned, or little would be left to read."""
    chance = OWN_SHARE / gaps.mean()
    blank = np.asarray(gaps.all(axis=1, keepdims=True))
    copy = _some_runs(gaps & ~blank, chance, rng) | _some_runs(blank, chance, rng)
    return np.roll(copy, period * rng.integers(1, max(len(gaps) // period, 2)), axis=0)


def _some_runs(gaps: np.ndarray, chance: float, rng: np.random.Generator) -> np.ndarray:
    runs = np.cumsum(~gaps.T).reshape(gaps.T.shape).T
    return gaps & (rng.random(runs.max() + 1) < chance)[runs]


def _common_shape(
    turn: int, n_rows: int, correlation: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    shape = ("scattered", "outages", "regions", "blackouts", "scattered", "outages", "regions")[
        turn
    ]
    share = rng.uniform(0.05, 0.55)
    length = 1 if shape == "scattered" else round(np.exp(rng.uniform(np.log(2), np.log(n_rows))))
    if shape == "blackouts":  # A few very long ones would outweigh all other long gaps.
        length = min(length, 16 + length // 8)
    stretch = np.arange(n_rows) // length
    draws = rng.random((stretch[-1] + 1, len(correlation)))
    if shape == "blackouts":
        draws[:] = draws[:, :1]
    if shape == "regions":
        ranks = (-correlation[draws.argmax(axis=1)]).argsort().argsort()
        draws = (ranks + draws[:, :1]) / len(correlation)
    return (draws < share)[stretch]
