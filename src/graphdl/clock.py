"""Turning the rows' times into sampling steps."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphdl.errors import InputError

WEEK = 7 * 86_400
# 1970 began on a Thursday.
FIRST_MONDAY = 4 * 86_400


@dataclass(frozen=True)
class Clock:
    """The usual time between rows, and a Monday's midnight in seconds since 1970 (UTC)."""

    step_seconds: float
    origin: int

    @classmethod
    def of(cls, times: Any) -> "Clock | None":
        """The clock of these dates. Numbers, and a single date, have none."""
        dates = as_dates(times)
        if dates is None or dates.hasnans or dates.nunique() < 2:
            return None
        intervals = dates.unique().sort_values().diff()[1:].total_seconds()
        start = (int(dates.min().timestamp()) - FIRST_MONDAY) // WEEK * WEEK + FIRST_MONDAY
        return cls(float(np.quantile(intervals, 0.5, method="lower")), start)

    def steps(self, dates: pd.DatetimeIndex) -> np.ndarray:
        elapsed = dates - pd.Timestamp(self.origin, unit="s")
        return np.asarray(elapsed / pd.Timedelta(seconds=self.step_seconds), dtype=float)


def as_dates(times: Any) -> pd.DatetimeIndex | None:
    """Dates, periods or durations as dates in UTC, and None for anything else."""
    if times is None or np.ndim(times) != 1:
        return None
    index = pd.Index(times).infer_objects()
    if isinstance(index, pd.PeriodIndex):
        return index.to_timestamp()
    if isinstance(index, pd.TimedeltaIndex):
        return pd.Timestamp(FIRST_MONDAY, unit="s") + index
    if index.inferred_type in ("date", "datetime", "datetime64"):
        return pd.to_datetime(index, utc=True).tz_localize(None)
    return None


def index_times(X: Any) -> Any:
    """A DataFrame's index, if it holds times."""
    return (
        X.index
        if hasattr(X, "columns") and as_dates(getattr(X, "index", None)) is not None
        else None
    )


def in_steps(times: Any, n_rows: int, clock: Clock | None) -> np.ndarray:
    """Each row's time in sampling steps. None means one step from each row to the next."""
    if times is None:
        return np.arange(n_rows, dtype=float)
    dates = as_dates(times)
    if dates is None:
        steps = np.asarray(times)
    else:
        steps = (clock or Clock.of(dates.dropna()) or Clock(1.0, 0)).steps(dates)
    if steps.dtype.kind not in "iuf" or steps.shape != (n_rows,):
        raise InputError(
            f"times must be {n_rows} numbers or dates, one a row, "
            f"not {steps.dtype} of shape {steps.shape}"
        )
    steps = steps.astype(float)
    if not np.isfinite(steps).all():
        raise InputError(f"times must all be known, but row {np.isfinite(steps).argmin()} has none")
    repeated = pd.Index(steps).duplicated()
    if repeated.any():
        row = int(repeated.argmax())
        raise InputError(
            f"times must differ, but row {row} repeats {pd.Index(times)[row]}; drop the copy, or "
            "give the times a time zone if the clocks went back"
        )
    return steps


def time_order(steps: np.ndarray) -> np.ndarray | slice:
    """What sorts the rows by time: a slice, which copies nothing, if they are sorted already."""
    return slice(None) if (np.diff(steps) > 0).all() else np.argsort(steps)
