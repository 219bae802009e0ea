"""What each column of a file of signals is for, before its readings are arranged."""

from dataclasses import dataclass

import numpy as np

from graphdl.data.columns import texts
from graphdl.data.indexes import best_index, index_columns
from graphdl.data.matching import Schema, node_indices
from graphdl.data.options import Column, ReadOptions
from graphdl.data.orientation import has_nodes_in_rows, transposed
from graphdl.data.sheet import Sheet, stack
from graphdl.data.times import Times, find_dates, named_index


@dataclass
class Roles:
    """Columns by their places. Those that are `free` may hold readings or name sensors."""

    times: Times | None
    timing: set[int]  # all that tell the time or count the rows
    ignored: set[int]
    kept: set[int]
    known: set[int]  # those that a model names as its nodes
    free: list[int]


def as_series(sheets: list[Sheet], options: ReadOptions, model: Schema | None) -> Sheet:
    """The sheets as one, turned so that time runs down its rows."""
    first, in_rows = sheets[0], options.nodes_in == "rows"
    if options.nodes_in == "auto" and not (options.node or options.time):
        in_rows = has_nodes_in_rows(first) or (model or {}).get("nodes_in") == "rows"
        if model and model["named"]:
            in_header, in_first = len(_known(first, model)), 0
            if in_header < len(model["nodes"]) and first.column(0).dropna().is_unique:
                in_first = int(np.sum(node_indices(model, list(texts(first, 0))) >= 0))
            in_rows = in_rows if in_header == in_first else in_first > in_header
    if in_rows:
        return stack([transposed(_rows_in_use(sheet)) for sheet in sheets])
    return _rows_in_use(stack(sheets))


def find_roles(sheet: Sheet, options: ReadOptions, model: Schema | None) -> Roles:
    """Find the time among the columns that no option and no model has a claim on."""
    ignored, kept = (
        _columns_among(sheet, options.given().get(each, ())) for each in ("ignore", "keep")
    )
    aside = {*sheet.find_all(options.group), *sheet.find_all(options.node)}
    known = _known(sheet, model)
    exempt = ignored | kept | aside | set(sheet.find_all(options.value))
    if model and "options" in model:  # An older model may have taken a time for a node.
        exempt |= known
    dates = find_dates(sheet, options, exempt, (model or {}).get("step_seconds"))
    times = dates[0] if dates else named_index(sheet, options) if options.time else None
    timing = {column for each in [*dates, times] if each for column in each.layouts}
    columns = sorted(set(range(len(sheet.names) - sheet.transposed)) - timing - aside - ignored)
    if not sheet.transposed:
        indexes = index_columns(sheet, [c for c in columns if c not in exempt], times)
        times = times or best_index(sheet, indexes)
        timing.update(indexes)
    return Roles(times, timing, ignored, kept, known, [c for c in columns if c not in timing])


def _rows_in_use(sheet: Sheet) -> Sheet:
    """Drop empty rows only if rows are labelled: otherwise one is a signal or node full of gaps."""
    if not sheet.column(0).isna().any() or (trimmed := sheet.without_empty_rows()) is sheet:
        return sheet
    roles = find_roles(trimmed, ReadOptions(), None)
    has_text = not trimmed.has_numbers[list(trimmed.text)].all()
    return trimmed if has_text or roles.times or (sheet.header and roles.timing) else sheet


def _known(sheet: Sheet, model: Schema | None) -> set[int]:
    if model and model["named"] and sheet.header:
        return set(np.flatnonzero(node_indices(model, sheet.names) >= 0).tolist())
    return set()


def _columns_among(sheet: Sheet, names: list[Column]) -> set[int]:
    """The other names may be those of a long table's sensors."""

    def is_column(name: str) -> bool:
        by_number = name.lstrip("-").isdecimal() and abs(int(name)) <= len(sheet.names)
        return by_number or sheet.lookup(name) is not None

    return {sheet.find(name) for name in names if is_column(str(name))}
