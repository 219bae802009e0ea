"""Wide tables, which have a row for each time and a column for each sensor."""

import numpy as np
import pandas as pd

from graphdl.data.columns import kind_of, number_matrix, texts
from graphdl.data.matching import Schema, match_by_position, node_indices
from graphdl.data.numeric_times import is_monotonic
from graphdl.data.options import ReadOptions
from graphdl.data.placement import Arrangement, Placement
from graphdl.data.readings import code_columns
from graphdl.data.roles import Roles
from graphdl.data.sheet import Sheet
from graphdl.data.timeline import even_timeline, timeline_of
from graphdl.data.times import Times


def arrange_wide(
    sheet: Sheet, roles: Roles, options: ReadOptions, model: Schema | None
) -> Arrangement:
    """All the sheet's nodes, or those of a model."""
    for names in (options.ignore, options.keep):
        sheet.find_all(names)  # Refuses a name that is no column's.
    numeric = [c for c in roles.free if kind_of(sheet, c) in ("number", "empty")]
    codes = set(code_columns(sheet, numeric)) - roles.kept
    if model is None:
        columns, notes = _own_columns(sheet, numeric, codes, roles, options)
    else:
        columns, notes = _model_columns(sheet, numeric, model)
    values, nodes = number_matrix(sheet, columns), np.arange(len(columns))
    if model is not None and "options" not in model:  # It may have taken these for nodes.
        nodes[np.isin(columns, [*roles.timing, *codes]) & ~np.isnan(values).any(axis=0)] = -1

    times = roles.times if options.time or _tells_time(roles.times) else None
    rows = signals = np.arange(sheet.n_rows)
    timeline, clock = even_timeline(sheet.n_rows), None
    if times is not None:
        original, column = _originals(sheet, times, values, options), times.column
        if (copies := original != rows).any():
            notes.append(f"Counted once, as a copy of an earlier row: {sheet.listed_rows(copies)}.")
        firsts, runs = rows[~copies], options.group is not None
        step = model.get("step_seconds") if model and times.dated else None
        timeline = timeline_of(
            times.clock[firsts], lambda at: sheet.where(firsts[at], column), step, runs
        )
        rows, signals = firsts[timeline.order], np.zeros(sheet.n_rows, dtype=int)
        signals[rows] = np.arange(len(rows))
        signals, clock = signals[original], times.clock[rows]
        values = values if np.array_equal(rows, np.arange(sheet.n_rows)) else values[rows]

    # A file that lists the nodes by position may list the left-out ones too.
    listable = sorted(
        {*numeric, *(c for c in roles.ignored if kind_of(sheet, c) in ("number", "empty"))}
    )
    schema = {
        "nodes": model["nodes"] if model else [sheet.names[column] for column in columns],
        "named": sheet.header is not None,
        "positions": np.searchsorted(listable, columns).tolist(),
        "n_positions": len(listable),
        "empty": [
            sheet.names[c]
            for c in sorted(set(numeric) - set(columns) - codes)
            if not sheet.is_unnamed(c)
        ],
    }
    placement = Placement.of(sheet, times, columns, signals, nodes[None], long=False)
    return Arrangement(values, rows, clock, timeline, placement, schema, notes)


def _own_columns(
    sheet: Sheet, numeric: list[int], codes: set[int], roles: Roles, options: ReadOptions
) -> tuple[list[int], list[str]]:
    columns = [column for column in numeric if column not in codes]
    seen = sheet.has_numbers[columns]
    if options.missing_values:
        seen = ~np.isnan(number_matrix(sheet, columns)).all(axis=0)
    empty = set(np.compress(~seen, columns)) - roles.kept
    columns = [column for column in columns if column not in empty]
    if len(set(names := [sheet.names[column] for column in columns])) < len(names):
        sheet.require(names, "")  # Refuses two nodes of one name.
    the_time = set(roles.times.layouts if roles.times else ())
    left_out = {
        "as asked": roles.ignored,
        "no values": empty,
        "text": set(roles.free) - set(numeric),
        "a flag or a constant code; --keep if it is a node": codes,
        "a time or an index; --keep if it is a node": roles.timing - the_time,
    }
    return columns, [f"Not nodes ({why}): {sheet.listed(c)}." for why, c in left_out.items() if c]


def _model_columns(sheet: Sheet, numeric: list[int], model: Schema) -> tuple[list[int], list[str]]:
    notes: list[str] = []
    if model["named"]:
        # As for stations, a spreadsheet may have dropped the leading zeros of an identifier.
        spelling = dict(zip(node_indices(model, sheet.names), sheet.names, strict=True))
        names = [spelling.get(index, node) for index, node in enumerate(model["nodes"])]
        columns = sheet.require(names, "the model needs (a column may be all gaps)")
    else:
        places, notes = match_by_position(model, len(numeric), sheet.source)
        columns = [numeric[place] for place in places]
    if spare := set(numeric) - set(columns):
        notes.append(f"Copied unchanged, as the model does not know them: {sheet.listed(spare)}.")
    return columns, notes


def _tells_time(times: Times | None) -> bool:
    """One date for many rows, or an index that repeats, says nothing of the rows' order."""
    if times is not None and times.dated:
        return len(times.clock) == 1 or bool(np.ptp(times.clock))
    return times is not None and pd.Series(times.clock).is_unique


def _originals(sheet: Sheet, times: Times, values: np.ndarray, options: ReadOptions) -> np.ndarray:
    """For each row, the first row with the same time, group and readings."""
    original = np.arange(sheet.n_rows)
    if not is_monotonic(times.clock):
        rows = original[pd.Series(times.clock).duplicated(keep=False)]
        content = pd.DataFrame(np.c_[times.clock[rows], values[rows]])
        for column in sheet.find_all(options.group):
            content["group"] = texts(sheet, column)[rows]
        hashes = pd.util.hash_pandas_object(content, index=False).to_numpy()
        original[rows] = pd.Series(rows).groupby(hashes).transform("first")
    return original
