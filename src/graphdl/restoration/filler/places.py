"""Where the nodes are, and what that alone says of their values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from graphdl.errors import InputError
from graphdl.graphs.axes import named_points
from graphdl.graphs.distances import Metric, embed
from graphdl.graphs.validation import as_weights

N_NEAREST = 24
# The ranges, in distances to the farthest of the nearest nodes, and nuggets that kriging tries.
KRIGINGS = [(span, nugget) for span in (0.3, 1, 3) for nugget in (0.01, 0.03, 0.1, 0.3, 1)]
# The powers of the edges' weights that a mean of graph neighbours tries.
EDGE_POWERS = (0, 0.5, 1, 2)


@dataclass(eq=False)
class Places:
    """Points whose straight-line distances order the nodes, or a graph, or both, or neither."""

    points: np.ndarray | None
    weights: sparse.csr_array | None

    @classmethod
    def of(cls, graph: Any, coordinates: Any, metric: Metric, n_nodes: int) -> "Places":
        points = None
        if coordinates is not None:
            is_table = hasattr(coordinates, "columns")
            points = embed(*named_points(coordinates) if is_table else (coordinates, metric))
            if len(points) != n_nodes:
                raise InputError(f"coordinates has {len(points)} rows, for {n_nodes} nodes")
        return cls(points, None if graph is None else as_weights(graph, n_nodes))

    def kernels(self, nodes: np.ndarray) -> list[np.ndarray]:
        """Correlation matrices of these nodes, one of short range and one of long."""
        if self.points is not None:
            distances = cdist(self.points[nodes], self.points[nodes])
            return [np.exp(-distances / (span * distances.mean() or 1)) for span in (0.2, 1.5)]
        if self.weights is None:
            return []
        weights = self.weights[nodes][:, nodes].toarray()
        roots = np.sqrt(weights.sum(axis=1))
        roots[roots == 0] = 1
        spectrum, axes = np.linalg.eigh(np.eye(len(nodes)) - weights / roots / roots[:, None])
        kernels = [(axes / (1 + span * spectrum) ** 2) @ axes.T for span in (3, 30)]
        return [part / np.sqrt(np.outer(part.diagonal(), part.diagonal())) for part in kernels]

    def recipes(self, node: int, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The node's nearest others among `sources`, and rival rows of weights for them.

        A node that nothing places has no nearest others.
        """
        sources = sources[sources != node]
        if self.points is not None and len(sources):
            count = min(N_NEAREST, len(sources))
            found = KDTree(self.points[sources]).query(self.points[node], range(1, count + 1))[1]
            return sources[found], _kriging(self.points[sources[found]], self.points[node])
        if self.weights is None or not len(sources):
            return sources[:0], np.empty((1, 0))
        strengths = self.weights[[node]].toarray()[0, sources]
        if not strengths.any():
            hops = dijkstra(self.weights, indices=node, unweighted=True)[sources]
            strengths = 1.0 * (np.isfinite(hops) & (hops == hops.min()))
        found = np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths)]
        rivals = np.array([(strengths[found] / (strengths.max() or 1)) ** k for k in EDGE_POWERS])
        return sources[found], rivals / rivals.sum(axis=1, keepdims=True)


def _kriging(points: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Ordinary kriging with an exponential kernel: a row of weights for each of `KRIGINGS`."""
    between, away = cdist(points, points), cdist(points, target[None])[:, 0]
    rows = []
    for span, nugget in KRIGINGS:
        length = span * away.max() or 1
        system = np.ones((len(points) + 1,) * 2)
        system[:-1, :-1] = np.exp(-between / length) + nugget * np.eye(len(points))
        system[-1, -1] = 0
        rows.append(np.linalg.solve(system, np.append(np.exp(-away / length), 1))[:-1])
    return np.array(rows)
