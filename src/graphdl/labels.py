"""Matching the labels of frames and graphs to a model's columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from graphdl.errors import InputError


def names_of(labels: Iterable[Any]) -> list[str]:
    """Labels are compared as text, since a file gives '1001' where a pivot gives 1001."""
    return [str(label) for label in labels]


def are_positions(names: Sequence[str]) -> bool:
    """Whether these are 0, 1, 2, ..., which pandas and NetworkX give to what has no name."""
    return list(names) == names_of(range(len(names)))


def places_of(wanted: Sequence[str], given: Sequence[str], owner: str) -> np.ndarray:
    """The place in `given` of each of `wanted`, which must all be there once."""
    counts = Counter(given)
    if absent := [name for name in wanted if not counts[name]]:
        raise InputError(
            f"{owner} has no label {_some(absent)}; its labels are {_some(given)}. "
            "Correct the labels, or pass a plain array to match by position"
        )
    if repeated := [name for name in wanted if counts[name] > 1]:
        raise InputError(f"{owner} has the label {_some(repeated)} more than once")
    place = {name: index for index, name in enumerate(given)}
    return np.array([place[name] for name in wanted], dtype=int)


def without_mask(values: Any) -> Any:
    """A masked array with NaN for its masked entries, and anything else as it is."""
    if not isinstance(values, np.ma.MaskedArray):
        return values
    return np.ma.filled(values.astype(np.result_type(values.dtype, np.float32)), np.nan)


def graph_in_order(graph: Any, nodes: Sequence[str], owner: str) -> Any:
    """A labelled matrix or a NetworkX graph, with its nodes in the order of `nodes`."""
    if hasattr(graph, "columns"):
        columns, rows = names_of(graph.columns), names_of(graph.index)
        labels = rows if are_positions(columns) and len(rows) == len(columns) else columns
        order = _order(labels, nodes, owner) if len(rows) == len(columns) == len(nodes) else None
        if order is None:
            return graph
        if set(rows) == set(columns):
            return graph.to_numpy()[
                np.ix_(places_of(nodes, rows, owner), places_of(nodes, columns, owner))
            ]
        return graph.to_numpy()[np.ix_(order, order)]
    if hasattr(graph, "adjacency") and len(graph) == len(nodes):
        from networkx import to_scipy_sparse_array

        labelled = list(graph)
        order = _order(names_of(labelled), nodes, owner)
        if order is not None:
            return to_scipy_sparse_array(graph, nodelist=[labelled[place] for place in order])
    return graph


def rows_in_order(table: Any, nodes: Sequence[str], owner: str) -> Any:
    """The rows of a DataFrame that is indexed by node. It may list other nodes too."""
    if not hasattr(table, "columns"):
        return table
    order = _order(names_of(table.index), nodes, owner)
    return table if order is None else table.iloc[order]


def _order(labels: Sequence[str], nodes: Sequence[str], owner: str) -> np.ndarray | None:
    """Where each node is among `labels`, or None if one side has only positions to go by."""
    if not set(nodes) <= set(labels):
        unnamed = any(set(names) == set(names_of(range(len(names)))) for names in (labels, nodes))
        # A grid's nodes are pairs of numbers, which name nothing.
        if unnamed or all(label.startswith("(") for label in labels):
            return None
    return places_of(nodes, labels, owner)


def _some(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:4])) + (", ..." if len(names) > 4 else "")
