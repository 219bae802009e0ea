"""Giving each column of a file of signals its role, and its readings a row for each time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphdl.data import long_tables
from graphdl.data.cells import listed
from graphdl.data.columns import has_identifier_name, kind_of, number_matrix, numbers, texts
from graphdl.data.matching import Schema, match_by_position, node_indices
from graphdl.data.numeric_times import index_columns, is_monotonic, is_steady
from graphdl.data.options import Column, ReadOptions
from graphdl.data.orientation import has_nodes_in_rows, transposed
from graphdl.data.placement import Placement
from graphdl.data.readings import code_columns
from graphdl.data.sheet import Sheet, stack
from graphdl.data.timeline import Timeline, even_timeline, timeline_of
from graphdl.data.times import Times, find_dates, named_index
from graphdl.errors import InputError


@dataclass
class Arrangement:
    """`values` has a row for each time, in order, and a column for each of `names`."""

    sheet: Sheet
    values: np.ndarray
    names: list[str]
    rows: np.ndarray  # for each signal, a row of the sheet that it came from
    clock: np.ndarray | None
    timeline: Timeline
    placement: Placement
    schema: dict[str, Any]
    notes: list[str]


@dataclass
class _Roles:
    """`free` are the columns that are neither a time nor set aside by an option."""

    times: Times | None
    timing: set[int]
    ignored: set[int]
    kept: set[int]
    free: list[int]


def arrange(sheets: list[Sheet], options: ReadOptions, model: Schema | None) -> Arrangement:
    """Read the sheets as one wide or long table: all its nodes, or those of a model."""
    sheet = _with_nodes_in_columns(sheets, options, model)
    known = _columns_named(sheet, model)
    roles = _roles(sheet, options, model, known)
    table = None
    if not sheet.transposed and (options.node or not known):
        labels = sorted(
            {*roles.free, *filter(lambda c: has_identifier_name(sheet, c), roles.timing)}
        )
        table = long_tables.find_long_table(sheet, roles.times, options, labels)
    found = (
        _long(sheet, table, roles, options, model) if table else _wide(sheet, roles, options, model)
    )
    if times := found.placement.times:
        found.notes.append(f"The time is read from {sheet.listed(times.layouts)}.")
    turned = ["Each row of the file is a node."] * sheet.transposed
    found.notes = sheet.notes + turned + found.notes + found.timeline.notes
    return found


def _with_nodes_in_columns(
    sheets: list[Sheet], options: ReadOptions, model: Schema | None
) -> Sheet:
    first = sheets[0]
    in_rows = options.nodes_in == "rows"
    if options.nodes_in == "auto" and not (options.node or options.time):
        in_rows = has_nodes_in_rows(first) or (model or {}).get("nodes_in") == "rows"
        if model and model["named"]:
            in_header = np.count_nonzero(node_indices(model, first.names) >= 0)
            in_first = 0
            if in_header < len(model["nodes"]) and first.column(0).dropna().is_unique:
                in_first = int(np.sum(node_indices(model, list(texts(first, 0))) >= 0))
            in_rows = in_rows if in_header == in_first else bool(in_first > in_header)
    if in_rows:
        return stack([transposed(_rows_in_use(sheet, False)) for sheet in sheets])
    return _rows_in_use(stack(sheets), True)


def _rows_in_use(sheet: Sheet, may_be_timed: bool) -> Sheet:
    """Drop empty rows only if rows are labelled: otherwise one is a signal or node full of gaps."""
    if not sheet.column(0).isna().any() or (trimmed := sheet.without_empty_rows()) is sheet:
        return sheet
    labelled = any(kind_of(sheet, column) in ("text", "date") for column in sheet.text)
    if may_be_timed and not labelled:
        columns = list(range(len(sheet.names)))
        labelled = bool(sheet.header and index_columns(trimmed, columns, None))
        labelled = labelled or bool(find_dates(trimmed, ReadOptions(), set()))
    return trimmed if labelled else sheet


def _columns_named(sheet: Sheet, model: Schema | None) -> set[int]:
    if model and model["named"] and sheet.header:
        return set(np.flatnonzero(node_indices(model, sheet.names) >= 0).tolist())
    return set()


def _roles(sheet: Sheet, options: ReadOptions, model: Schema | None, known: set[int]) -> _Roles:
    # In a long table these two may name sensors, and `_wide` refuses any that is no column.
    ignored, kept = (
        {sheet.find(name) for name in names if _is_column(sheet, name)}
        for names in (options.given().get(option, ()) for option in ("ignore", "keep"))
    )
    aside = {*sheet.find_all(options.group), *sheet.find_all(options.node)}
    exempt = ignored | kept | aside | set(sheet.find_all(options.value))
    if model is None or "options" in model:  # An older model may have taken a time for a node.
        exempt |= known
    dates = find_dates(sheet, options, exempt, (model or {}).get("step_seconds"))
    times = dates[0] if dates else named_index(sheet, options) if options.time else None
    timing = {column for each in [*dates, times] if each for column in each.layouts}
    columns = [c for c in range(len(sheet.names) - sheet.transposed) if c not in timing | aside]
    if not sheet.transposed:
        wall = dates[0].clock + dates[0].zones if dates else None
        indexes = index_columns(sheet, [c for c in columns if c not in exempt], wall)
        times = times or _index(sheet, indexes)
        timing |= set(indexes)
    free = [column for column in columns if column not in timing and column not in ignored]
    return _Roles(times, timing, ignored, kept, free)


def _is_column(sheet: Sheet, name: Column) -> bool:
    by_number = str(name).lstrip("-").isdecimal() and abs(int(name)) <= len(sheet.names)
    return by_number or sheet.lookup(str(name)) is not None


def _index(sheet: Sheet, columns: list[int]) -> Times | None:
    """The best of the columns that count the rows. An identifier tells nothing of the time."""
    usable = [
        c
        for c in columns
        if np.isfinite(sheet.values[:, c]).all() and not has_identifier_name(sheet, c)
    ]
    ranked = [c for c in usable if is_monotonic(sheet.values[:, c])]
    if len(usable) == 1 and (
        sheet.names[usable[0]].casefold().startswith("time")
        or is_steady(sheet.values[:, usable[0]])
    ):
        ranked = usable
    return (
        Times({ranked[0]: 1.0}, sheet.values[:, ranked[0]].copy(), dated=False) if ranked else None
    )


def _wide(sheet: Sheet, roles: _Roles, options: ReadOptions, model: Schema | None) -> Arrangement:
    sheet.find_all(options.ignore), sheet.find_all(options.keep)
    candidates = sorted(
        c for c in {*roles.free, *roles.ignored} if kind_of(sheet, c) in ("number", "empty")
    )
    numeric = [column for column in candidates if column not in roles.ignored]
    codes = set(code_columns(sheet, numeric)) - roles.kept
    if model is None:
        columns = [column for column in numeric if column not in codes]
        values = number_matrix(sheet, columns)
        seen = ~np.isnan(values).all(axis=0) | np.isin(columns, list(roles.kept))
        left_out = {
            "as asked": roles.ignored,
            "no values": set(np.compress(~seen, columns)),
            "text": set(roles.free) - set(numeric),
            "a flag or a constant code; --keep if it is a node": codes,
            "a time or an index; --keep if it is a node": roles.timing
            - set(roles.times.layouts if roles.times else ()),
        }
        notes = [f"Not nodes ({why}): {sheet.listed(c)}." for why, c in left_out.items() if c]
        if not seen.all():
            columns, values = np.compress(seen, columns).tolist(), values[:, seen]
        names = [sheet.names[column] for column in columns]
        if len(set(names)) < len(names):
            sheet.require(names, "")  # Refuses two nodes of one name.
        nodes = np.arange(len(columns))
    else:
        columns, notes = _model_columns(sheet, numeric, model)
        values, names = number_matrix(sheet, columns), model["nodes"]
        no_readings = roles.timing | (
            set() if "options" in model else _old_codes(sheet, codes, values, columns)
        )
        nodes = np.where(np.isin(columns, list(no_readings)), -1, np.arange(len(columns)))

    times, signals = roles.times, np.arange(sheet.n_rows)
    if times and len(signals) > 1 and not (options.time or _tells_time(times)):
        times = None
    rows, timeline = signals, even_timeline(sheet.n_rows)
    if times is not None:
        original = _originals(sheet, times, values, options)
        if (copies := original != signals).any():
            notes.append(f"Counted once, as a copy of an earlier row: {sheet.listed_rows(copies)}.")
        rows, step = signals[~copies], (model or {}).get("step_seconds") if times.dated else None
        timeline = timeline_of(
            times.clock[rows],
            lambda at: sheet.where(rows[at], times.column),
            step,
            options.group is not None,
        )
        rows = rows[timeline.order]
        signals = np.zeros(sheet.n_rows, dtype=int)
        signals[rows] = np.arange(len(rows))
        signals = signals[original]
    in_order = len(rows) == sheet.n_rows and (np.diff(rows) > 0).all()
    values = values if in_order else values[rows]
    # For files that list the nodes by position: the left-out ones may be listed too.
    schema = {
        "positions": np.searchsorted(candidates, columns).tolist(),
        "n_positions": len(candidates),
    }
    schema["empty"] = [
        sheet.names[c] for c in numeric if not sheet.has_numbers[c] and not sheet.is_unnamed(c)
    ]
    placement = _placement(sheet, times, columns, signals, nodes[None], False)
    clock = None if times is None else times.clock[rows]
    return Arrangement(sheet, values, names, rows, clock, timeline, placement, schema, notes)


def _old_codes(sheet: Sheet, codes: set[int], values: np.ndarray, columns: list[int]) -> set[int]:
    return {
        column
        for place, column in enumerate(columns)
        if column in codes and not np.isnan(values[:, place]).any()
    }


def _tells_time(times: Times) -> bool:
    """One date for all rows, or an index that repeats, says nothing of the rows' order."""
    return bool(np.ptp(times.clock)) if times.dated else pd.Series(times.clock).is_unique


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


