"""What training signals show about each node's values: their usual range and natural bounds."""

from dataclasses import dataclass

import numpy as np

from graphdl.samples import spaced_indices

MAX_SAMPLE_ROWS, MAX_SAMPLE_VALUES = 1024, 2**21
# The share of a node's readings that lies beyond each end of its usual range.
TAIL = 0.05
MIN_READINGS = 20
# A wild reading is this many usual ranges outside, which is 26 sd for Gaussian readings,
WILD_DISTANCE = 8.0
# and this many times as far outside as any sound one, which spares heavy tails.
WILD_FACTOR = 4.0
# Readings pile up at a bound if at least this share of them equal it.
PILE_SHARE = 0.02


@dataclass(eq=False)
class Ranges:
    """Each node's usual range, `low` to `high`, and its bounds, which are infinite if it has none.

    `wild_distance` counts usual ranges. `angles` marks the nodes that are directions in degrees.
    """

    low: np.ndarray
    high: np.ndarray
    wild_distance: float
    floor: np.ndarray
    ceiling: np.ndarray
    angles: np.ndarray

    @classmethod
    def learn(cls, signals: np.ndarray) -> tuple["Ranges", np.ndarray]:
        """Return the ranges, and the signals with NaN for wild readings (a copy, if any are)."""
        n_rows, n_nodes = signals.shape
        size = min(MAX_SAMPLE_ROWS * n_nodes, max(MAX_SAMPLE_VALUES, 64 * n_nodes))
        sample = signals[spaced_indices(n_rows, n_nodes, size)]
        sample.sort(axis=0)
        counts = np.count_nonzero(~np.isnan(sample), axis=0)
        low, median, high = (
            sample[np.rint(share * np.maximum(counts - 1, 0)).astype(int), np.arange(n_nodes)]
            for share in (TAIL, 0.5, 1 - TAIL)
        )
        known = (counts >= MIN_READINGS) & (high > low)
        unbounded = np.full(n_nodes, np.inf)
        ranges = cls(
            np.where(known, low, -unbounded),
            np.where(known, high, unbounded),
            WILD_DISTANCE,
            -unbounded,
            unbounded,
            np.zeros(n_nodes, dtype=bool),
        )
        extremes = _extremes(signals)
        ranges.wild_distance = ranges._wild_distance(signals, extremes)
        any_far = (ranges._distances(extremes) > ranges.wild_distance).any()
        tamed = ranges.tamed(signals) if any_far else signals
        least, most = extremes if tamed is signals else _extremes(tamed)
        ranges.angles = _angle_nodes(tamed, least, most)
        floor = _piled_up(sample, counts, least)
        floor[np.isinf(floor) & _rests_on_zero(sample, least, low, median, high)] = 0.0
        ceiling = _piled_up(-sample, counts, -most)
        bounded = (most > least) & ~ranges.angles
        ranges.floor = np.where(bounded, _shared(floor, least, high - low), -np.inf)
        ranges.ceiling = np.where(bounded, -_shared(ceiling, -most, high - low), np.inf)
        return ranges, tamed

    def tamed(self, signals: np.ndarray, margin: float = 0.0) -> np.ndarray:
        """`signals` itself, or a copy with NaN in place of its wild readings.

        Several different far values in a row are an event, and in a column a change of level.
        Noise may have moved a sound reading by `margin`.
        """
        reach = self.wild_distance * (self.high - self.low) + margin
        lowest, highest = self.low - reach, self.high + reach
        least, most = _extremes(signals)
        nodes = np.flatnonzero((least < lowest) | (most > highest))
        if not len(nodes):
            return signals
        suspects = signals[:, nodes]
        rows, places = np.nonzero((suspects < lowest[nodes]) | (suspects > highest[nodes]))
        columns = nodes[places]
        values = signals[rows, columns]
        wild = _distinct_with(rows, values) <= 2
        n_readings = np.count_nonzero(~np.isnan(suspects), axis=0)[places]
        most_wild = np.maximum(np.where(n_readings > 3, 2, 1), 0.01 * n_readings)
        wild &= _distinct_with(columns, values) <= most_wild
        if not wild.any():
            return signals
        signals = signals.copy()
        signals[rows[wild], columns[wild]] = np.nan
        return signals

    def _distances(self, rows: np.ndarray, nodes: np.ndarray | slice = slice(None)) -> np.ndarray:
        """How many usual ranges each value lies outside; NaN for a node without a range."""
        low, high = self.low[nodes], self.high[nodes]
        with np.errstate(invalid="ignore", over="ignore"):
            return np.maximum(low - rows, rows - high) / (high - low)

    def _wild_distance(self, signals: np.ndarray, extremes: np.ndarray) -> float:
        """Look for a void among the distances of all nodes' outlying readings."""
        near = WILD_DISTANCE / WILD_FACTOR
        nodes = np.flatnonzero((self._distances(extremes) > near).any(axis=0))
        distances = self._distances(signals[:, nodes], nodes)
        ladder = np.sort(np.append(distances[distances > near], near))
        farthest = np.fmax.reduce(distances, axis=1, initial=0.0)
        sound = ladder[-1]
        for rung in ladder[:-1][ladder[1:] > WILD_FACTOR * ladder[:-1]][::-1]:
            if np.count_nonzero(farthest > rung) <= TAIL * len(signals):
                sound = rung
        return float(WILD_FACTOR * sound)


