"""Reading where the nodes are, or how they are linked."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from graphdl.data.arrays import ARRAY_SUFFIXES, matrix_sheet, read_arrays
from graphdl.data.cells import counted, is_number, listed
from graphdl.data.columns import number_matrix, texts
from graphdl.data.edges import edge_weights, from_distances, named_ends, refuse_if_distances
from graphdl.data.files import check_file, read_sheets
from graphdl.data.matching import Schema, match_by_name, match_by_position, node_indices
from graphdl.data.options import ReadOptions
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
    **options: Any,
) -> Network:
    """Read a station file, an edge list or weight matrix, both, or neither.

    The keywords `encoding` and `graph_values` default to those that the signals were read with.
    """
    given = ReadOptions(**signals_schema.get("options", {}) | options)
    chosen = ReadOptions(encoding=given.encoding, graph_values=given.graph_values)
    network = Network()
    if coordinates is not None:
        points, metric, notes = read_stations(signals_schema, coordinates, chosen)
        network = Network(points, metric, notes=notes)
    if graph is not None:
        network.weights, notes = _read_graph(Path(graph), signals_schema, chosen)
        network.weights.eliminate_zeros()
        network.notes += [*notes, f"{graph}: {counted(network.weights.nnz // 2, 'edge')}."]
        alone = np.flatnonzero(np.diff(network.weights.indptr) == 0)
        if len(alone):
            names = listed([signals_schema["nodes"][node] for node in alone])
            network.notes.append(f"{graph}: no edge reaches {names}.")
    return network


def _read_graph(
    path: Path, schema: Schema, options: ReadOptions
) -> tuple[sparse.csr_array, list[str]]:
    if path.suffix.lower() in ARRAY_SUFFIXES:
        check_file(path)
        ((source, matrix),) = read_arrays(path).items()
        if matrix.shape[0] != matrix.shape[1] and matrix.shape[1] in (2, 3):
            return edge_weights(matrix_sheet(source, matrix), schema, options.graph_values)
        return _matrix_weights(matrix, None, schema, source, options.graph_values)
    sheet = _sheet(path, options)
    n_rows, n_columns = sheet.n_rows + bool(sheet.header), len(sheet.names)
    is_matrix = n_columns > 3 or (abs(n_rows - n_columns) <= 1 and len(schema["nodes"]) <= 3)
    if named_ends(sheet) or not is_matrix:
        if n_columns < 2:
            raise InputError(f"{path}: has one column; an edge list has two, or three with weights")
        return _read_edges(path, sheet, schema, options)
    return _read_matrix(path, sheet, schema, options)


def _sheet(path: Path, options: ReadOptions, header: bool | None = None) -> Sheet:
    return read_sheets(path, replace(options, header=header))[0].without_empty_rows()


def _read_edges(
    path: Path, sheet: Sheet, schema: Schema, options: ReadOptions
) -> tuple[sparse.csr_array, list[str]]:
    # Above columns of names, only the nodes' own names tell a first edge from a header.
    if sheet.names == ["0", "1", "2"]:
        if is_number(texts(sheet, 0)[0]):
            raise InputError(
                f"{path}, row 1: 0, 1, 2 may be an edge or a header; begin with from,to,weight"
            )
    elif sheet.header and not named_ends(sheet):
        top = sheet.names[:2]
        if (node_indices(schema, top) >= 0).any() or all(map(is_number, top)):
            sheet = _sheet(path, options, header=False)
    weights, notes = edge_weights(sheet, schema, options.graph_values)
    return weights, sheet.notes + notes


def _read_matrix(
    path: Path, sheet: Sheet, schema: Schema, options: ReadOptions
) -> tuple[sparse.csr_array, list[str]]:
    n_rows, n_columns = sheet.values.shape
    first_column = list(texts(sheet, 0))
    top = [texts(sheet, column)[0] for column in range(min(n_columns, 4))]
    # Names that are numbers look like a row of weights, but the matrix must come out square.
    names_repeat = top[1:] == first_column[1:4] and len(set(first_column)) == n_rows
    if sheet.header is None and (n_rows == n_columns + 1 or (names_repeat and top[0] != "0")):
        sheet = _sheet(path, options, header=True)
    elif sheet.header and n_rows == n_columns - 1 and sheet.names[0] == "0":
        sheet = _sheet(path, options, header=False)
    has_labels = len(sheet.names) == sheet.n_rows + 1 and (
        sheet.header is not None or not is_number(first_column[0])
    )
    matrix = np.nan_to_num(number_matrix(sheet, range(int(has_labels), len(sheet.names))))
    names = sheet.names[has_labels:] if sheet.header else None
    if has_labels and names:
        rows, _ = match_by_name({"nodes": names}, list(texts(sheet, 0)), sheet.source)
        matrix = matrix[rows]
    elif has_labels:
        names = list(texts(sheet, 0))
    weights, notes = _matrix_weights(matrix, names, schema, sheet.source, options.graph_values)
    return weights, sheet.notes + notes


def _matrix_weights(
    matrix: Any, names: list[str] | None, schema: Schema, source: str, holds: str
) -> tuple[sparse.csr_array, list[str]]:
    notes = []
    if holds == "distances" and matrix.shape[0] == matrix.shape[1] and matrix.min() >= 0:
        matrix = sparse.csr_array(matrix, dtype=float, copy=True)
        matrix.eliminate_zeros()
        matrix.data, note = from_distances(matrix.data)
        # The way there and the way back may differ, as on roads.
        matrix, notes = matrix.maximum(matrix.T), [f"{source}: {note}."]
    try:
        weights = as_weights(matrix)
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    if holds == "auto":
        refuse_if_distances(weights, source)
    is_default = names == [str(number) for number in range(weights.shape[0])]
    if names and schema.get("named", True) and not (is_default and names[0] not in schema["nodes"]):
        order, matched = match_by_name(schema, names, source)
    else:
        order, matched = match_by_position(schema, weights.shape[0], source)
    return weights[order][:, order], notes + matched
