"""Columns that count or time the rows without giving a date: seconds, years, record numbers."""

import numpy as np
import pandas as pd

from graphdl.data.cells import words
from graphdl.data.columns import has_identifier_name
from graphdl.data.dates import DAY, is_time_of_day, read_times_of_day
from graphdl.data.numeric_times import PROBE_ROWS, TIME_NAMES, YEARS, is_monotonic, is_steady
from graphdl.data.sheet import Sheet
from graphdl.data.times import Times

_TIMELY = TIME_NAMES | {"year", "month", "week", "day", "hour", "minute", "second", "weekday"}


def index_columns(sheet: Sheet, columns: list[int], times: Times | None) -> list[int]:
    """Those of `columns` that are an index, by their even steps or by their name."""
    found = {c for c in columns if c in sheet.text and is_time_of_day(sheet.text[c])}
    columns = [column for column in columns if sheet.has_numbers[column]]
    found.update(c for c in columns if sheet.names[c].casefold() in _TIMELY)
    is_first = columns[:1] == [0]
    if sheet.n_rows > 5:
        probe = sheet.values[:PROBE_ROWS, columns]
        even = [c for c in np.compress(_counts(probe), columns) if _counts(sheet.values[:, [c]])]
        # Where most columns rise, they are meters.
        found.update(c for c in even if 2 * len(even) <= len(columns) or not (c or times))
        n_rising = (np.diff(probe, axis=0) >= 0).all(axis=0).sum()
        may_time = is_first and not times and sheet.n_rows >= 20 and 2 * n_rising <= len(columns)
        if may_time and is_monotonic(sheet.values[:, 0]):
            found.add(0)
    if is_first:
        name = words(sheet.names[0]) or [""]
        timely = (name[0] in _TIMELY or name == ["t"]) and is_steady(sheet.values[:, 0])
        identifies = has_identifier_name(sheet, 0) and not any(map(str.isdecimal, name))
        found.update([0] * (timely or identifies or sheet.is_unnamed(0)))
    if times and times.dated and sheet.n_rows >= 10:
        found.update(np.compress(_repeats_the_date(sheet, columns, times), columns))
    return sorted(map(int, found))


def best_index(sheet: Sheet, columns: list[int]) -> Times | None:
    """The one of `index_columns` that tells the time. An identifier tells nothing of it."""
    usable = []
    for column in columns:
        clock, is_text = sheet.values[:, column].copy(), not sheet.has_numbers[column]
        if is_text:
            clock = np.unwrap(read_times_of_day(sheet.text[column])[0], period=DAY)
        if np.isfinite(clock).all() and (is_text or not has_identifier_name(sheet, column)):
            usable.append(Times({column: "" if is_text else 1.0}, clock, dated=False))
    if len(usable) == 1:
        (only,) = usable
        if is_steady(only.clock) or sheet.names[only.column].casefold() in TIME_NAMES:
            return only
    return next((times for times in usable if is_monotonic(times.clock)), None)


def table_index(sheet: Sheet, columns: list[int]) -> Times | None:
    """In a table, an index is the time only if it is called so or counts years."""

    def is_time(column: int) -> bool:
        values, name = sheet.values[:, column], words(sheet.names[column]) or [""]
        are_years = YEARS[0] <= values.min() <= values.max() <= YEARS[1]
        return (name[0] in {"t", *_TIMELY} - {"sample"} or are_years) and is_monotonic(values)

    return best_index(sheet, list(filter(is_time, index_columns(sheet, columns, None))))


def _counts(values: np.ndarray) -> np.ndarray:
    """Which columns move in even steps. A counter of records may skip more often."""
    moves = np.diff(values, axis=0)
    usual = np.sort(moves, axis=0)[len(moves) // 2]
    share = (np.abs(moves - usual) < 1e-3 * np.abs(usual)).mean(axis=0)
    return (share >= 0.9) | (
        (share >= 0.6) & (np.abs(usual) == 1) & (moves * usual > 0).all(axis=0)
    )


def _repeats_the_date(sheet: Sheet, columns: list[int], times: Times) -> np.ndarray:
    """Which columns are a part of the date, such as its month."""
    step = sheet.n_rows // PROBE_ROWS + 1
    when = pd.to_datetime((times.clock + times.zones)[::step], unit="s")
    parts = [when.year, when.month, when.day, when.day_of_year, when.hour, when.minute]
    parts += [when.day_of_week, when.day_of_week + 1]
    probe, same = sheet.values[::step][:, columns], np.zeros(len(columns), dtype=bool)
    for part in parts:
        same |= (probe == np.c_[part]).all(axis=0) & (part.nunique() > 1)
    return same
