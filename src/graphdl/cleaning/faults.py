"""Finding stuck sensors, spikes and offsets in a record, with no clean record to learn from.

Each threshold is a multiple of a spread that is measured on the node itself.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from graphdl.cleaning.flags import Flag, runs_of
from graphdl.cleaning.neighbours import Neighbourhood
from graphdl.samples import spaced_indices

MIN_READINGS = 30
# A stuck run is twice the node's fourth longest, but within these limits; and it is this many
# times the 95th centile of its runs, which spares coarse sensors.
STUCK_STEPS, STUCK_FACTOR = (8, 24), 4
# A spike stands out by this many standard deviations of the node. It also lies this many steps
# into the tail of the node's surprises, each step being that from their 85th to their 95th centile.
SPIKE_SIZE, SPIKE_FACTOR = 1.5, 8.0
# An offset is at least this many standard deviations of the node, and of its usual drift.
OFFSET_SIZE, OFFSET_FACTOR = 0.55, 5.0
OFFSET_WINDOW_SHARE, MIN_OFFSET_WINDOW, MAX_OFFSET_WINDOW = 1 / 12, 12, 1000
OFFSET_ROUNDS = 3
MIN_LEVELS = 8


def fault_flags(readings: np.ndarray) -> np.ndarray:
    """A `Flag` for each cell of rows in time order. Gaps and sound readings get `KEPT`."""
    flags = np.zeros(readings.shape[::-1], dtype=np.uint8)
    around = Neighbourhood(readings)
    nodes = np.flatnonzero(around.trusted.sum(axis=1) >= MIN_READINGS).tolist()
    for node in nodes:
        stuck = _stuck(readings, node, around.neighbours[node])
        flags[node, stuck] = Flag.STUCK
        around.distrust(node, stuck)
    # All are judged before any is distrusted, since a spike that neighbours share is an event.
    for node, spikes in [(node, _spikes(around, node)) for node in nodes]:
        flags[node, spikes] = Flag.SPIKE
        if len(spikes):
            around.distrust(node, spikes)
    # With two nodes, nothing tells which of them has moved.
    for offset in _offsets(around, nodes) if len(nodes) > 2 else ():
        cells = flags[offset.node, offset.start : offset.stop]
        seen = ~np.isnan(readings[offset.start : offset.stop, offset.node])
        cells[seen & (cells == Flag.KEPT)] = Flag.OFFSET
    return flags.T


def _stuck(readings: np.ndarray, node: int, neighbours: np.ndarray) -> np.ndarray:
    """The rows that repeat a reading for far longer than the node otherwise does."""
    rows = np.flatnonzero(~np.isnan(readings[:, node]))
    values = readings[rows, node]
    starts = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
    lengths = np.diff(starts, append=len(values))
    at_rest = np.isin(values[starts], [0, values.min(), values.max()])
    stuck = [rows[:0]]
    if np.count_nonzero(~at_rest) < MIN_READINGS // 2:
        return stuck[0]
    ordered = np.sort(lengths[~at_rest])
    habitual = np.clip(2 * ordered[-4], *STUCK_STEPS)
    longest = max(habitual, STUCK_FACTOR * np.quantile(ordered, 0.95))
    for run in np.flatnonzero(lengths >= longest):
        span = rows[starts[run] : starts[run] + lengths[run]]
        if at_rest[run]:
            # Rain rests at 0 and humidity at 100, at other times too or at other nodes too.
            elsewhere = np.count_nonzero(values == values[starts[run]]) - len(span)
            changes = np.diff(readings[np.ix_(span, neighbours)], axis=0)
            if elsewhere > 0.02 * len(values) or (changes == 0).sum() > 0.3 * changes.size:
                continue
        # The first of the run is the last sound reading, unless the sensor dropped to rest.
        stuck.append(span if at_rest[run] else span[1:])
    return np.concatenate(stuck)


def _standing_out(series: np.ndarray) -> np.ndarray:
    return series - median_filter(series, 5, mode="mirror")


def _spikes(around: Neighbourhood, node: int) -> np.ndarray:
    """The rows at which a reading departs both from those beside it in time and from neighbours."""
    series, trusted = around.series[node], around.trusted[node]
    own, unexplained = _standing_out(series), _standing_out(around.residuals(node))
    # Dry spells are never surprising, and would make every shower look like a spike.
    moving = trusted & (np.diff(series, prepend=np.nan) != 0)
    if np.count_nonzero(moving) < MIN_READINGS // 2:
        moving = trusted
    # A neighbour's spike is in the residual too, but not in the node's own series.
    surprises = np.minimum(np.abs(own), np.abs(unexplained))
    common, rare = np.quantile(surprises[moving], [0.85, 0.95])
    step = max(rare - common, common / 3)  # The two may be equal for counts.
    size = np.minimum(np.abs(own), np.sign(own) * unexplained)
    rows = np.flatnonzero(trusted & (size > max(SPIKE_SIZE, common + SPIKE_FACTOR * step)))
    window = np.clip(rows[:, None] + np.arange(-2, 3), 0, len(series) - 1)
    others = around.series[around.neighbours[node][:, None, None], window]
    alike = (others[:, :, 2] - np.median(others, axis=2)) / own[rows]
    return rows[np.count_nonzero(alike > 0.5, axis=0) < 2]


@dataclass(frozen=True)
class _Offset:
    node: int
    start: int
    stop: int
    clarity: float


def _offsets(around: Neighbourhood, judged: list[int]) -> list[_Offset]:
    """A node with an offset also shifts its neighbours' residuals, so the clearest go first."""
    found: list[_Offset] = []
    nodes = judged
    for _ in range(OFFSET_ROUNDS):
        suspects = {node: shifts for node in nodes if (shifts := _shifts(around, node))}
        clearest = [
            offset
            for node, shifts in suspects.items()
            for offset in shifts
            if not any(
                rival.clarity > offset.clarity
                and rival.start < offset.stop
                and offset.start < rival.stop
                for other in around.neighbours[node]
                for rival in suspects.get(other, ())
            )
        ]
        for offset in clearest:
            around.distrust(offset.node, slice(offset.start, offset.stop))
        found += clearest
        mended = [offset.node for offset in clearest]
        affected = np.count_nonzero(np.isin(around.neighbours, mended), axis=1)
        nodes = [node for node in judged if node in suspects or affected[node]]
    return found


