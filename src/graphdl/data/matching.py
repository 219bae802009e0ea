"""Matching the nodes that a station or graph file lists to the signals' columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphdl.data.cells import counted, key, listed
from graphdl.errors import InputError

Schema = dict[str, Any]


class SizeMismatch(InputError):
    """A file without identifiers lists another number of nodes than the signals have."""


class Unlisted(InputError):
    """A station or graph file lacks some of the signals' nodes."""

    def __init__(self, message: str, nodes: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.nodes = list(nodes)


def node_key(name: str) -> str:
    """Like `key`, and blind to the leading zeros that spreadsheets drop."""
    name = key(name)
    return name.lstrip("0") or "0" if name.isdecimal() else name


def node_indices(schema: Schema, names: Sequence[str]) -> np.ndarray:
    """The node that each name stands for, or -1."""
    exact = {node: index for index, node in enumerate(schema["nodes"])}
    loose = {node_key(node): index for node, index in exact.items()}
    return np.array([exact.get(name, loose.get(node_key(name), -1)) for name in names], dtype=int)


def match_by_name(
    schema: Schema, names: Sequence[str], source: str
) -> tuple[np.ndarray, list[str]]:
    """For each node its place among `names`, and notes. Every node must have one place."""
    indices = node_indices(schema, names)
    counts = np.bincount(indices[indices >= 0], minlength=len(schema["nodes"]))
    nodes = np.array(schema["nodes"], dtype=object)
    spare = [name for name, index in zip(names, indices, strict=True) if index < 0]
    if (counts == 0).any():
        unused = f"; its entries {listed(spare, 4)} match no signal" if spare else ""
        raise Unlisted(
            f"{source}: has no entry for {listed(list(nodes[counts == 0]))}{unused}; "
            "correct the identifiers, or --ignore those nodes",
            list(nodes[counts == 0]),
        )
    if (counts > 1).any():
        raise InputError(f"{source}: lists {listed(list(nodes[counts > 1]))} more than once")
    notes = [f"{source}: matched {counted(len(nodes), 'node')} by identifier."]
    if spare:
        notes.append(f"{source}: left out {listed(spare)}, which no signal matches.")
    return np.argsort(indices)[len(spare) :], notes


def match_by_position(schema: Schema, size: int, source: str) -> tuple[np.ndarray, list[str]]:
    """For each node its place in a file that lists `size` nodes in the signals' order."""
    notes = [f"{source}: with no identifiers to match, nodes are taken in the same order."]
    if size == len(schema["nodes"]):
        return np.arange(size), notes
    if size == schema.get("n_positions"):
        return np.array(schema["positions"]), notes
    raise SizeMismatch(f"{source}: has {size} nodes where {len(schema['nodes'])} are expected")