def _long(
    sheet: Sheet,
    table: long_tables.LongTable,
    roles: _Roles,
    options: ReadOptions,
    model: Schema | None,
) -> Arrangement:
    codes = set(code_columns(sheet, [c for c in roles.free if kind_of(sheet, c) == "number"]))
    column = long_tables.value_column(
        sheet, table, options, [c for c in roles.free if c not in codes]
    )
    readings = numbers(sheet, column)
    notes = long_tables.describe(sheet, table, column, readings)
    values = table.pivot(readings)
    ignored, kept = (
        _sensors(sheet, table, options.given().get(option, ())) for option in ("ignore", "keep")
    )
    if model is None:
        seen = (~np.isnan(values).all(axis=0) | kept) & ~ignored
        names, nodes = (
            np.compress(seen, table.names).tolist(),
            np.where(seen, np.cumsum(seen) - 1, -1),
        )
        why = "Not nodes (no values, or as asked)"
    else:
        names, nodes = model["nodes"], node_indices(model, table.names)
        why = "Copied unchanged, as the model does not know them"
        if (nodes < 0).all():
            raise InputError(f"{sheet.source}: has none of the model's nodes, {listed(names, 4)}")
    if (nodes < 0).any():
        notes.append(f"{why}: {listed(np.compress(nodes < 0, table.names).tolist())}.")
    arranged = np.full((len(values), len(names)), np.nan)
    arranged[:, nodes[nodes >= 0]] = values[:, nodes >= 0]
    rows = np.unique(table.signal_of_row, return_index=True)[1]
    timeline = timeline_of(table.clock, str, (model or {}).get("step_seconds"))
    placement = _placement(
        sheet, roles.times, [column], table.signal_of_row, nodes[table.node_of_row, None], True
    )
    schema = {
        "empty": np.compress((nodes < 0) & ~ignored, table.names).tolist(),
        "long": {
            "node": [sheet.names[c] for c in table.node_columns],
            "value": sheet.names[column],
        },
    }
    return Arrangement(
        sheet, arranged, names, rows, table.clock, timeline, placement, schema, notes
    )


def _sensors(sheet: Sheet, table: long_tables.LongTable, names: list[Column]) -> np.ndarray:
    """Which of a long table's sensors an option names. Its other names must be columns."""
    sheet.find_all([name for name in names if str(name) not in table.names])
    return np.isin(table.names, list(map(str, names)))


def _placement(
    sheet: Sheet,
    times: Times | None,
    columns: list[int],
    signals: np.ndarray,
    nodes: np.ndarray,
    long: bool,
) -> Placement:
    return Placement(
        sheet.spelling,
        sheet.header,
        sheet.form,
        set(sheet.text),
        times,
        columns,
        signals,
        nodes,
        long,
    )
