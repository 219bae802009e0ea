"""When each row of a file of signals was taken."""

import re
import warnings
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from graphdl.data.cells import counted, is_number, words
from graphdl.data.columns import has_identifier_name, kind_of, numbers, refuse_gaps, texts
from graphdl.data.sheet import Sheet
from graphdl.errors import InputError

_TIME_NAMES = {"time", "timestamp", "date", "datetime", "epoch", "step", "timestep", "sample"}
_CALENDAR_NAMES = {"year", "month", "week", "day", "hour", "minute", "second", "weekday"}
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?")
_CLOCK_12 = re.compile(r"\d\d?(:[\d:]+ ?)[AaPp][Mm]")
_SHORT_YEAR = re.compile(r"^(\d\d?[-/. ]\w+[-/. ])(\d\d)\b")
# The column's name, the range of its numbers, milliseconds a unit, and when counting began.
_DATE_COUNTS = [
    ({"date", "datetime"}, 2e4, 8e4, 86_400_000, "1899-12-30"),
    (_TIME_NAMES, 5e8, 5e9, 1000, "1970-01-01"),
    (_TIME_NAMES, 5e11, 5e12, 1, "1970-01-01"),
]
# Steps between two runs whose clocks start anew: long enough that neither informs the other.
_RESTART_STEPS = 1000


@dataclass
class Timeline:
    """`order` sorts the file's rows by time; `times` and `timestamps` are in that order."""

    order: np.ndarray
    times: np.ndarray
    timestamps: np.ndarray | None = None
    step_seconds: float | None = None
    notes: list[str] = field(default_factory=list)


def is_time_column(sheet: Sheet, column: int) -> bool:
    """Whether a column holds dates, or is an index by its name or by its even steps."""
    kind = kind_of(sheet, column)
    if kind != "number":
        return kind == "date"
    name = words(sheet.names[column]) or [""]
    timely = name[0] in _TIME_NAMES | _CALENDAR_NAMES
    if column > 0 or (timely and len(name) == 1):
        return timely and len(name) == 1
    steps = np.diff(_index(sheet, column))
    even = len(steps) >= 5 and steps[0] > 0 and np.allclose(steps, steps[0], rtol=1e-3, atol=0)
    ticking = (timely or name == ["t"]) and (steps >= 0).all()
    indexed = has_identifier_name(sheet, column) and not any(map(str.isdecimal, name))
    return bool(even or ticking or indexed or sheet.is_unnamed(0))


def read_timeline(sheet: Sheet, columns: list[int], step_seconds: float | None = None) -> Timeline:
    """Times in sampling steps, from the first of `columns` that tells them; else the row order."""
    for column in columns:
        stamps: np.ndarray | None
        if kind_of(sheet, column) == "date" or _holds_compact_dates(sheet, column):
            stamps = _timestamps(sheet, column, step_seconds)
        elif (stamps := _counted_timestamps(sheet, column)) is None:
            continue
        seconds = (stamps - stamps.min()) / np.timedelta64(1, "s")
        timeline = _timeline(sheet, column, seconds, step_seconds)
        return replace(timeline, timestamps=stamps[timeline.order])
    if len(columns) == 1 and not has_identifier_name(sheet, columns[0]):
        index = _index(sheet, columns[0])
        if len(np.unique(index)) == len(index) and np.isfinite(index).all():
            return replace(_timeline(sheet, columns[0], index, None), step_seconds=None)
    rows = np.arange(len(sheet.cells))
    return Timeline(rows, rows.astype(float), notes=["Rows are taken as even steps in time."])


def _index(sheet: Sheet, column: int) -> np.ndarray:
    """The marks for missing readings, such as 0, do not apply to an index."""
    text_marks = tuple(mark for mark in sheet.missing_values if not is_number(mark))
    return numbers(replace(sheet, missing_values=text_marks), column)


def _counted_timestamps(sheet: Sheet, column: int) -> np.ndarray | None:
    """Dates given as a spreadsheet's day numbers or as Unix time, if the column's name says so."""
    name, counts = set(words(sheet.names[column])), _index(sheet, column)
    for names, low, high, unit, origin in _DATE_COUNTS:
        if name & names and low < counts.min() and counts.max() < high:
            milliseconds = np.rint(counts * unit).astype("timedelta64[ms]")
            return np.datetime64(origin, "us") + milliseconds
    return None


