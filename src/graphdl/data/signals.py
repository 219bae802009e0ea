"""Reading signals: a value for each node at each time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from graphdl.data.cells import counted, listed
from graphdl.data.columns import group_codes, kind_of, number_matrix, sentinel_warnings
from graphdl.data.files import Paths, read_sheets
from graphdl.data.limits import MIN_ROWS
from graphdl.data.orientation import has_nodes_in_rows, transposed
from graphdl.data.sheet import Column, Sheet, stack
from graphdl.data.timeline import is_time_column, read_timeline
from graphdl.errors import InputError

NodesIn = Literal["auto", "rows", "columns"]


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


def read_signals(
    paths: Paths,
    *,
    ignore: Sequence[Column] = (),
    group: Column | None = None,
    sheet: str | int | None = None,
    variables: Sequence[str] = (),
    missing_values: Sequence[str | float] = (),
    header: bool | None = None,
    nodes_in: NodesIn = "auto",
) -> Signals:
    """Read one or more files as one series. Columns go by name, or by number from 1."""
    sheets = read_sheets(
        paths, sheet=sheet, variables=variables, missing_values=missing_values, header=header
    )
    in_rows = has_nodes_in_rows(sheets[0]) if nodes_in == "auto" else nodes_in == "rows"
    series = stack([transposed(rows_in_use(part, True)) for part in sheets] if in_rows else sheets)
    ignored = {series.find(column) for column in ignore}
    group_column = None if group is None else series.find(group)
    if not in_rows:
        series = rows_in_use(series, False)
    time_columns, candidates = split_columns(series, ignored)
    candidates = [column for column in candidates if column != group_column]
    wanted = [column for column in candidates if column not in ignored]
    values = number_matrix(series, wanted)
    observed = ~np.isnan(values).all(axis=0)
    nodes = [column for column, seen in zip(wanted, observed, strict=True) if seen]
    timeline = read_timeline(series, time_columns)
    stamps = timeline.timestamps
    if group is None and stamps is not None and 2 * len(np.unique(stamps)) <= len(stamps):
        raise InputError(
            f"{series.source}: the times repeat; give each time one row and each node one column, "
            "or name the column of separate runs with --group"
        )
    values = values[np.ix_(timeline.order, observed)]
    _check_size(series, values)
    names = [series.names[column] for column in nodes]
    series.require(names, "")  # Refuses two nodes of one name.

    described = {*wanted, *ignored, *time_columns, group_column}
    notes = series.notes + ["Each row of the file is a node."] * in_rows
    for columns, why in [
        (ignored, "as asked"),
        (set(wanted) - set(nodes), "no values"),
        (set(range(len(series.names))) - described, "text"),
        (time_columns, "a time or an index"),
    ]:
        if columns:
            notes.append(
                f"Not nodes ({why}): {listed([series.names[c] for c in sorted(columns)])}."
            )
    if n_gaps := int(np.isnan(values).sum()):
        notes.append(f"{counted(n_gaps, 'gap')} ({n_gaps / values.size:.2%}), kept as gaps.")
    schema = {
        "kind": "signals",
        "nodes": names,
        "named": series.header is not None,
        "nodes_in": "rows" if in_rows else "columns",
        # For files that list the nodes by position: the left-out ones may be listed too.
        "positions": np.searchsorted(candidates, nodes).tolist(),
        "n_positions": len(candidates),
        "step_seconds": timeline.step_seconds,
        "missing_values": list(series.missing_values),
    }
    return Signals(
        values,
        timeline.times,
        timeline.timestamps,
        series.cells.index.get_level_values(0).to_numpy()[timeline.order],
        None if group_column is None else group_codes(series, group_column)[timeline.order],
        schema,
        notes + timeline.notes + sentinel_warnings(values),
    )


def rows_in_use(sheet: Sheet, nodes_in_rows: bool) -> Sheet:
    """Drop empty rows only if rows are labelled: otherwise one is a signal or node full of gaps."""
    labelled = kind_of(sheet, 0) in ("text", "date")
    if labelled or (not nodes_in_rows and sheet.header and is_time_column(sheet, 0)):
        return sheet.without_empty_rows()
    return sheet


def split_columns(sheet: Sheet, exempt: set[int]) -> tuple[list[int], list[int]]:
    """The columns that tell the time, and those that may be nodes. None in `exempt` is a time."""
    columns = range(len(sheet.names))
    times = [
        column
        for column in columns
        if column not in exempt
        and (
            kind_of(sheet, column) == "date" if sheet.transposed else is_time_column(sheet, column)
        )
    ]
    return times, [
        c for c in columns if c not in times and kind_of(sheet, c) in ("number", "empty")
    ]


def _check_size(sheet: Sheet, values: np.ndarray) -> None:
    if values.shape[1] < 2:
        raise InputError(
            f"{sheet.source}: has {counted(values.shape[1], 'column')} of readings; signals need "
            "a column for each of 2 or more nodes (for a table, name its --target)"
        )
    if (n_signals := int((~np.isnan(values).all(axis=1)).sum())) < MIN_ROWS:
        raise InputError(
            f"{sheet.source}: has {counted(n_signals, 'signal')}; at least {MIN_ROWS} are needed"
        )
