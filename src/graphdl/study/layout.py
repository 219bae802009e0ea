"""The little that the report needs to draw an experiment's graph and tree."""

from typing import Any

import numpy as np

from graphdl.study.job import Inputs

_LINKS_DRAWN = 3
_DEPTHS_DRAWN = 4


def layout(inputs: Inputs) -> dict[str, Any] | None:
    """Coordinates, strongest links and partitions of the first repeat's graph."""
    if "graph" not in inputs:
        return None
    part = inputs["split"].repeats[0]
    problem = inputs["data"].problems[part.problem]
    weights = part.pick(inputs["graph"])
    edges = set()
    for node in range(weights.shape[0]):
        row = slice(*weights.indptr[node : node + 2])
        strongest = np.argsort(-weights.data[row], kind="stable")[:_LINKS_DRAWN]
        edges |= {tuple(sorted((node, int(other)))) for other in weights.indices[row][strongest]}
    depths = range(1, _DEPTHS_DRAWN + 1) if "basis" in inputs else ()
    return {
        "coordinates": problem.coordinates,
        "geographic": problem.metric == "great_circle",
        "edges": np.array(sorted(edges), dtype=int).reshape(-1, 2),
        "partitions": [part.pick(inputs["basis"]).partition(depth) for depth in depths],
    }
