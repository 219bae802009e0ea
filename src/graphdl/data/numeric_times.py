"""Times that are written as numbers: 2023051300, year and month columns, Unix time.

Numbers are taken for a time when they fit a calendar or rise steadily. Where they leave doubt,
the column's name may settle it, and a column that the user names needs no proof.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np
import pandas as pd

from graphdl.data.cells import words
from graphdl.data.columns import has_identifier_name
from graphdl.data.dates import DAY
from graphdl.data.orientation import names_nodes
from graphdl.data.sheet import Sheet

Found = tuple[dict[int, str | float], np.ndarray]

TIME_NAMES = {"time", "timestamp", "date", "datetime", "epoch", "step", "timestep", "sample"}
_CALENDAR_NAMES = {"year": "Y", "month": "m", "day": "dj"}
YEARS = (1700, 2200)
_COMPACT = {6: ["Ym", "ymd"], 7: ["Yj"], 8: ["Ymd"], 10: ["YmdH"], 12: ["YmdHM"], 14: ["YmdHMS"]}
_DIGITS = {"Y": 4, "j": 3}
_SECONDS = {"H": 3600, "M": 60, "S": 1}
# The columns around a year's, each with its place counted from the year's.
_CALENDARS = [("Ym", 0), ("mY", -1), ("Yj", 0), ("Ymd", 0), ("dmY", -2), ("mdY", -2)]
# The fields of a column of the time of day, the seconds in which they come round, and its names.
_PARTS_OF_DAY = [
    ("H", DAY, {"hour", "hours", "hr", "hh", "h", "time"}),
    ("HM", DAY, {"hhmm", "hour", "time"}),
    ("HMS", DAY, {"hhmmss", "time"}),
    ("M", 3600, {"minute", "minutes", "min", "mm"}),
    ("S", 60, {"second", "seconds", "sec", "ss"}),
]
PROBE_ROWS = 64


def is_steady(clock: np.ndarray) -> bool:
    """Whether nearly every move is in one direction. A long table starts anew for each sensor."""
    moves = np.diff(clock)
    rises, falls = np.count_nonzero(moves > 0), np.count_nonzero(moves < 0)
    return bool(np.maximum(rises, falls) >= 0.85 * np.maximum(rises + falls, 1))


def calendar_dates(sheet: Sheet, columns: list[int], named: bool) -> Iterator[Found]:
    """Dates as one number, such as 20230513, or as a year's column and those beside it."""
    low, high, whole = _probe(sheet, columns)
    usable = {column for column, is_whole in zip(columns, whole, strict=True) if is_whole}
    for place in np.flatnonzero(whole & (low >= YEARS[0])):
        column, n_digits = columns[place], len(f"{low[place]:.0f}")
        if high[place] <= YEARS[1]:
            tries = [
                dict(zip(columns if named else count(column + shift), roles, strict=False))
                for roles, shift in _CALENDARS
            ]
        else:
            tries = [{column: roles} for roles in _COMPACT.get(n_digits, ())]
        found: list[Found] = []
        for roles in filter(usable.issuperset, tries):
            fields: dict[str, np.ndarray] = {}
            for part, its_roles in roles.items():
                fields |= _split(sheet.values[:, part], its_roles)
            clock = _calendar(fields)
            if clock is not None and (named or _is_calendar(sheet, roles, fields, clock)):
                found.append(({c: _layout(each) for c, each in roles.items()}, clock))
        if found:  # The fewest columns that tell the most rows apart, or all that were named.
            yield max(found, key=lambda each: (named * len(each[0]), len(pd.unique(each[1]))))


def parts_of_day(
    sheet: Sheet, wall: np.ndarray, taken: list[int], columns: list[int], named: bool
) -> Found:
    """Columns of hours, minutes and seconds that tell apart the rows of one date."""
    layouts: dict[int, str | float] = {}
    total = np.zeros(len(wall))
    if not named and ((np.diff(wall) > 0).all() or (np.diff(wall) < 0).all()):
        return layouts, total
    for roles, cycle, names in _PARTS_OF_DAY:
        if np.any((wall + total) % cycle > 0):
            continue
        for column in columns:
            used = [*taken, *layouts]
            trusted = named or bool(names.intersection(words(sheet.names[column])))
            beside = min(used) - 1 <= column <= max(used) + 1 and not _identifies(sheet, column)
            if column in used or not (trusted or beside):
                continue
            fields = _split(sheet.values[:, column], roles)
            seconds = _time_of_day(fields)
            if not (seconds <= cycle).all() or (len(roles) > 1 and fields[roles[0]].max() < 1):
                continue
            levels = np.unique(seconds)
            comes_round = len(levels) > 1 and np.ptp(levels) + np.diff(levels).min() >= cycle
            comes_round = comes_round and is_steady(wall + total + seconds)
            tells_apart = len(pd.unique(wall + total + seconds)) > len(pd.unique(wall + total))
            if named or (tells_apart and (trusted or comes_round)):
                layouts[column] = _layout(roles)
                total += seconds
                break
    return layouts, total


