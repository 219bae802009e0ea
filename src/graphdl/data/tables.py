"""Reading a table with a column to predict."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphdl.data.cells import counted
from graphdl.data.columns import group_codes, kind_of, numbers, sentinel_warnings
from graphdl.data.features import choose_encoding, encode, feature_names
from graphdl.data.files import Paths, read_sheets
from graphdl.data.limits import MIN_ROWS
from graphdl.data.sheet import Column, Sheet, stack
from graphdl.errors import InputError

NEAR_COPY_CORRELATION = 0.97


@dataclass
class Table:
    """Features and target with NaN for missing values. Rows of one group belong on one side."""

    features: np.ndarray
    target: np.ndarray
    groups: np.ndarray
    schema: dict[str, Any]
    notes: list[str]


def read_table(
    paths: Paths,
    *,
    target: Column,
    ignore: Sequence[Column] = (),
    group: Column | None = None,
    sheet: str | int | None = None,
    variables: Sequence[str] = (),
    missing_values: Sequence[str | float] = (),
    header: bool | None = None,
) -> Table:
    """Read one or more files as a table. Columns go by name, or by number from 1."""
    sheets = read_sheets(
        paths, sheet=sheet, variables=variables, missing_values=missing_values, header=header
    )
    table = stack(sheets).without_empty_rows()
    target_column = table.find(target)
    values = _target_values(table, target_column)
    notes = list(table.notes)
    if n_unlabelled := int(np.isnan(values).sum()):
        notes.append(f"The target is missing in {counted(n_unlabelled, 'row')}, never scored.")

    roles = {table.find(column): "as asked" for column in ignore}
    if group is not None:
        roles[table.find(group)] = "it names the groups"
    if target_column in roles:
        raise InputError(f"{table.source}: the target {target!r} cannot be ignored or be the group")
    encodings = []
    for column, name in enumerate(table.names):
        if column in roles:
            notes.append(f"Left out {name!r}: {roles[column]}.")
        elif column != target_column:
            encoding, note = choose_encoding(table, column)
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
        "missing_values": list(table.missing_values),
    }
    notes += encoding_notes + _near_copies(features, values, schema["features"])
    notes += sentinel_warnings(np.array([np.nanmin(features), np.nanmin(values)]))
    return Table(features, values, groups, schema, notes)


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
