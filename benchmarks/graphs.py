"""The Haar tree against recursive dense `eigh`, and both bases on a large sparse graph."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy import sparse

from benchmarks.harness import Comparison, Peer, ScaleCase
from graphdl.graphs.adaptive import adaptive_basis
from graphdl.graphs.basis import RotationBasis
from graphdl.graphs.haar import haar_basis
from graphdl.graphs.weights import knn_graph
from tests.literal.haar import haar_vectors

N_SIGNALS = 2000


def _network(n_nodes: int) -> tuple[np.ndarray, sparse.csr_array]:
    points = np.random.default_rng(0).random((n_nodes, 2))
    return points, knn_graph(points, n_neighbors=10)


def _same_vectors(basis: RotationBasis, peers: dict[str, np.ndarray]) -> str:
    (literal,) = peers.values()
    shared = np.mean(np.abs(basis.transform(literal)).max(axis=1) > 1 - 1e-9)
    assert shared > 0.99, f"only {shared:.1%} of the vectors are the same"
    return f"{shared:.1%} of the vectors are the same"


def comparisons() -> Iterator[Comparison]:
    _, graph = _network(4096)
    peer = Peer(
        "recursive dense eigh",
        partial(haar_vectors, graph.toarray()),
        repeats=1,
        warm_up=partial(haar_vectors, _network(256)[1].toarray()),
    )
    ours = partial(haar_basis, graph)
    yield Comparison("Haar tree", "4096 nodes, 10 neighbours", ours, [peer], 10, _same_vectors)


def _waves(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    phases = rng.normal(0, 5, (count, 2)).astype(np.float32) @ points.T.astype(np.float32)
    phases += rng.uniform(0, 7, (count, 1))
    return np.cos(phases, out=phases)


def _prepare(adaptive: bool, n_nodes: int) -> Callable[[], tuple[RotationBasis, np.ndarray]]:
    points, graph = _network(n_nodes)
    if not adaptive:
        return lambda: (haar_basis(graph), points)
    signals = _waves(points, N_SIGNALS, seed=1)
    return lambda: (adaptive_basis(graph, signals), points)


def _compacts_smooth_signals(result: tuple[RotationBasis, np.ndarray]) -> str:
    basis, points = result
    signals = _waves(points, 20, seed=2).astype(float)
    coefficients = basis.transform(signals)
    assert np.allclose(basis.inverse_transform(coefficients), signals), "not orthonormal"
    share = np.sort(coefficients**2)[:, -200:].sum() / np.sum(signals**2)
    assert share > 0.95, f"200 terms hold only {share:.1%} of a smooth signal"
    return f"orthonormal; 200 terms hold {share:.1%} of a smooth signal"


SCALE = [
    ScaleCase(work, 100_000, partial(_prepare, adaptive), _compacts_smooth_signals, unit="nodes")
    for work, adaptive in (("Haar basis", False), (f"adaptive basis, {N_SIGNALS:,} signals", True))
]
