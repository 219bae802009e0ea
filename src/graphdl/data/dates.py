"""Reading dates and times of day from text, and writing others in the same way.

A moment is a number of seconds since 1970 on the wall clock, and its zone is a number of seconds
ahead of UTC.
"""

import re
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphdl.data.cells import DATE_PATTERN, MONTHS, YEAR_LAST, clean

DAY = 86_400
ORDERS = {"day-first": "dmY", "month-first": "mdY", "year-first": "Ymd"}
_EPOCH = datetime(1970, 1, 1)

_HOURS_AHEAD = {
    0: "Z UT UTC GMT WET", 1: "BST CET MEZ WEST", 2: "CEST MESZ EET SAST", 3: "EEST MSK",
    5.5: "IST", 8: "AWST HKT SGT", 9: "JST KST", 9.5: "ACST", 10: "AEST", 10.5: "ACDT",
    11: "AEDT", 12: "NZST", 13: "NZDT", -2.5: "NDT", -3: "ADT BRT", -3.5: "NST", -4: "AST EDT",
    -5: "EST CDT", -6: "CST MDT", -7: "MST PDT", -8: "PST AKDT", -9: "AKST", -10: "HST",
}  # fmt: skip
ZONES = {name: 3600 * hours for hours, names in _HOURS_AHEAD.items() for name in names.split()}

_LIKE_A_TIME = re.compile(r"\d\d?([:h]\d\d|\.\d\d\.\d\d).*|\d\d? ?[AaPp][Mm]")
_DATE_FIELD = re.compile(r"[^\W\d_]+|(?<!\d)\d{4}|\d\d?")
_TIME_OF_DAY = re.compile(
    r"(?i)[,T _:]*(?:(?P<H>\d\d?)(?:[:.h]?(?P<M>[0-5]\d)(?:[:.]?(?P<S>[0-6]\d(?:[.,]\d+)?))?)?)?"
    r" ?(?P<half>[AP]M\b)? ?(?P<zone>[A-Z]{1,5})? ?(?:(?P<hours>[-+]\d\d?):?(?P<minutes>\d\d)?)?"
    r"(?: ?\[?[A-Z]+/[A-Z_/]+\]?)?"
)


def read_dates(cells: pd.Series, orders: list[str]) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """For each order of day, month and year: it, the moments (NaN if unreadable) and the zones."""
    written = pa.array(cells.astype(str))
    try:  # Most large files have plain ISO dates, for which there is a much quicker way.
        microseconds = pc.cast(written, pa.timestamp("us")).cast(pa.int64())
        yield "Ymd", microseconds.to_numpy(zero_copy_only=False) / 1e6, np.zeros(len(cells))
        return
    except pa.ArrowInvalid:
        tidy = pc.utf8_trim_whitespace(pc.replace_substring_regex(written, r"[\s\pZ]{2,}|\pZ", " "))
    halves = pc.extract_regex(pc.replace_substring_regex(tidy, *YEAR_LAST), DATE_PATTERN)
    days, rest = (pc.struct_field(halves, name).to_pandas() for name in ("date", "rest"))
    seconds, zones = read_times_of_day(rest)
    for order in orders:
        yield order, _each(days, lambda text: (_day(text, order),), 1)[0] + seconds, zones  # noqa: B023


def is_time_of_day(cells: pd.Series) -> bool:
    """Whether the first cells look like 13:30, 13.30.00 or 1 PM."""
    sample = [str(cell).strip() for cell in cells.iloc[:20].dropna()]
    return bool(sample) and all(map(_LIKE_A_TIME.fullmatch, sample))


def read_times_of_day(cells: pd.Series) -> np.ndarray:
    """The seconds since midnight (NaN if unreadable), and the zones. 24:00 is the next midnight.

    >>> read_times_of_day(pd.Series(["24:00", "12.30.00 AM", "1:00 MDT", "noon!"])).tolist()
    [[86400.0, 1800.0, 3600.0, nan], [0.0, 0.0, -21600.0, nan]]
    """
    return _each(cells, _time_of_day, 2)


