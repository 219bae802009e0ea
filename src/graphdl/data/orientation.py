"""Signal files that have a row for each node."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphdl.data.cells import cell_text, is_date, listed, words
from graphdl.data.columns import (
    has_identifier_name,
    kind_of,
    number_matrix,
    refuse_gaps,
    texts,
)
from graphdl.data.limits import check_shape
from graphdl.data.sheet import Sheet

_NODE_WORDS = {"station", "sensor", "node", "site", "detector", "name"}
PLACE_WORDS = {"lat", "latitude", "lon", "long", "lng", "longitude", "x", "y", "elevation"}


def names_nodes(sheet: Sheet, column: int) -> bool:
    """Whether the header says that this column identifies stations."""
    name = set(words(sheet.names[column]))
    return bool(name & _NODE_WORDS) and name <= _NODE_WORDS | {"id", "code", "no", "number"}


def has_nodes_in_rows(sheet: Sheet) -> bool:
    """Whether the header holds dates, or the first column names a station in each row."""
    if 2 * sum(map(is_date, sheet.names)) > len(sheet.names):
        return True
    if not (names_nodes(sheet, 0) and (first := sheet.column(0).dropna()).is_unique):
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
        and name.casefold() not in PLACE_WORDS
    ]


def transposed(sheet: Sheet) -> Sheet:
    """The sheet with a column for each node, and a last one that holds its header."""
    readings = reading_columns(sheet)
    check_shape(f"{sheet.source}, transposed", len(readings), sheet.n_rows)
    others = sorted(set(range(len(sheet.names))) - set(readings))
    cells = pd.DataFrame(number_matrix(sheet, readings).T, index=np.add(readings, 1), copy=False)
    cells[sheet.n_rows] = pd.Series([sheet.names[c] for c in readings], cells.index, dtype=str)
    identifiers = [column for column in others if names_nodes(sheet, column)] + [
        column
        for column in others
        if has_identifier_name(sheet, column) or kind_of(sheet, column) == "text"
    ]
    header = None
    if identifiers:
        nodes = texts(sheet, identifiers[0])
        refuse_gaps(sheet, identifiers[0], nodes == "", "the node's name")
        header = [*nodes, "(the header)"]
        others.remove(identifiers[0])
    notes = list(sheet.notes)
    if others:
        notes.append(f"Left out {listed([sheet.names[c] for c in others])}: not readings.")
    spelling, names = sheet.spelling, sheet.header

    def whole() -> np.ndarray:
        spelled = np.vstack(list(spelling()))
        return np.vstack([spelled, np.array(names or [""] * spelled.shape[1], dtype=object)])

    def turn_back(series: np.ndarray) -> tuple[list[str] | None, np.ndarray]:
        before, after = np.split(np.delete(whole(), readings, axis=1), [readings[0]], axis=1)
        rows = np.hstack([before, series.T, after])
        return names and list(rows[-1]), rows[:-1]

    return Sheet.of(
        cells,
        header,
        sheet.source,
        spelling=lambda: iter([whole()[:, readings].T]),
        notes=notes,
        form=replace(sheet.form, below=(), turn_back=turn_back),
    )