def _timeline(sheet: Sheet, column: int, clock: np.ndarray, step: float | None) -> Timeline:
    name = sheet.names[column]
    notes = [f"{name!r} gives each row's time."]
    order = np.argsort(clock, kind="stable")
    if len(np.unique(clock)) < len(clock):
        # Clocks go back in autumn, and trials restart: the file's order is then the true one.
        order = np.arange(len(clock))
        stalls = np.flatnonzero(np.diff(clock) <= 0) + 1
        where = sheet.where(stalls[0], column)
        if 3 * len(stalls) > len(clock):
            raise InputError(
                f"{where}: the times repeat; give each time one row and each node one column"
            )
        notes.append(f"{where}: times repeat, so the rows are taken in the file's order.")
    elif (np.diff(order) != 1).any():
        notes.append("Rows are put in time order.")
    intervals = np.diff(clock[order])
    forward = intervals[intervals > 0]
    usual = float(np.quantile(forward, 0.5, method="lower")) if len(forward) else step or 1.0
    if step and not 0.8 < usual / step < 1.25:
        notes.append(f"Warning: rows are {usual:g} s apart, but {step:g} s in the training data.")
    steps = np.maximum(np.rint(intervals / (step or usual)), 1)
    if n_breaks := int((steps > 1).sum()):
        notes.append(f"The series has {counted(n_breaks, 'break')} in time.")
    steps[intervals < -3600] = _RESTART_STEPS
    return Timeline(order, np.concatenate([[0.0], np.cumsum(steps)]), None, usual, notes)


def _holds_compact_dates(sheet: Sheet, column: int) -> bool:
    pattern = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?")
    return all(map(pattern.fullmatch, texts(sheet, column)))


def _timestamps(sheet: Sheet, column: int, step_seconds: float | None) -> np.ndarray:
    written = texts(sheet, column)
    refuse_gaps(sheet, column, written == "", "the time")
    if column + 1 < len(sheet.names) and kind_of(sheet, column + 1) == "text":
        hours = texts(sheet, column + 1)
        if all(map(_TIME_OF_DAY.fullmatch, hours)):
            written = written + " " + hours
    readings = _readings(pd.Series(written).str.replace(_SHORT_YEAR, _full_year, regex=True))
    best = min(readings, key=lambda stamps: np.isnat(stamps).sum())
    if np.isnat(best).any():
        row = int(np.argmax(np.isnat(best)))
        raise InputError(
            f"{sheet.where(row, column)}: cannot read {written[row][:40]!r} as a date like the "
            "others; write dates as 2024-01-31"
        )
    valid = [stamps for stamps in readings if not np.isnat(stamps).any()]
    # Day and month may be either way round as long as the intervals come out the same.
    if all(np.array_equal(np.diff(stamps), np.diff(best)) for stamps in valid):
        return best
    for stamps in valid:
        usual = np.median(np.abs(np.diff(stamps))) / np.timedelta64(1, "s")
        steady = (np.abs(np.diff(stamps)) / np.timedelta64(1, "s") < 1.25 * usual).all()
        if step_seconds and steady and 0.8 < usual / step_seconds < 1.25:
            return stamps
    row = int(np.argmax(valid[0] != valid[-1]))
    raise InputError(
        f"{sheet.where(row, column)}: {written[row]!r} may have the day or the month first; "
        "write dates as 2024-01-31"
    )


def _full_year(match: re.Match[str]) -> str:
    return f"{match[1]}{19 if int(match[2]) >= 69 else 20}{match[2]}"


def _readings(written: pd.Series) -> list[np.ndarray]:
    """The times under each format that fits the first or last; NaT where one does not fit."""
    first = written.iloc[0]
    if re.match(r"\d{4}", first):
        orders = [False]
    else:
        orders = [True] if re.match(r"\d\d?\.\d", first) else [True, False]
    with warnings.catch_warnings(action="ignore"):  # It warns when only the other order fits.
        guesses = [
            # pandas finds no format for 12 AM or 1 PM, whose digits differ from the hour.
            guess_datetime_format(_CLOCK_12.sub(r"11\1AM", text), dayfirst=day_first)
            for day_first in orders
            for text in (first, written.iloc[-1])
        ]
    return [
        pd.to_datetime(written, format=layout, errors="coerce", utc=True).to_numpy("datetime64[us]")
        for layout in dict.fromkeys(["ISO8601", *filter(None, guesses), "%b %Y", "%B %Y", "%b-%Y"])
    ]