def counted_dates(sheet: Sheet, columns: list[int], named: bool, alone: bool) -> Iterator[Found]:
    """Unix time, in seconds or their thousandths, and a spreadsheet's day numbers.

    If the file has no other date, so that these stand `alone`, their steps need not be even.
    """
    low, high, _ = _probe(sheet, columns)
    counts = [(5e8 * 1000**power, 5e9 * 1000**power, 1000.0**-power, 0) for power in range(4)]
    for least, most, unit, origin in [*counts, (2e4, 8e4, DAY, -25_569 * DAY)]:
        fitting = [columns[place] for place in np.flatnonzero((low > least) & (high < most))]
        for column in fitting:
            name, values = set(words(sheet.names[column])), sheet.values[:, column]
            if unit == DAY:  # As mere numbers, these cannot be told from an index.
                is_time = bool(name & {"date", "datetime"})
            else:
                is_time = named or bool(name & TIME_NAMES)
                if 2 * len(fitting) <= len(columns) and not _identifies(sheet, column):
                    is_time |= _ticks(values, alone and 1e9 < values[0] * unit < 2.2e9)
            if is_time and values.min() > least:
                seconds = np.round(values * unit, 3 if unit == DAY else 6)
                yield {column: float(unit)}, seconds + origin


def is_monotonic(values: np.ndarray) -> bool:
    moves = np.diff(values)
    return bool((moves > 0).all() or (moves < 0).all())


def _probe(sheet: Sheet, columns: list[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For some rows: each column's least and greatest value, and whether all are whole."""
    values = sheet.values[:: sheet.n_rows // PROBE_ROWS + 1][:, columns]
    return values.min(axis=0), values.max(axis=0), (values == np.floor(values)).all(axis=0)


def _even_share(values: np.ndarray, tolerance: float) -> float:
    moves = np.diff(values)
    usual = np.sort(moves)[len(moves) // 2] if len(moves) else 0
    return float(np.mean(np.abs(moves - usual) < tolerance * abs(usual))) if usual else 0.0


def _ticks(values: np.ndarray, may_be_uneven: bool) -> bool:
    distinct = np.unique(values)
    is_even = may_be_uneven or _even_share(distinct, 0.1) > 0.5
    return len(distinct) > 5 and is_steady(values) and bool(is_even)


def _identifies(sheet: Sheet, column: int) -> bool:
    return names_nodes(sheet, column) or has_identifier_name(sheet, column)


def _is_calendar(
    sheet: Sheet, roles: dict[int, str], fields: dict[str, np.ndarray], clock: np.ndarray
) -> bool:
    """Whether numbers that fit a calendar do not do so by chance."""
    if len(roles) == 1 and "Y" in fields and "d" in fields:
        return True
    said = [_CALENDAR_NAMES.get(sheet.names[column].casefold(), "") for column in roles]
    if len(roles) > 1 and all(said):
        return all(role in meant for role, meant in zip(roles.values(), said, strict=True))
    # A field comes round before the next larger one moves on, unlike the number of a station.
    for larger, role, last in [("Y", "m", 10), ("m", "d", 26), ("Y", "j", 300)]:
        moves_on = {larger, role} <= fields.keys() and np.ptp(fields[larger]) > 0
        if moves_on and fields[role].max() < last:
            return False
    distinct = np.unique(clock)
    return len(distinct) > 1 and is_steady(clock) and _even_share(distinct, 0.12) >= 0.5


def _layout(roles: str) -> str:
    return "".join(f"%{role}" for role in roles)


def _split(values: np.ndarray, roles: str) -> dict[str, np.ndarray]:
    """The fields of numbers such as 20230513."""
    fields = {}
    for role in roles[:0:-1]:
        with np.errstate(invalid="ignore"):
            values, fields[role] = np.divmod(values, 10 ** _DIGITS.get(role, 2))
    return {**fields, roles[0]: values}


def _time_of_day(fields: dict[str, np.ndarray]) -> np.ndarray:
    """Seconds, or NaN where a field is out of range."""
    total = np.zeros(len(next(iter(fields.values()))))
    for role in _SECONDS.keys() & fields.keys():
        valid = (fields[role] >= 0) & (fields[role] <= (24 if role == "H" else 59))
        total += (
            np.where(valid & (fields[role] == np.floor(fields[role])), fields[role], np.nan)
            * _SECONDS[role]
        )
    return total


def _calendar(fields: dict[str, np.ndarray]) -> np.ndarray | None:
    """Seconds since 1970, or None unless every row is a date."""
    year = fields["Y"] if "Y" in fields else fields["y"] + np.where(fields["y"] < 69, 2000, 1900)
    month, day = fields.get("m", np.ones(1)), fields.get("d", fields.get("j", np.ones(1)))
    limits = [(year, *YEARS), (month, 1, 12), (day, 1, 366)]
    if not all(((least <= field) & (field <= most)).all() for field, least, most in limits):
        return None
    months = (12 * (year - 1970) + month - 1).astype(int).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype(int)
    clock = days.astype(float) * DAY + _time_of_day(fields)
    unit = "datetime64[Y]" if "j" in fields else "datetime64[M]"
    return (
        clock
        if (days.astype(unit) == months.astype(unit)).all() and np.isfinite(clock).all()
        else None
    )
