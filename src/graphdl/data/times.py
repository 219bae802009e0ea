"""Finding the columns that tell each row's time, by their values."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from graphdl.data.cells import cell_text
from graphdl.data.columns import kind_of, texts
from graphdl.data.dates import (
    DAY,
    ORDERS,
    ZONES,
    is_time_of_day,
    read_dates,
    read_times_of_day,
    respell,
)
from graphdl.data.numeric_times import calendar_dates, counted_dates, is_steady, parts_of_day
from graphdl.data.options import ReadOptions
from graphdl.data.sheet import Sheet
from graphdl.errors import InputError


@dataclass
class Times:
    """Each row's time: seconds since 1970 in UTC if `dated`, and else the numbers of an index.

    `layouts` says how each of its columns is written: as a date in an order such as "dmY", as a
    time of day (""), as a number made by `strftime` ("%Y%m%d"), or as a count of so many seconds.
    """

    layouts: dict[int, str | float]
    clock: np.ndarray
    zones: np.ndarray | float = 0.0
    dated: bool = True

    @property
    def column(self) -> int:
        return next(iter(self.layouts))

    def later(self, cells: np.ndarray, row: int, shift: float) -> dict[int, str]:
        """The cells of a time `shift` after that of `row`, spelled like that row's `cells`."""
        moment = self.clock[row] + np.broadcast_to(self.zones, len(self.clock))[row] + shift
        spelled = {}
        for column, layout in self.layouts.items():
            like = cells[column].strip()
            if not isinstance(layout, str):
                count = float(like.replace(",", ".")) + shift / layout
                text = str(round(count)) if like.isdecimal() and count > 1e15 else ""
                text = text or cell_text(float(f"{count:.15g}"), "," if "," in like else ".")
            elif layout.startswith("%"):
                digits = pd.Timestamp(round(moment), unit="s").strftime(layout)
                text = str(int(digits)).zfill(len(like) if like.startswith("0") else 0)
            else:
                text = respell(like, layout or None, moment)
            spelled[column] = text
        return spelled


def find_dates(
    sheet: Sheet,
    options: ReadOptions,
    exempt: set[int],
    step: float | None = None,
    gaps: bool = False,
) -> list[Times]:
    """Each column or set of columns that gives dates. The first is the rows' time.

    `step`, the seconds between the training rows, may settle the order of day and month.
    With `gaps`, a time that is missing or unreadable is NaN, and otherwise it is refused.
    """
    named = sheet.find_all(options.time)
    columns = named or [column for column in range(len(sheet.names)) if column not in exempt]
    if sheet.transposed:
        columns = [len(sheet.names) - 1]
    found, errors = [], {}
    for column in columns:
        if column in sheet.text and kind_of(sheet, column) == "date":
            try:
                found.append(_written_date(sheet, column, columns, options, step, gaps))
            except InputError as error:
                errors[column] = error
    for layouts, clock in calendar_dates(sheet, columns, bool(named)):
        found.append(_with_time_of_day(sheet, Times(layouts, clock), columns, bool(named), gaps))
    taken = {column for times in found for column in times.layouts}
    counted = counted_dates(sheet, [c for c in columns if c not in taken], bool(named), not found)
    found += [Times(layouts, clock) for layouts, clock in counted]
    if (unread := errors.keys() - taken) and not any(np.ptp(times.clock) > 0 for times in found):
        raise errors[min(unread)]
    if len(found) > 1:
        # A row may also say when its file was made, or when it was stored.
        scores = [_n_even_steps(times.clock) for times in found]
        found.insert(0, found.pop(int(np.argmax(np.array(scores) >= 0.9 * max(scores)))))
    if found and (unused := set(named) - set(found[0].layouts)):
        raise InputError(
            f"{sheet.source}: cannot read {sheet.listed(unused)} as a part of the time"
        )
    return found


def named_index(sheet: Sheet, options: ReadOptions) -> Times:
    """The times in the column that --time names, when they are not dates."""
    column, *others = sheet.find_all(options.time)
    clock = sheet.values[:, column].copy()
    layout: str | float = 1.0
    if kind_of(sheet, column) == "text":
        clock, layout = read_times_of_day(sheet.column(column))[0], ""
    if others:
        raise InputError(f"{sheet.source}: {sheet.listed([column, *others])} do not make a date")
    _refuse_unread(sheet, column, clock)
    return Times({column: layout}, clock, dated=False)