def _shifts(around: Neighbourhood, node: int) -> list[_Offset]:
    """The stretches in which the node's residual steps to another level and stays there."""
    rows = np.flatnonzero(around.trusted[node])
    if len(rows) < 4 * MIN_OFFSET_WINDOW or _has_few_levels(around.series[node, rows]):
        return []
    residuals = around.residuals(node)[rows]
    window = int(np.clip(OFFSET_WINDOW_SHARE * len(rows), MIN_OFFSET_WINDOW, MAX_OFFSET_WINDOW))
    residuals -= np.median(residuals)
    level = median_filter(residuals, window | 1, mode="reflect")
    drift = 1.483 * np.median(np.abs(level))
    least = max(OFFSET_SIZE, OFFSET_FACTOR * drift)
    shifts = []
    for sign in (1, -1):
        signed, done = sign * residuals, 0
        for first, last in zip(*runs_of(sign * level > least), strict=True):
            if last <= done:
                continue
            size = np.median(signed[first:last]) if last - first > window else least
            start, stop = _extent(signed, max(size, least), (first + last) // 2, done)
            size = np.median(signed[start:stop])
            if stop - start >= window and size > least and _is_abrupt(signed, start, stop, size):
                scatter = np.median(np.abs(signed[start:stop] - size)) + drift + 1e-3
                shifts.append(_Offset(node, rows[start], rows[stop - 1] + 1, size / scatter))
                done = stop
    return shifts


def _has_few_levels(values: np.ndarray) -> bool:
    """A switch or a setting steps from one level to another by its nature."""
    return len(np.unique(values[spaced_indices(len(values), 1, 500)])) < MIN_LEVELS


def _extent(residuals: np.ndarray, size: float, middle: int, earliest: int) -> tuple[int, int]:
    """The stretch round `middle` whose residuals are most clearly nearer to `size` than to 0."""
    middle = max(middle, earliest)
    votes = np.concatenate([[0], np.cumsum(residuals.clip(0, size) - size / 2)])
    start = earliest + int(votes[earliest : middle + 1].argmin())
    return start, middle + 1 + int(votes[middle + 1 :].argmax())


def _is_abrupt(residuals: np.ndarray, start: int, stop: int, size: float) -> bool:
    """A season comes and goes by degrees, and a fault at a stroke."""
    reach = max(3, (stop - start) // 6)
    steps = [
        np.median(inside) - np.median(outside)
        for inside, outside in (
            (residuals[start : start + reach], residuals[max(start - reach, 0) : start]),
            (residuals[stop - reach : stop], residuals[stop : stop + reach]),
        )
        if len(outside)
    ]
    return max(steps, default=0) > 0.8 * size