def respell(like: str, order: str | None, moment: float) -> str:
    """Another moment, written like a date of this order or, with no order, like a time of day.

    >>> respell("7/31/21 11:00 PM EST", "mdY", 86_400 * 365 + 1800)
    '1/01/71 12:30 AM EST'
    """
    when, like = _EPOCH + timedelta(seconds=round(moment, 6)), clean(like)
    if re.match(YEAR_LAST[0], like):
        spelled = respell(re.sub(*YEAR_LAST, like), order, moment)
        return re.sub(r" (\d{4})( .*)", r"\2 \1", spelled, count=1)
    day = ""
    if order is not None and (halves := re.match(DATE_PATTERN, like)):
        roles = iter(_roles(_DATE_FIELD.findall(halves["date"]), order))
        day = _DATE_FIELD.sub(lambda old: _date_field(when, next(roles), old[0]), halves["date"])
        weekday = like[: halves.start("date")]
        day = _DATE_FIELD.sub(lambda old: _date_field(when, "a", old[0]), weekday) + day
        like = halves["rest"]
    clock = _TIME_OF_DAY.fullmatch(like)
    assert clock is not None
    hour = (when.hour + 11) % 12 + 1 if clock["half"] else when.hour
    fields = {
        "half": "PM" if when.hour >= 12 else "AM",
        "S": f"{when:%S.%f}000"[: len(clock["S"] or "")],
        "M": f"{when:%M}",
        "H": str(hour).zfill(len(clock["H"] or "")),
    }
    for name, text in fields.items():
        if clock[name]:
            like = like[: clock.start(name)] + text + like[clock.end(name) :]
    return day + like


def _each(cells: pd.Series, read: Callable[[str], tuple[float, ...]], size: int) -> np.ndarray:
    codes, distinct = pd.factorize(cells)
    return np.array([*(read(str(text)) for text in distinct.tolist()), (np.nan,) * size]).T[
        :, codes
    ]


def _roles(fields: list[str], order: str) -> str:
    if len(fields[0]) == 4 and fields[0].isdecimal():
        return "Ymd"
    if fields[0].isalpha():
        return "mdY" if len(fields) == 3 else "mY"
    if len(fields[-1]) == 4 and order == "Ymd":
        return "???"
    return "dmY" if fields[1].isalpha() else order


def _day(text: str, order: str) -> float:
    fields = _DATE_FIELD.findall(text)
    given = dict(zip(_roles(fields, order), fields, strict=False))
    try:
        year, month = int(given["Y"]), given["m"]
        year += 0 if year > 99 else 1900 if year >= 69 else 2000
        number = MONTHS.index(month[:3].lower()) + 1 if month.isalpha() else int(month)
        return (date(year, number, int(given.get("d", 1))) - _EPOCH.date()).days * DAY
    except (KeyError, ValueError):
        return np.nan


def _date_field(when: datetime, role: str, like: str) -> str:
    if like.isalpha():
        short = "%a" if role == "a" else "%b"
        return when.strftime(short if len(like) == 3 else short.upper())
    number = {"Y": when.year % 10 ** len(like), "m": when.month, "d": when.day}[role]
    return str(number).zfill(len(like))


def _time_of_day(text: str) -> tuple[float, float]:
    clock = _TIME_OF_DAY.fullmatch(clean(text))
    if clock is None or int(clock["H"] or 0) > 24:
        return np.nan, np.nan
    hour = int(clock["H"] or 0)
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"].upper() == "PM")
    seconds = 3600 * hour + 60 * int(clock["M"] or 0) + float((clock["S"] or "0").replace(",", "."))
    if clock["hours"]:
        ahead = 3600 * abs(int(clock["hours"])) + 60 * int(clock["minutes"] or 0)
        return seconds, -ahead if clock["hours"][0] == "-" else ahead
    return seconds, ZONES.get((clock["zone"] or "Z").upper(), 0)
