"""Reading a graph from a list of edges."""

import numpy as np
import pandas as pd
from scipy import sparse

from graphdl.data.cells import counted, listed, words
from graphdl.data.columns import numbers, refuse_gaps, texts
from graphdl.data.matching import Schema, SizeMismatch, node_indices
from graphdl.data.sheet import Sheet
from graphdl.errors import InputError

_END_WORDS = [{"from", "source", "src", "origin"}, {"to", "target", "dst", "destination"}]
_WEIGHT_WORDS = {"weight", "w", "similarity"}
_DISTANCE_WORDS = {"distance", "dist", "length", "cost", "km", "metres", "meters", "miles"}


def named_ends(sheet: Sheet) -> list[int] | None:
    """The columns that the header calls an edge's two ends."""
    ends = [_column_called(sheet, spellings) for spellings in _END_WORDS]
    return None if None in ends or ends[0] == ends[1] else [end or 0 for end in ends]


def edge_weights(sheet: Sheet, schema: Schema, holds: str) -> tuple[sparse.csr_array, list[str]]:
    """An undirected graph: an edge listed twice, in either direction, keeps its largest weight."""
    ends = named_ends(sheet) or [0, 1]
    names = np.column_stack([texts(sheet, column) for column in ends])
    for column, end in zip(ends, names.T, strict=True):
        refuse_gaps(sheet, column, end == "", "the node")
    nodes, notes = _end_nodes(names, schema, sheet.source)
    values, named, value_notes = _values(sheet, ends)
    loops = names[:, 0] == names[:, 1]
    if loops.any():
        notes.append(f"left out {counted(int(loops.sum()), 'edge')} from a node to itself")
    kept = (nodes >= 0).all(axis=1) & (nodes[:, 0] != nodes[:, 1])
    low, high = np.sort(nodes[kept], axis=1).T
    size = len(schema["nodes"])

    def graph_of(numbers: np.ndarray) -> sparse.csr_array:
        edges = pd.Series(numbers[kept]).groupby([low, high]).max()
        pairs = tuple(edges.index.get_level_values(level).to_numpy() for level in (0, 1))
        upper = sparse.csr_array((edges.to_numpy(), pairs), shape=(size, size))
        return upper + upper.T

    if n_repeats := len(low) - len(np.unique(low * size + high)):
        notes.append(f"merged {counted(n_repeats, 'repeated edge')}, keeping the largest weight")
    holds = named if holds == "auto" else holds
    if holds == "auto":
        refuse_if_distances(graph_of(values), sheet.source)
    elif holds == "distances":
        values, note = from_distances(values)
        value_notes = [note]
    return graph_of(values), [f"{sheet.source}: {note}." for note in notes + value_notes]


def from_distances(distances: np.ndarray) -> tuple[np.ndarray, str]:
    """Weights that fall with distance, and a note that says how."""
    scale = distances.mean() or 1.0
    return np.exp(-((distances / scale) ** 2)), f"weights are exp(-(distance / {scale:.4g})^2)"


def refuse_if_distances(graph: sparse.csr_array, source: str) -> None:
    """Unnamed numbers are weights, unless they might as well be distances.

    No side of a triangle is longer than the other two together, as a weight often is. Where the
    graph has too few triangles to tell, large numbers are in doubt.
    """
    numbers = graph.data[graph.data > 0]
    if not len(numbers) or numbers.min() == numbers.max():
        return
    sides = []
    for node in range(0, graph.shape[0], graph.shape[0] // 30 + 1):
        around = graph[[node]]
        near, reach = around.indices[:30], around.data[:30]
        across = np.triu(graph[near][:, near].toarray())
        first, second = np.nonzero(across)
        sides.append(np.c_[reach[first], reach[second], across[first, second]])
    short, middle, long = np.sort(np.vstack(sides), axis=1).T
    telling = long > 2 * short
    if telling.sum() >= 20:
        in_doubt = np.mean((long > 1.05 * (short + middle))[telling]) < 0.05 and numbers.max() > 1
    else:
        in_doubt = numbers.max() > 10
    if in_doubt:
        raise InputError(
            f"{source}: its numbers, up to {numbers.max():g}, may be distances (larger is farther) "
            "or weights (larger is closer); give --graph-values distances or weights"
        )


def _column_called(sheet: Sheet, spellings: set[str]) -> int | None:
    return next((c for c, name in enumerate(sheet.names) if spellings & set(words(name))), None)


def _end_nodes(names: np.ndarray, schema: Schema, source: str) -> tuple[np.ndarray, list[str]]:
    codes, distinct = pd.factorize(names.ravel())
    indices = node_indices(schema, list(distinct))
    n_nodes = len(schema["nodes"])
    if (indices < 0).all() and all(name.isdecimal() and len(name) < 10 for name in distinct):
        indices, note = _numbered_nodes(distinct.astype(int), schema, source)
        return indices[codes].reshape(names.shape), [note]
    spare = list(distinct[indices < 0])
    unlinked = [schema["nodes"][node] for node in np.setdiff1d(np.arange(n_nodes), indices)]
    if spare and unlinked:
        raise InputError(
            f"{source}: names {listed(spare, 4)}, which no signal matches, "
            f"and never {listed(unlinked, 4)}; correct the identifiers"
        )
    notes = [f"left out the edges of {listed(spare)}, which no signal matches"] if spare else []
    return indices[codes].reshape(names.shape), ["matched nodes by identifier", *notes]


def _numbered_nodes(given: np.ndarray, schema: Schema, source: str) -> tuple[np.ndarray, str]:
    size = schema.get("n_positions", len(schema["nodes"]))
    first = min(given.min(), 1)
    if given.max() - first >= size:
        raise SizeMismatch(
            f"{source}: numbers its nodes {given.min()} to {given.max()}, "
            f"but the signals have {size} nodes"
        )
    if first and given.max() < size:
        raise InputError(
            f"{source}: its node numbers, {given.min()} to {given.max()}, may count from 0 or "
            "from 1; add an edge from the first node to itself to show which"
        )
    node_at = np.full(size, -1)
    node_at[schema.get("positions", slice(None))] = np.arange(len(schema["nodes"]))
    return node_at[given - first], f"node numbers count the signals' nodes from {first}"


def _values(sheet: Sheet, ends: list[int]) -> tuple[np.ndarray, str, list[str]]:
    """Each edge's number, what the header calls these, and notes."""
    others = [c for c in range(len(sheet.names)) if c not in ends and not sheet.is_unnamed(c)]
    named = [_column_called(sheet, spellings) for spellings in (_WEIGHT_WORDS, _DISTANCE_WORDS)]
    column = next((c for c in named if c in others), others[0] if len(others) == 1 else None)
    if column is None:
        return (
            np.ones(sheet.n_rows),
            "weights",
            ["with no column of weights, every edge has weight 1"],
        )
    values = numbers(sheet, column)
    refuse_gaps(sheet, column, np.isnan(values), "the weight")
    if (values < 0).any():
        raise InputError(f"{sheet.where(int(np.argmax(values < 0)), column)}: is negative")
    called = {named[0]: "weights", named[1]: "distances"}.get(column, "auto")
    return values, called, [f"{sheet.names[column]!r} holds the weights (larger is closer)"]
