"""Reading where the nodes are, or how they are linked."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from graphdl.data.arrays import ARRAY_SUFFIXES, matrix_sheet, read_arrays
from graphdl.data.cells import counted, is_number, listed
from graphdl.data.columns import number_matrix, texts
from graphdl.data.edges import edge_weights, named_ends
from graphdl.data.files import check_file, read_sheets
from graphdl.data.matching import Schema, match_by_name, match_by_position, node_indices
from graphdl.data.sheet import Sheet
from graphdl.data.stations import read_stations
from graphdl.errors import InputError
from graphdl.graphs.validation import as_weights


@dataclass
class Network:
    """Coordinates and weights, each in the order of the signals' nodes, or None."""

    coordinates: np.ndarray | None = None
    metric: str = "euclidean"
    weights: sparse.csr_array | None = None
    notes: list[str] = field(default_factory=list)


def read_network(
    signals_schema: Schema,
    *,
    coordinates: str | Path | None = None,
    graph: str | Path | None = None,
) -> Network:
    """Read a station file, an edge list or weight matrix, both, or neither."""
    network = Network()
    if coordinates is not None:
        points, metric, notes = read_stations(signals_schema, coordinates)
        network = Network(points, metric, notes=notes)
    if graph is not None:
        network.weights, notes = _read_graph(Path(graph), signals_schema)
        network.weights.eliminate_zeros()
        network.notes += [*notes, f"{graph}: {counted(network.weights.nnz // 2, 'edge')}."]
        alone = np.flatnonzero(np.diff(network.weights.indptr) == 0)
        if len(alone):
            names = listed([signals_schema["nodes"][node] for node in alone])
            network.notes.append(f"{graph}: no edge reaches {names}.")
    return network


def _read_graph(path: Path, schema: Schema) -> tuple[sparse.csr_array, list[str]]:
    if path.suffix.lower() in ARRAY_SUFFIXES:
        check_file(path)
        ((source, matrix),) = read_arrays(path).items()
        if matrix.shape[0] != matrix.shape[1] and matrix.shape[1] in (2, 3):
            return edge_weights(matrix_sheet(source, matrix), schema)
        return _matrix_weights(matrix, None, schema, source)
    sheet = read_sheets(path)[0].without_empty_rows()
    n_rows, n_columns = len(sheet.cells) + bool(sheet.header), len(sheet.names)
    is_matrix = n_columns > 3 or (abs(n_rows - n_columns) <= 1 and len(schema["nodes"]) <= 3)
    if named_ends(sheet) or not is_matrix:
        if n_columns < 2:
            raise InputError(f"{path}: has one column; an edge list has two, or three with weights")
        return _read_edges(path, sheet, schema)
    return _read_matrix(path, sheet, schema)


def _read_edges(path: Path, sheet: Sheet, schema: Schema) -> tuple[sparse.csr_array, list[str]]:
    # Above columns of names, only the nodes' own names tell a first edge from a header.
    if sheet.names == ["0", "1", "2"]:
        if is_number(texts(sheet, 0)[0]):
            raise InputError(
                f"{path}, row 1: 0, 1, 2 may be an edge or a header; begin with from,to,weight"
            )
    elif sheet.header and not named_ends(sheet):
        top = sheet.names[:2]
        if (node_indices(schema, top) >= 0).any() or all(map(is_number, top)):
            sheet = read_sheets(path, header=False)[0].without_empty_rows()
    weights, notes = edge_weights(sheet, schema)
    return weights, sheet.notes + notes


def _read_matrix(path: Path, sheet: Sheet, schema: Schema) -> tuple[sparse.csr_array, list[str]]:
    n_rows, n_columns = sheet.cells.shape
    first_column = list(texts(sheet, 0))
    top = [texts(sheet, column)[0] for column in range(min(n_columns, 4))]
    # Names that are numbers look like a row of weights, but the matrix must come out square.
    names_repeat = top[1:] == first_column[1:4] and len(set(first_column)) == n_rows
    if sheet.header is None and (n_rows == n_columns + 1 or (names_repeat and top[0] != "0")):
        sheet = read_sheets(path, header=True)[0].without_empty_rows()
    elif sheet.header and n_rows == n_columns - 1 and sheet.names[0] == "0":
        sheet = read_sheets(path, header=False)[0].without_empty_rows()
    has_labels = len(sheet.names) == len(sheet.cells) + 1 and (
        sheet.header is not None or not is_number(first_column[0])
    )
    matrix = np.nan_to_num(number_matrix(sheet, range(int(has_labels), len(sheet.names))))
    names = sheet.names[has_labels:] if sheet.header else None
    if has_labels and names:
        rows, _ = match_by_name({"nodes": names}, list(texts(sheet, 0)), sheet.source)
        matrix = matrix[rows]
    elif has_labels:
        names = list(texts(sheet, 0))
    weights, notes = _matrix_weights(matrix, names, schema, sheet.source)
    return weights, sheet.notes + notes


def _matrix_weights(
    matrix: Any, names: list[str] | None, schema: Schema, source: str
) -> tuple[sparse.csr_array, list[str]]:
    try:
        weights = as_weights(matrix)
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    is_default = names == [str(number) for number in range(weights.shape[0])]
    if names and schema.get("named", True) and not (is_default and names[0] not in schema["nodes"]):
        order, notes = match_by_name(schema, names, source)
    else:
        order, notes = match_by_position(schema, weights.shape[0], source)
    return weights[order][:, order], notes
