"""Putting rows in time order, and measuring their times in sampling steps."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from graphdl.data.cells import counted
from graphdl.data.dates import DAY
from graphdl.errors import InputError

# Steps between two runs whose clocks start anew: long enough that neither informs the other.
_RESTART_STEPS = 1000
_MONTH = 365.2425 / 12 * DAY


@dataclass
class Timeline:
    """`order` sorts the rows by time, and `steps` are their times in that order.

    `step` is the usual interval between rows, in the clock's unit.
    """

    order: np.ndarray
    steps: np.ndarray
    step: float | None = None
    notes: list[str] = field(default_factory=list)


def even_timeline(n_rows: int) -> Timeline:
    """The timeline of rows that do not say when they were taken."""
    rows = np.arange(n_rows)
    return Timeline(rows, rows.astype(float), notes=["Rows are taken as even steps in time."])


def timeline_of(
    clock: np.ndarray, where: Callable[[int], str], step: float | None = None, runs: bool = False
) -> Timeline:
    """`step` is that of a model's training data. With `runs`, the clock may start anew."""
    order, notes = np.argsort(clock, kind="stable"), []
    intervals = np.diff(clock[order])
    if n_repeats := int(np.count_nonzero(intervals == 0)):
        where_again = where(int(np.argmax(pd.Series(clock).duplicated())))
        # Clocks go back in autumn, and trials restart: the file's order is then the true one.
        direction = -1 if np.median(np.diff(clock)) < 0 else 1
        as_given = np.arange(len(clock))[::direction]
        moves = np.diff(clock[as_given])
        if 3 * np.count_nonzero(moves <= 0) > len(clock) or (
            3 * n_repeats > len(clock) and not runs
        ):
            raise InputError(
                f"{where_again}: the times repeat; name the column of sensors with --node, all "
                "columns of the time with --time, or the column of separate runs with --group"
            )
        order = as_given if runs or moves.min() >= -3600 else order
        intervals = np.diff(clock[order])
        notes.append(f"{where_again}: a time repeats with other readings; both rows are kept.")
    if (np.diff(order) != 1).any():
        notes.append("Rows are put in time order.")
    forward = intervals[intervals > 0]
    usual = float(np.quantile(forward, 0.5, method="lower")) if len(forward) else step or 1.0
    if step and not 0.8 < usual / step < 1.25:
        notes.append(f"Rows are {usual:g} s apart, and were {step:g} s in the training data.")
    steps = _in_steps(intervals, step or usual)
    if n_breaks := int((steps >= 2).sum()):
        notes.append(f"The series has {counted(n_breaks, 'break')} in time.")
    steps[intervals < -3600] = _RESTART_STEPS
    return Timeline(order, np.concatenate([[0.0], np.cumsum(steps)]), usual, notes)


def _in_steps(intervals: np.ndarray, step: float) -> np.ndarray:
    """Whole steps if all are nearly whole, as months and a logger's jitter are; else real ones."""
    n_months = round(step / _MONTH)
    if n_months and abs(step / (n_months * _MONTH) - 1) < 0.1 and np.ptp(intervals % step) > 0:
        step = n_months * _MONTH
    steps = np.where(intervals > 0, intervals / step, 1.0)
    whole = np.maximum(np.rint(steps), 1)
    return whole if (np.abs(steps - whole) < 0.1 + 0.02 * whole).all() else steps
