"""Reading the coordinates of the nodes."""

from pathlib import Path

import numpy as np
import pandas as pd

from graphdl.data.cells import listed, words
from graphdl.data.columns import has_identifier_name, kind_of, numbers, refuse_gaps, texts
from graphdl.data.files import read_sheets
from graphdl.data.matching import Schema, match_by_name, match_by_position, node_indices
from graphdl.data.options import ReadOptions
from graphdl.data.orientation import names_nodes
from graphdl.data.sheet import Sheet
from graphdl.errors import InputError
from graphdl.graphs.axes import AXES

_DEGREE_LIMITS = [("latitude", 90), ("longitude", 360)]


def read_stations(
    schema: Schema, path: str | Path, options: ReadOptions
) -> tuple[np.ndarray, str, list[str]]:
    """Coordinates in the order of the signals' nodes, their metric, and notes."""
    sheet = read_sheets(path, options)[0].without_empty_rows()
    metric, axes = _find_axes(sheet)
    identifier = _find_identifier(sheet, schema, axes) if schema.get("named", True) else None
    if identifier is None:
        rows, notes = match_by_position(schema, sheet.n_rows, sheet.source)
    else:  # A long table may give its stations' places in every row.
        places = pd.DataFrame({column: sheet.column(column) for column in [identifier, *axes]})
        sheet = sheet.take(~places.duplicated().to_numpy())
        rows, notes = match_by_name(schema, list(texts(sheet, identifier)), sheet.source)
    used = np.isin(np.arange(sheet.n_rows), rows)
    coordinates = np.column_stack([numbers(sheet, column) for column in axes])
    for column, values in zip(axes, coordinates.T, strict=True):
        refuse_gaps(sheet, column, used & np.isnan(values), "the coordinate")
    if metric == "great_circle":
        for column, values, (what, limit) in zip(axes, coordinates.T, _DEGREE_LIMITS, strict=True):
            if len(outside := np.flatnonzero(used & (np.abs(values) > limit))):
                where = sheet.where(outside[0], column)
                raise InputError(f"{where}: {values[outside[0]]:g} is not a {what} in degrees")
    distances = "great-circle kilometres" if metric == "great_circle" else "straight lines"
    names = listed([sheet.names[column] for column in axes])
    notes.append(f"{sheet.source}: distances are {distances}, from {names}.")
    return coordinates[rows], metric, sheet.notes + notes


def _find_axes(sheet: Sheet) -> tuple[str, list[int]]:
    columns = range(len(sheet.names))
    for metric, spellings in AXES.items():
        found = [[c for c in columns if names & set(words(sheet.names[c]))] for names in spellings]
        if found[0] and found[1] and found[0] != found[1]:
            # Of "lat" and "lat_error", the plainer name is the coordinate.
            return metric, [min(axis, key=lambda c: len(sheet.names[c])) for axis in found if axis]
    numeric = [column for column in columns if kind_of(sheet, column) == "number"]
    if sheet.header is None and len(numeric) == 3 and _is_numbering(sheet, numeric[0]):
        numeric = numeric[1:]
    if sheet.header is None and len(numeric) in (2, 3):
        if _may_be_degrees(sheet.values[:, numeric[:2]]):
            raise InputError(
                f"{sheet.source}: these may be degrees, or x and y; add a header that names the "
                "columns, such as id,latitude,longitude or id,x,y"
            )
        return "euclidean", numeric
    raise InputError(
        f"{sheet.source}: needs columns named latitude and longitude, or x and y; "
        f"it has {listed(sheet.names)}"
    )


def _may_be_degrees(points: np.ndarray) -> bool:
    """Within a few degrees of (0, 0), the globe and the plane give nearly the same distances."""
    smaller, larger = np.sort(np.fmax.reduce(np.abs(points)))
    return bool(smaller <= 90 and 10 < larger <= 360 and (points % 1 > 0).any(axis=0).all())


def _is_numbering(sheet: Sheet, column: int) -> bool:
    names = texts(sheet, column)
    return all(map(str.isdecimal, names)) and len(set(names)) == len(names)


def _find_identifier(sheet: Sheet, schema: Schema, axes: list[int]) -> int | None:
    """The column that matches most nodes. One that claims to identify counts though none match."""
    ranked = []
    for column in sorted(set(range(len(sheet.names))) - set(axes)):
        names = texts(sheet, column)
        n_matched = len(set(node_indices(schema, list(names))) - {-1})
        is_text = kind_of(sheet, column) == "text" and len(set(names)) == len(names)
        is_named = names_nodes(sheet, column) or has_identifier_name(sheet, column)
        claims = (is_text or is_named) and not sheet.is_unnamed(column)
        if claims or 2 * n_matched > len(schema["nodes"]):
            ranked.append((n_matched, claims, -column))
    return -max(ranked)[2] if ranked else None
