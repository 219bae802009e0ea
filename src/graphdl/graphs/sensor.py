"""GSPBox's random sensor graph."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphdl.errors import InputError
from graphdl.graphs.neighbors import nearest_neighbors
from graphdl.graphs.weights import neighbor_matrix

N_NEIGHBORS = 6
MAX_DRAWS = 10


def sensor_graph(
    n_nodes: int, random_state: int | np.random.Generator | np.random.RandomState | None = None
) -> tuple[sparse.csr_array, np.ndarray]:
    """Return the weights and coordinates of `gsp_sensor`, as GSPBox defines it from 0.5.0.

    Like GSPBox, this draws again while the graph is disconnected, and keeps the tenth draw.
    """
    if n_nodes <= N_NEIGHBORS:
        raise InputError(f"a sensor graph needs n_nodes above {N_NEIGHBORS}, not {n_nodes}")
    rng = np.random.default_rng(random_state)
    for _ in range(MAX_DRAWS):
        points = rng.random((n_nodes, 2))
        points = points[np.lexsort(points.T[::-1])]
        distances, neighbors = nearest_neighbors(points, N_NEIGHBORS, "euclidean")
        # GSPBox's mean counts each point's zero distance to itself.
        width = distances.sum() / (n_nodes * (N_NEIGHBORS + 1))
        directed = neighbor_matrix(np.exp(-((distances / width) ** 2)), neighbors)
        weights = (directed + directed.T) / 2
        if connected_components(weights, return_labels=False) == 1:
            break
    return weights, points
