"""Finding the numbers that stand for "no reading", such as -999 among temperatures."""

import numpy as np

# With fewer distinct values, a column has levels, and a rare level is a reading.
_MIN_DISTINCT = 10
# A mark is one of the outermost few distinct values, and is compared with the next few.
_OUTERMOST, _TAIL = 3, 4
_BLOCK_CELLS, _SAMPLE_ROWS = 500_000, 4000

_NINES = [
    float("9" * digits + end) for digits in range(3, 11) for end in ("", ".9", ".99", ".999", ".25")
]
_FULL_SCALE = [2.0**bits - less for bits in (15, 16, 31, 32) for less in (0, 1)]
_LONG_CODES = [*_NINES, *_FULL_SCALE, 3276.7, 3276.8, 6553.5, 6999, 7999, 8888]
_SHORT_CODES = [99, 99.9, 99.99, 255]
_HUGE = 1e30  # NetCDF's 9.96921e36, and the largest float32


def find_marks(values: np.ndarray) -> np.ndarray:
    """Which cells of a matrix hold a mark: a repeated value far outside its column's others.

    The distance must exceed both the spread of the other values and the length of their tail,
    so heavy tails and values that pile up at a bound are readings. Less distance is asked of
    the codes that loggers use, and of a value that is a mark in another column.

    >>> column = np.r_[np.arange(20.0), -999, -999]
    >>> column[find_marks(column[:, None])[:, 0]].tolist()
    [-999.0, -999.0]
    """
    marks = np.zeros(values.shape, dtype=bool)
    if not values.size or (len(values) > 4 * _SAMPLE_ROWS and _has_no_void(values)):
        return marks
    width = max(_BLOCK_CELLS // len(values), 1)
    blocks = [_outermost(values[:, at : at + width]) for at in range(0, values.shape[1], width)]
    value, count, share, distance, tail, spread, n_distinct = np.concatenate(blocks, axis=-1)

    size = np.abs(value)
    rounded = np.minimum(size, _HUGE).astype(np.float32)  # A code may have been a float32.
    long_code = np.isin(rounded, np.array([*_LONG_CODES, _HUGE], dtype=np.float32))
    short_code = np.isin(rounded, np.array(_SHORT_CODES, dtype=np.float32))
    # The only negative value of a column, and a whole number, such as -200 or -1.
    wrong_sign = (value < 0) & (value == np.round(value)) & (value + distance >= 0)
    needed = np.select(
        [wrong_sign, long_code | short_code, value == 0],
        [np.maximum(factor * spread, 3 * tail) for factor in (1 / 3, 1, 1.5)],
        np.maximum(2 * spread, 10 * tail),
    )
    far = (distance > needed) & (n_distinct >= _MIN_DISTINCT)
    # A rare level may be 999, but is not -999 or 9999. The rest may be a single value, or none.
    far |= (
        long_code & ((value < 0) | (size > 1000)) & (distance > 0.9 * size) & (spread < size / 10)
    )
    # Something that is switched off reads 0 much of the time.
    plausible = (value != 0) | (share < 1 / 3)
    far_values, n_columns = np.unique(value[far], return_counts=True)
    # Two outliers of a heavy tail are equal now and then, but seldom at a round number.
    is_round = short_code | wrong_sign | (value % 100 == 0)
    repeated = (count > 2) | is_round & ((count > 1) | np.isin(value, far_values[n_columns > 1]))
    repeated |= long_code & ((count > 1) | (distance > np.maximum(5 * spread, 10 * tail)))
    is_mark = far & repeated & plausible
    apart = distance > np.where(value == 0, np.maximum(spread / 2, tail), tail)
    apart &= (n_distinct >= _MIN_DISTINCT) | (n_distinct == 1) | (distance > 10 * spread)
    is_mark |= np.isin(value, value[is_mark]) & apart & plausible
    for place, column in np.argwhere(is_mark):
        marks[:, column] |= values[:, column] == value[place, column]
    return marks


def _has_no_void(values: np.ndarray) -> bool:
    """Whether a sample and the extremes leave no room for a mark, which saves sorting it all."""
    extremes = [np.fmin.reduce(values), np.fmax.reduce(values)]
    sample = np.sort(np.vstack([values[:: len(values) // _SAMPLE_ROWS], *extremes]), axis=0)
    *_, spread, n_distinct = _outermost(sample)[:, 0]
    crosses_zero = (sample[:-1] < 0) & (sample[1:] >= 0)
    voids = np.diff(sample, axis=0) > np.where(crosses_zero, 0.2, 0.6) * spread
    return not voids.any() and bool((n_distinct >= _MIN_DISTINCT).all())


def _outermost(values: np.ndarray) -> np.ndarray:
    """Seven measures of the lowest and highest distinct values: measure x place x column."""
    ordered = np.array(values.T, dtype=float, order="C")
    ordered.sort(axis=1)
    known = ~np.isnan(ordered)
    is_first = known.copy()
    is_first[:, 1:] &= ordered[:, 1:] != ordered[:, :-1]
    n_known, n_distinct = np.count_nonzero(known, axis=1), np.count_nonzero(is_first, axis=1)
    firsts = np.append(np.flatnonzero(is_first), 0)
    offsets = np.cumsum(n_distinct) - n_distinct
    last = np.maximum(n_distinct - 1, 0)

    def position(rank: np.ndarray) -> np.ndarray:
        return firsts[offsets + np.clip(rank, 0, last)]

    def level(rank: np.ndarray) -> np.ndarray:
        return ordered.ravel()[position(rank)]

    depth = np.tile(np.arange(_OUTERMOST), 2)[:, None]
    inward = np.repeat([1, -1], _OUTERMOST)[:, None]
    rank = np.where(inward > 0, depth, last - depth)
    value = np.where((depth < last) | (depth == 0) & (n_known > 0), level(rank), np.nan)
    column_ends = np.arange(len(ordered)) * ordered.shape[1] + n_known
    count = np.where(rank < last, position(rank + 1), column_ends) - position(rank)
    inner, outer = level(rank + inward), level(rank - inward)
    # A mark stands alone, where the peak of a storm has other high values beside it.
    distance = np.minimum(
        np.where(last > 0, np.abs(value - inner), np.inf),
        np.where((depth > 0) & (np.abs(outer) < 10 * np.abs(inner)), np.abs(value - outer), np.inf),
    )
    tail = np.abs(inner - level(rank + inward * (1 + _TAIL)))
    trim = np.maximum(n_distinct // 20, np.where(n_distinct < _MIN_DISTINCT, 2, 1))
    spread = np.maximum(level(last - trim) - level(trim), 0)
    share = count / np.maximum(n_known, 1)
    return np.array(np.broadcast_arrays(value, count, share, distance, tail, spread, n_distinct))
