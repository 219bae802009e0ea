"""Putting a record's rows in time order, with room for the times that it lacks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphdl.clock import Clock, as_dates, in_steps

# A record is regular if this share of its intervals are whole numbers of steps, near enough.
REGULAR_SHARE, TOLERANCE = 0.8, 0.1
# The added rows may be as many as those given, or this many.
MIN_ROOM = 1000
DAY, MONTH = 86_400, 30.44 * 86_400


@dataclass(frozen=True)
class Timeline:
    """`labels` are the times of all rows, in order, and `places` where the given rows are."""

    labels: pd.Index
    places: np.ndarray
    n_open_breaks: int = 0


def complete_timeline(times: Any, n_rows: int, may_add: bool) -> Timeline:
    """Add the absent times of a regular record. Breaks that would dwarf it are left open."""
    clock = Clock.of(times)
    steps = in_steps(times, n_rows, clock)
    order = np.argsort(steps)
    labels, intervals = pd.Index(times)[order], np.diff(steps[order])
    whole = np.rint(intervals)
    regular = (np.abs(intervals - whole) <= TOLERANCE * np.sqrt(whole)) & (whole > 0)
    is_regular = may_add and regular.sum() >= REGULAR_SHARE * len(regular) and (whole == 1).any()
    absent = np.where(regular & is_regular, whole - 1, 0)
    shortest_first = np.argsort(absent, kind="stable")
    too_long = shortest_first[np.cumsum(absent[shortest_first]) > max(n_rows, MIN_ROOM)]
    absent[too_long] = 0
    places = np.empty(n_rows, dtype=int)
    places[order] = np.arange(n_rows) + np.concatenate([[0], np.cumsum(absent)])
    if absent.any():
        if as_dates(labels) is not None and labels.dtype == object:
            labels = pd.DatetimeIndex(labels)
        step = _step(labels, clock)
        added = [
            labels[row] + count * step
            for row in np.flatnonzero(absent)
            for count in range(1, int(absent[row]) + 1)
        ]
        labels = labels.append(pd.Index(added, labels.dtype, name=labels.name)).sort_values()
    return Timeline(labels, places, len(too_long))


def _step(labels: pd.Index, clock: Clock | None) -> Any:
    """One sampling step, in a form that can be added to a label. Days and months vary in length."""
    if clock is None:
        return 1
    if isinstance(labels, pd.PeriodIndex):
        return int(np.quantile(np.diff(labels.asi8), 0.5, method="lower"))
    if isinstance(labels, pd.DatetimeIndex):
        months = round(clock.step_seconds / MONTH)
        if months and labels.is_month_end.all():
            return pd.offsets.MonthEnd(months)
        if months and labels.day.nunique() == 1:
            return pd.DateOffset(months=months)
        if clock.step_seconds % DAY == 0:
            return pd.DateOffset(days=int(clock.step_seconds // DAY))
    return pd.Timedelta(seconds=clock.step_seconds)
