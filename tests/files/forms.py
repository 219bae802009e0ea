"""One series, and the many ways in which files write its time."""

import numpy as np
import pandas as pd

HOURS = pd.date_range("2023-12-29", periods=120, freq="h")


def hourly():
    rng = np.random.default_rng(0)
    wave = 5 * np.sin(np.arange(120) / 4)[:, None] + rng.normal(0, 0.2, (120, 3))
    return pd.DataFrame((wave + np.array([10, 12, 14])).round(2), HOURS, list("abc"))


def written(*layouts):
    return lambda times: [times.strftime(layout) for layout in layouts]


def seconds(times):
    return times.to_numpy("datetime64[s]").astype(int)


TIME_FORMS = {
    "year last": written("%a %b %d %H:%M:%S %Y"),
    "year after the zone": written("%a %b %d %H:%M:%S UTC %Y"),
    "iso": written("%Y-%m-%d %H:%M:%S"),
    "iso in UTC": written("%Y-%m-%dT%H:%M:%S.000Z"),
    "offset": lambda times: [(times + pd.Timedelta("5.5h")).strftime("%Y-%m-%dT%H:%M+05:30")],
    "zone name": lambda times: [(times - pd.Timedelta("8h")).strftime("%m/%d/%Y %I:%M %p PST")],
    "slashes": written("%Y/%m/%d %H:%M"),
    "day first": written("%d.%m.%Y %H:%M"),
    "year first, short": written("%y-%m-%d %H:%M"),
    "month name": written("%d-%b-%Y %H:%M:%S"),
    "compact": written("%Y%m%d%H"),
    "compact with minutes": written("%Y%m%d%H%M"),
    "compact with T": written("%Y%m%dT%H%M"),
    "date and time": written("%d/%m/%Y", "%H:%M"),
    "time and date": written("%H.%M.%S", "%d/%m/%Y"),
    "date and hour": lambda times: [times.date, times.hour],
    "compact date and hhmm": lambda times: [times.strftime("%Y%m%d"), 100 * times.hour],
    "four columns": lambda times: [times.year, times.month, times.day, times.hour],
    "year third": lambda times: [times.day, times.month, times.year, times.hour],
    "day of the year": lambda times: [times.year, times.day_of_year, 100 * times.hour],
    "unix": lambda times: [seconds(times)],
    "unix milliseconds": lambda times: [seconds(times) * 1000],
    "unix nanoseconds": lambda times: [seconds(times) * 10**9],
}


def timed(frame, form):
    """The frame after columns of its time, whose names tell nothing."""
    parts = {f"K{n}": np.asarray(part) for n, part in enumerate(TIME_FORMS[form](frame.index))}
    return pd.concat([pd.DataFrame(parts), frame.reset_index(drop=True)], axis=1)
