"""Reading a table with a column to predict."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphdl.data.cells import counted
from graphdl.data.columns import group_codes, kind_of, numbers
from graphdl.data.features import Encoding, choose_encoding, encode, feature_names
from graphdl.data.files import Paths, provenance, read_sheets
from graphdl.data.indexes import table_index
from graphdl.data.limits import MIN_ROWS
from graphdl.data.options import Column, ReadOptions
from graphdl.data.readings import without_marks
from graphdl.data.sheet import Sheet, stack
from graphdl.data.times import Times, find_dates, named_index
from graphdl.errors import InputError

NEAR_COPY_CORRELATION = 0.97


@dataclass
class Table:
    """Features and target with NaN for missing values. Rows of one group belong on one side.

    `times` is None, or each row's time: in seconds if the file has dates.
    """

    features: np.ndarray
    target: np.ndarray
    groups: np.ndarray
    schema: dict[str, Any]
    notes: list[str]
    times: np.ndarray | None = None


def read_table(paths: Paths, *, target: Column, **options: Any) -> Table:
    """Read one or more files as a table. The other keywords are those of `ReadOptions`."""
    chosen = ReadOptions(**options)
    table = stack(read_sheets(paths, chosen)).without_empty_rows()
    target_column, group, notes = table.find(target), chosen.group, list(table.notes)
    roles = dict.fromkeys(table.find_all(chosen.ignore), "as asked")
    roles |= dict.fromkeys(table.find_all(group), "it names the groups")
    if target_column in roles:
        raise InputError(f"{table.source}: the target {target!r} cannot be ignored or be the group")
    kept = set(table.find_all(chosen.keep))
    times = _times(table, chosen, {*table.find_all(chosen.ignore), *kept, target_column})
    if times is not None:
        notes.append(f"The time is read from {table.listed(times.layouts)}.")
        # A date is no feature, but a column of months or hours may be a good one.
        is_date = times.dated and times.layouts[times.column] not in ("%Y", "%m", "%d")
        if is_date and times.column not in kept:
            roles[times.column] = "it holds dates"
    used = [column for column in range(len(table.names)) if column not in roles]
    labelling = {
        c: _encoding(table, c, kept) for c in used if c in table.text and c != target_column
    }
    marks: dict[str, list[float]] = {}
    if not chosen.keep_marks:
        numeric = [c for c in used if kind_of(table, c) == "number" and labelling.get(c, [True])[0]]
        marks, mark_notes = without_marks(table, numeric, {})
        notes += mark_notes
    values = _target_values(table, target_column)
    if n_unlabelled := int(np.isnan(values).sum()):
        notes.append(f"The target is missing in {counted(n_unlabelled, 'row')}, never scored.")

    encodings = []
    for column, name in enumerate(table.names):
        if column in roles:
            notes.append(f"Left out {name!r}: {roles[column]}.")
        elif column != target_column:
            encoding, note = labelling.get(column) or _encoding(table, column, kept)
            encodings += [encoding] if encoding else []
            notes += [note] if note else []
    if not encodings:
        raise InputError(f"{table.source}: no column is left to predict from. {' '.join(notes)}")

    features, encoding_notes = encode(table, encodings)
    groups = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(features + 0.0), index=False))[0]
    if n_repeats := len(groups) - groups.max() - 1:
        notes.append(
            f"The features of {counted(n_repeats, 'row')} repeat an earlier row's; "
            "such rows stay on one side of each split."
        )
    if group is not None:
        groups = _joined(groups, group_codes(table, table.find(group)))
    schema: dict[str, Any] = {
        "kind": "table",
        "target": table.names[target_column],
        "features": feature_names(encodings),
        "encodings": encodings,
        "named": table.header is not None,
        "n_columns": len(table.names),
        "target_position": target_column,
        "marks": marks,
        **provenance(table, chosen),
    }
    notes += encoding_notes + _near_copies(features, values, schema["features"])
    return Table(features, values, groups, schema, notes, times.clock if times else None)


def _times(table: Sheet, options: ReadOptions, exempt: set[int]) -> Times | None:
    """A row that lacks its time gets that of the row above."""
    dates = find_dates(table, options, exempt, gaps=True)
    times = dates[0] if dates else named_index(table, options) if options.time else None
    times = times or table_index(table, sorted(set(range(len(table.names))) - exempt))
    # A few dates, such as those of three batches, are too few to split by.
    if times is None or (not options.time and pd.Series(times.clock).nunique() < MIN_ROWS):
        return None
    times.clock = pd.Series(times.clock).ffill().bfill().to_numpy()
    return times


def _encoding(table: Sheet, column: int, kept: set[int]) -> tuple[Encoding | None, str | None]:
    if column in kept and kind_of(table, column) == "number":
        return {"name": table.names[column]}, None
    return choose_encoding(table, column)


def _target_values(table: Sheet, column: int) -> np.ndarray:
    about = f"{table.source}: the target {table.names[column]!r}"
    if (kind := kind_of(table, column)) in ("text", "date"):
        raise InputError(f"{about} holds {kind} values, and regression needs numbers")
    values = numbers(table, column)
    if (n_known := int(np.isfinite(values).sum())) < MIN_ROWS:
        raise InputError(
            f"{about} has a value in {counted(n_known, 'row')}; at least {MIN_ROWS} are needed"
        )
    return values


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The finest grouping that splits no group of either."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n = len(first)
    links = coo_array((np.ones(n), (first, n + second)), shape=(2 * n, 2 * n))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]


def _near_copies(features: np.ndarray, target: np.ndarray, names: list[str]) -> list[str]:
    with np.errstate(all="ignore"):
        correlations = pd.DataFrame(features).corrwith(pd.Series(target), min_periods=MIN_ROWS)
    return [
        f"Warning: {name!r} nearly copies the target (correlation {correlation:.3f}). "
        "If it is not known at the time of prediction, --ignore it."
        for name, correlation in zip(names, correlations, strict=True)
        if abs(correlation) >= NEAR_COPY_CORRELATION
    ]