def angle_nodes(signals: np.ndarray) -> np.ndarray:
    """Which columns are directions in degrees, from 0 to 360 or from -180 to 180.

    >>> angle_nodes(np.array([[350, 10], [5, 120], [355, 350], [2, 200], [358, 0.0]]))
    array([ True, False])
    """
    return _angle_nodes(signals, *_extremes(signals))


def _angle_nodes(signals: np.ndarray, least: np.ndarray, most: np.ndarray) -> np.ndarray:
    """A direction often leaps from one end to the other, by what is a usual step on the circle."""
    in_range = ((least >= 0) & (most <= 360)) | ((least >= -180) & (most <= 180))
    angles = in_range & (most - least >= 330)
    for node in np.flatnonzero(angles):
        column = signals[~np.isnan(signals[:, node]), node]
        steps = np.abs(np.diff(column))
        wraps, usual = steps[steps > 270], np.minimum(steps, 360 - steps)
        angles[node] = (
            len(wraps) >= max(3, np.count_nonzero(usual > 90) / 2)
            and np.median(360 - wraps) <= 3 * np.quantile(usual, 0.75)
            and min(np.mean(column < least[node] + 45), np.mean(column > most[node] - 45)) > 0.02
            # A machine that is either off or at full power leaps too.
            and np.mean(column == least[node]) < 0.25
        )
    return angles


def _extremes(signals: np.ndarray) -> np.ndarray:
    return np.array([np.fmin.reduce(signals), np.fmax.reduce(signals)], dtype=float)


def _distinct_with(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each value, the number of different values in its group."""
    pairs = np.unique(np.column_stack([groups, values]), axis=0)
    return np.bincount(pairs[:, 0].astype(int))[groups]


def _piled_up(sample: np.ndarray, counts: np.ndarray, least: np.ndarray) -> np.ndarray:
    """The least value where it is frequent, and clearly more so than the next; else -inf."""
    piled = np.count_nonzero(sample == least, axis=0)
    nodes = np.flatnonzero(piled >= np.maximum(5, PILE_SHARE * counts))
    values = sample[:, nodes]
    above = np.min(values, axis=0, where=values > least[nodes], initial=np.inf)
    beside = np.count_nonzero(values == above, axis=0)
    nodes = nodes[(beside > 0) & (piled[nodes] - beside > 2 * np.sqrt(piled[nodes] + beside))]
    floor = np.full(len(least), -np.inf)
    floor[nodes] = least[nodes]
    return floor


def _rests_on_zero(
    sample: np.ndarray, least: np.ndarray, low: np.ndarray, median: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """Amounts and counts come near zero, and lean towards it, touch it or are whole.

    The coldest of some thermometers may do the last two by chance, so most nodes must agree.
    """
    near = (least >= 0) & (least <= (high - low) / 4)
    whole = near.copy()
    whole[near] = ~(sample[:, near] % 1 > 0).any(axis=0)
    leaning = near & (median - low < 0.7 * (high - median))
    likely = leaning | whole | (least == 0)
    return likely if 2 * np.count_nonzero(likely) >= len(likely) else leaning


def _shared(floor: np.ndarray, least: np.ndarray, width: np.ndarray) -> np.ndarray:
    """Lend the commonest floor to the nodes that have none, and come near it without crossing."""
    values, counts = np.unique(floor[np.isfinite(floor)], return_counts=True)
    if not len(values) or 4 * counts.max() < len(floor):
        return floor
    common = values[counts.argmax()]
    return np.where(np.isinf(floor) & (least >= common) & (least <= common + width), common, floor)
