"""Signal files that have a row for each node."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphdl.data.cells import is_date, listed, words
from graphdl.data.columns import (
    cell_text,
    has_identifier_name,
    kind_of,
    number_matrix,
    refuse_gaps,
    texts,
)
from graphdl.data.limits import check_shape
from graphdl.data.sheet import Sheet

_NODE_WORDS = {"station", "sensor", "node", "site", "detector", "name"}
_PLACE_WORDS = {"lat", "latitude", "lon", "long", "lng", "longitude", "x", "y", "elevation"}


def names_nodes(sheet: Sheet, column: int) -> bool:
    """Whether the header says that this column identifies stations."""
    name = set(words(sheet.names[column]))
    return bool(name & _NODE_WORDS) and name <= _NODE_WORDS | {"id", "code", "no", "number"}


def has_nodes_in_rows(sheet: Sheet) -> bool:
    """Whether the header holds dates, or the first column names a station in each row."""
    if 2 * sum(map(is_date, sheet.names)) > len(sheet.names):
        return True
    first = sheet.cells[0].dropna()
    if not (names_nodes(sheet, 0) and first.is_unique):
        return False
    return kind_of(sheet, 0) == "text" or all(cell_text(cell).isdecimal() for cell in first)


def reading_columns(sheet: Sheet) -> list[int]:
    """The columns that hold readings, when the nodes are in rows."""
    if dated := [column for column, name in enumerate(sheet.names) if is_date(name)]:
        return dated
    return [
        column
        for column, name in enumerate(sheet.names)
        if kind_of(sheet, column) in ("number", "empty")
        and not (names_nodes(sheet, column) or has_identifier_name(sheet, column))
        and name.casefold() not in _PLACE_WORDS
    ]


def transposed(sheet: Sheet) -> Sheet:
    """The sheet with a column for each node, and after them the dates, if its header has any."""
    readings = reading_columns(sheet)
    check_shape(f"{sheet.source}, transposed", len(readings), len(sheet.cells))
    others = sorted(set(range(len(sheet.names))) - set(readings))
    cells = pd.DataFrame(number_matrix(sheet, readings).T, index=np.add(readings, 1))
    identifiers = [column for column in others if names_nodes(sheet, column)] + [
        column
        for column in others
        if has_identifier_name(sheet, column) or kind_of(sheet, column) == "text"
    ]
    header = None
    if identifiers:
        nodes = texts(sheet, identifiers[0])
        refuse_gaps(sheet, identifiers[0], nodes == "", "the node's name")
        header = list(nodes)
        others.remove(identifiers[0])
    if readings and is_date(sheet.names[readings[0]]):
        cells[cells.shape[1]] = [sheet.names[column] for column in readings]
        header = header and [*header, "date"]
    notes = list(sheet.notes)
    if others:
        notes.append(f"Left out {listed([sheet.names[c] for c in others])}: not readings.")
    return replace(sheet, cells=cells, header=header, notes=notes, transposed=True)
