"""Finding a series' cycle, and each node's typical course through it."""

import numpy as np
from scipy import fft, sparse
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

MIN_CYCLES = 3
MAX_STEPS = 2**15
MAX_NODES = 64
# The share of the variation within a cycle that other cycles must predict.
MIN_EXPLAINED = 0.01
# Widths of the smoothing along the cycle, as shares of it.
WIDTHS = (0.002, 0.005, 0.01, 0.02, 0.04, 0.08, 0.2, 1.0)


def phases_of(times: np.ndarray, period: int) -> np.ndarray:
    return np.floor(times + 0.5).astype(np.int64) % period


def find_period(scores: np.ndarray, times: np.ndarray, expected: list[float]) -> int:
    """The steps in a cycle, or 1 if there is none. The `expected` periods are tried first."""
    steps = np.floor(times - times[0] + 0.5).astype(np.int64)
    early = steps < MAX_STEPS
    columns = scores[early, :: -(-scores.shape[1] // MAX_NODES)]
    grid = np.full((steps[early][-1] + 1, columns.shape[1]), np.nan)
    grid[steps[early]] = columns
    if len(grid) < 8 * MIN_CYCLES:
        return 1
    for period in map(round, expected):
        if 2 <= period <= len(grid) // MIN_CYCLES and _explained(grid, period, False) > 0:
            return period
    # A weak cycle stands out in the changes, and a smooth or sparsely read one in the values.
    periods = sorted(_likely_periods(grid) | _likely_periods(np.diff(grid, axis=0)))
    gains = [_explained(grid, period, True) for period in periods]
    if max(gains) <= 0:
        return 1
    shortest = periods[np.argmax(np.array(gains) >= 0.7 * max(gains))]
    nearby = (shortest, max(shortest - 1, 2), shortest + 1)
    return max(nearby, key=lambda period: _explained(grid, period, True))


def profile(scores: np.ndarray, phases: np.ndarray, period: int, width: float) -> np.ndarray:
    """Each node's mean at each phase: the course that all share, and its own smoothed departure."""
    seen = ~np.isnan(scores)
    by_phase = sparse.csr_array(
        (np.ones(len(phases)), (phases, np.arange(len(phases)))), shape=(period, len(phases))
    )
    sums, counts = by_phase @ np.where(seen, scores, 0), by_phase @ seen.astype(float)
    means = sums.sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
    if period == 1:
        return means[None]

    def smoothed(sums: np.ndarray, counts: np.ndarray, steps: float) -> np.ndarray:
        totals, weights = gaussian_filter1d(np.array([sums, counts]), steps, axis=1, mode="wrap")
        return totals / (weights + 0.3 / max(1, 2.5 * steps))

    sums -= counts * means
    shared = smoothed(sums.sum(axis=1), counts.sum(axis=1), width * period / 4)[:, None]
    return means + shared + smoothed(sums - counts * shared, counts, width * period)


def best_width(scores: np.ndarray, times: np.ndarray, period: int) -> float:
    """The smoothing with which the other cycles predict every third one best."""
    phases, scores = phases_of(times, period), scores[:, :: -(-scores.shape[1] // MAX_NODES)]
    third = times // period % 3

    def error(width: float) -> float:
        total = 0.0
        for held in (third == 0, third == 1, third == 2):
            means = profile(scores[~held], phases[~held], period, width)
            total += np.nansum((scores[held] - means[phases[held]]) ** 2)
        return total

    return min(WIDTHS, key=error) if period > 1 else 1.0


def phase_shift(scores: np.ndarray, times: np.ndarray, means: np.ndarray) -> int:
    """The steps to add to `times`, if the values clearly began elsewhere in the cycle."""
    period, seen = len(means), ~np.isnan(scores)
    if period == 1:
        return 0
    sums, counts = np.zeros((2, *means.shape))
    np.add.at(sums, phases_of(times, period), np.where(seen, scores, 0))
    np.add.at(counts, phases_of(times, period), seen)

    def correlated(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        spectrum = fft.rfft(first, axis=0).conj() * fft.rfft(second, axis=0)
        return fft.irfft(spectrum, period, axis=0)

    # The squared error at each shift. Within a whole cycle, a node's level says nothing of it.
    errors = (correlated(counts, means**2) - 2 * correlated(sums, means)).sum(axis=1)
    errors += np.nansum(scores**2, dtype=float)
    if times[-1] - times[0] >= period - 1:
        levels = sums.sum(axis=0) - correlated(counts, means)
        errors -= (levels**2 / np.maximum(counts.sum(axis=0), 1)).sum(axis=1)
    return int(errors.argmin()) if errors.min() < 0.85 * errors[0] else 0


def _likely_periods(grid: np.ndarray) -> set[int]:
    """The period at whose multiples the autocovariance stands out most, and its divisors."""

    def lagged(values: np.ndarray) -> np.ndarray:
        size = fft.next_fast_len(2 * len(values))
        return fft.irfft((np.abs(fft.rfft(values, size, axis=0)) ** 2).sum(axis=1), size)

    pairs = lagged(~np.isnan(grid))[: len(grid)].round()
    covariance = lagged(np.nan_to_num(grid))[: len(grid)] / np.maximum(pairs, 1)
    running = np.append(0, np.cumsum(covariance))
    heights = np.zeros(len(grid) // MIN_CYCLES + 1)
    for period in range(2, len(heights)):
        lags = np.arange(period, len(grid) * 3 // 4, period)
        first = lags - period // 2
        around = (running[first + period] - running[first]) / period
        heights[period] = (covariance[lags] - around) @ pairs[lags] / max(pairs[lags].sum(), 1)
    best = 2 + int(heights[2:].argmax())
    # A week of days also repeats by the day.
    parts = {round(best / count) for count in range(1, best // 2 + 1)}
    fitting = [
        period
        for period in sorted(parts)
        if abs(period * round(best / period) - best) <= 0.005 * best
        and heights[period] > 0.4 * heights[best]
    ]
    return {best, *fitting[:4]}


def _explained(grid: np.ndarray, period: int, searched: bool) -> float:
    """The variance that all cycles share, or 0 if it could be chance."""
    seen = ~np.isnan(grid)
    totals, counts = uniform_filter1d(np.array([np.nan_to_num(grid), seen]), period, axis=1)
    # Each reading is set against the others around it, or sparse ones would cancel themselves.
    others = period * counts - 1
    swings = grid - (period * totals - grid) / np.where(others > 0.5, others, np.nan)
    padded = np.pad(swings, ((0, -len(grid) % period), (0, 0)), constant_values=np.nan)
    cycles = padded.reshape(-1, period, grid.shape[1])
    known = (~np.isnan(cycles)).astype(float)
    cycles = np.nan_to_num(cycles)
    # Each cycle's products with all the others. Nodes move together, so cycles are the trials.
    products = (cycles * (cycles.sum(axis=0) - cycles)).sum(axis=(1, 2))
    pairs = (known * (known.sum(axis=0) - known)).sum(axis=(1, 2))
    if np.count_nonzero(pairs) < MIN_CYCLES:
        return 0.0
    each = products[pairs > 0] / pairs[pairs > 0]
    shared = products.sum() / pairs.sum()
    # Among the many periods of a search, a few cycles often agree by chance.
    is_clear = shared > (8 + 40 * searched / (len(each) - 1)) * each.std(ddof=1) / np.sqrt(
        len(each)
    )
    return shared if is_clear and shared > MIN_EXPLAINED * np.nanmean(swings**2) else 0.0
