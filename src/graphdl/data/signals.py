"""Reading signals: a value for each node at each time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphdl.data.cells import counted
from graphdl.data.columns import group_codes
from graphdl.data.files import Paths, provenance, read_sheets
from graphdl.data.limits import MIN_ROWS
from graphdl.data.long_tables import arrange_long, find_long_table
from graphdl.data.matching import Schema
from graphdl.data.options import ReadOptions
from graphdl.data.placement import Placement
from graphdl.data.readings import describe_marks, marks_in, marks_to_keep
from graphdl.data.roles import as_series, find_roles
from graphdl.data.sheet import Sheet
from graphdl.data.wide_tables import arrange_wide
from graphdl.errors import InputError


@dataclass
class Signals:
    """A row per signal, in time order, with NaN for gaps. `times` counts sampling steps."""

    values: np.ndarray
    times: np.ndarray
    timestamps: np.ndarray | None
    part: np.ndarray
    groups: np.ndarray | None
    schema: dict[str, Any]
    notes: list[str]


@dataclass
class SignalFile:
    """Signals, with what it takes to write their file again."""

    signals: Signals
    placement: Placement
    marked: np.ndarray  # the gaps that held a mark
    marks: np.ndarray  # and those marks
    clock: np.ndarray | None  # each signal's time, as in `Times`

    def row_times(self) -> pd.Index:
        """Rising labels for the signals: dates if the file has them, and else sampling steps."""
        stamps, steps = self.signals.timestamps, self.signals.times
        if stamps is None:
            return pd.Index(steps)
        if (np.diff(stamps) > np.timedelta64(0)).all():
            return pd.DatetimeIndex(stamps)
        # The clocks went back, or a run began anew. No rows belong between two runs.
        restarts = np.diff(stamps, prepend=stamps[0]) < -np.timedelta64(1, "h")
        steps = steps + len(steps) * np.cumsum(restarts)
        return stamps[0] + pd.to_timedelta(steps * self.signals.schema["step_seconds"], unit="s")


def read_signals(paths: Paths, **options: Any) -> Signals:
    """Read one or more files as one series. The keywords are those of `ReadOptions`."""
    chosen = ReadOptions(**options)
    return signals_of(read_sheets(paths, chosen), chosen).signals


def signals_of(
    sheets: list[Sheet], options: ReadOptions, model: Schema | None = None
) -> SignalFile:
    """The signals in some sheets: all their nodes, or those of a model's schema, in its order."""
    with np.errstate(invalid="ignore"):  # An infinity is refused only if its column is a node.
        sheet = as_series(sheets, options, model)
        roles = find_roles(sheet, options, model)
        if table := find_long_table(sheet, roles, options):
            found = arrange_long(sheet, table, roles, options, model)
        else:
            found = arrange_wide(sheet, roles, options, model)
    values, names, times = found.values, found.schema["nodes"], found.placement.times
    notes = sheet.notes + ["Each row of the file is a node."] * sheet.transposed + found.notes
    if times is not None:
        notes.append(f"The time is read from {sheet.listed(times.layouts)}.")
    notes += found.timeline.notes
    marked = np.zeros(values.shape, dtype=bool)
    if not options.keep_marks:
        marked = marks_in(values, names, (model or {}).get("marks", {}))
        notes += describe_marks(values, names, marked)
    schema = {
        "kind": "signals",
        "nodes_in": "rows" if sheet.transposed else "columns",
        **found.schema,
        "n_columns": len(sheet.names),
        "step_seconds": found.timeline.step if times and times.dated else None,
        "marks": marks_to_keep(values, names, marked),
        **provenance(sheet, options),
    }
    gaps, marks = np.isnan(values), np.empty(0)
    if marked.any():
        marks, gaps = values[marked], gaps | marked
        values = np.where(marked, np.nan, values)
    if model is None:
        schema["unseen"] = np.compress(gaps.all(axis=0), names).tolist()
        _check_size(sheet.source, gaps, notes)
        if n_gaps := int(np.count_nonzero(gaps)):
            notes.append(f"{counted(n_gaps, 'gap')} ({n_gaps / values.size:.2%}).")
    timestamps = groups = None
    if found.clock is not None and times is not None and times.dated:
        timestamps = np.rint(found.clock * 1e6).astype(np.int64).view("datetime64[us]")
    if options.group is not None:
        groups = group_codes(sheet, sheet.find(options.group))[found.rows]
    signals = Signals(
        values, found.timeline.steps, timestamps, sheet.parts[found.rows], groups, schema, notes
    )
    return SignalFile(signals, found.placement, marked, marks, found.clock)


def _check_size(source: str, gaps: np.ndarray, notes: list[str]) -> None:
    if gaps.shape[1] < 2:
        raise InputError(
            f"{source}: has {counted(gaps.shape[1], 'column')} of readings; signals need 2 or "
            "more nodes (for a long table, name its --node; for a table to predict, its --target)"
            + "".join(f". {note[:-1]}" for note in notes if note.startswith("Not nodes"))
        )
    if (n_signals := int((~gaps.all(axis=1)).sum())) < MIN_ROWS:
        raise InputError(
            f"{source}: has {counted(n_signals, 'signal')}; at least {MIN_ROWS} are needed"
        )