def _written_date(
    sheet: Sheet,
    column: int,
    columns: list[int],
    options: ReadOptions,
    step: float | None,
    gaps: bool,
) -> Times:
    cells = sheet.text[column]
    orders = [ORDERS[options.date_order]] if options.date_order != "auto" else [*ORDERS.values()]
    if len(orders) > 1 and re.match(r"\s*\d\d?\.\d", str(cells.iloc[0])):
        orders.remove("mdY")  # Nobody writes the month first between dots.
    readings = [
        Times({column: order}, moments - zones, zones)
        for order, moments, zones in read_dates(cells, orders)
    ]
    n_unread = [np.isnan(times.clock).sum() for times in readings]
    readings = [times for times, n in zip(readings, n_unread, strict=True) if n == min(n_unread)]
    if not gaps:
        _refuse_unread(sheet, column, readings[0].clock)
    if all(np.array_equal(each.clock, readings[0].clock, equal_nan=True) for each in readings[1:]):
        readings = readings[:1]
    readings = [
        _with_time_of_day(sheet, times, columns, bool(options.time), gaps) for times in readings
    ]
    return readings[0] if len(readings) == 1 else _likeliest_order(sheet, readings, step)


def _likeliest_order(sheet: Sheet, readings: list[Times], step: float | None) -> Times:
    """The order of day and month under which the rows are most evenly spaced."""
    intervals = [np.diff(times.clock[~np.isnan(times.clock)]) for times in readings]
    if all(np.array_equal(each, intervals[0]) for each in intervals):
        return readings[0]
    scores = []
    for times, moves in zip(readings, intervals, strict=True):
        moves = np.abs(moves[moves != 0])
        usual = np.median(moves)
        n_uneven = np.count_nonzero(np.abs(moves / usual - 1) > 0.25)
        as_trained = step is not None and 0.8 < usual / step < 1.25
        scores.append((n_uneven, not as_trained, times.layouts[times.column] == "Ymd"))
    best, second = (
        readings[place] for place in sorted(range(len(scores)), key=scores.__getitem__)[:2]
    )
    if scores.count(min(scores)) == 1 and is_steady(best.clock):
        return best
    row = int(np.argmax(np.abs(best.clock - second.clock) > 0))
    raise InputError(
        f"{sheet.where(row, best.column)}: {texts(sheet, best.column)[row]!r} may have the day or "
        "the month first; give --date-order day-first or month-first"
    )


def _with_time_of_day(
    sheet: Sheet, times: Times, columns: list[int], named: bool, gaps: bool
) -> Times:
    """The dates, with what other columns say of the hour, the minute and the zone."""
    for column in sorted(sheet.text.keys() & set(columns) - set(times.layouts)):
        sample = [str(cell).strip() for cell in sheet.text[column].dropna().iloc[:20]]
        beside = named or min(abs(column - other) for other in times.layouts) == 1
        is_zone = beside and not np.any(times.zones) and all(cell in ZONES for cell in sample)
        has_hours = np.any((times.clock + times.zones) % DAY > 0)
        is_clock = not has_hours and is_time_of_day(sheet.text[column])
        if not (sample and (is_zone or is_clock)):
            continue
        seconds, zones = read_times_of_day(sheet.text[column])
        clock = times.clock + seconds - zones
        # 10.05.12 may be a second date, unless it tells the rows of one day apart.
        plain = beside and (named or sheet.n_rows == 1 or kind_of(sheet, column) == "text")
        mostly_read = 2 * np.isnan(seconds).sum() < len(clock)
        if mostly_read and (plain or len(pd.unique(clock)) > len(pd.unique(times.clock))):
            if not gaps:
                _refuse_unread(sheet, column, clock)
            times = Times({**times.layouts, column: ""}, clock, times.zones + zones)
    wall = times.clock + times.zones
    layouts, seconds = parts_of_day(sheet, wall, list(times.layouts), columns, named)
    return replace(times, layouts=times.layouts | layouts, clock=times.clock + seconds)


def _refuse_unread(sheet: Sheet, column: int, clock: np.ndarray) -> None:
    if np.isnan(clock).any():
        row = int(np.argmax(np.isnan(clock)))
        text = texts(sheet, column)[row][:40]
        cause = f"cannot read {text!r} as a time like the others" if text else "the time is missing"
        raise InputError(f"{sheet.where(row, column)}: {cause}; correct it, or --ignore the column")


def _n_even_steps(clock: np.ndarray) -> int:
    steps = np.diff(np.unique(clock[~np.isnan(clock)]))
    return (
        int(np.count_nonzero(np.isclose(steps, np.median(steps), rtol=0.12))) if len(steps) else -1
    )
