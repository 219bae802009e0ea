from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from graphdl import adaptive_basis, gaussian_graph, haar_basis, knn_graph, laplacian
from graphdl.errors import InputError
from graphdl.graphs import fiedler, haar
from tests.literal.haar import haar_vectors
from tests.literal.treelets import treelet_vectors


def points(count, seed=0):
    return np.random.default_rng(seed).random((count, 2))


def vectors_of(basis):
    return basis.inverse_transform(np.eye(basis.n_nodes))


def depth_of(basis):
    return np.count_nonzero(vectors_of(basis), axis=0).max() - 1


def spanning_300_decades():
    upper = sparse.triu(knn_graph(points(300)), format="csr")
    upper.data = 10 ** np.random.default_rng(0).uniform(-300, 0, upper.nnz)
    return upper + upper.T


AWKWARD = {
    "one node": np.zeros((1, 1)),
    "two nodes": 1 - np.eye(2),
    "no edges": np.zeros((300, 300)),
    "star": nx.star_graph(400),
    "complete": np.ones((200, 200)),
    "ring": nx.cycle_graph(300),
    "grid": nx.grid_2d_graph(15, 15),
    "six-node tree": nx.Graph([(0, 1), (0, 2), (0, 3), (3, 4), (3, 5)]),
    "components": sparse.block_diag([knn_graph(points(100)), [[0]], np.ones((5, 5))]),
    "tiny weights": 1e-300 * knn_graph(points(200)),
    "wide weights": spanning_300_decades(),
    "ever weaker links": sparse.diags_array([0.5 ** np.arange(299)] * 2, offsets=[1, -1]),
}


@pytest.mark.parametrize(
    "graph", [knn_graph(points(400)), gaussian_graph(5 * points(200), np.sqrt(0.5))]
)
def test_haar_basis_is_the_literal_one(graph):
    np.testing.assert_allclose(
        vectors_of(haar_basis(graph)), haar_vectors(graph.toarray()), atol=1e-12
    )


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_graphs_get_a_shallow_repeatable_haar_basis(name):
    basis = haar_basis(AWKWARD[name])
    vectors = vectors_of(basis)
    np.testing.assert_allclose(vectors @ vectors.T, np.eye(basis.n_nodes), atol=1e-12)
    np.testing.assert_allclose(vectors[0], basis.n_nodes**-0.5)
    np.testing.assert_array_equal(vectors, vectors_of(haar_basis(AWKWARD[name])))
    assert depth_of(basis) <= 25 + 3 * np.log2(basis.n_nodes)


@pytest.mark.parametrize("name", ["star", "complete", "no edges"])
def test_a_repeated_fiedler_value_splits_evenly(name):
    assert depth_of(haar_basis(AWKWARD[name])) < 20


def test_a_tree_that_grows_too_deep_is_split_at_medians(monkeypatch):
    monkeypatch.setattr(haar, "SPARE_DEPTH", -100)
    assert depth_of(haar_basis(gaussian_graph(points(64), 0.3))) == 6


@pytest.mark.parametrize("sides", [[2, 1], [2, 1, 1, 1, 1, 1]], ids=["multigrid", "jacobi"])
def test_lobpcg_finds_the_fiedler_vector(monkeypatch, sides):
    monkeypatch.setattr(fiedler, "MAX_BAND_VALUES", 0)
    graph = knn_graph(np.random.default_rng(0).random((500, len(sides))) * sides)
    exact = np.linalg.eigh(laplacian(graph).toarray())[1][:, 1]
    found = fiedler.fiedler_vector(graph)
    assert abs(found @ exact) > 1 - 1e-5
    np.testing.assert_array_equal(found, fiedler.fiedler_vector(graph))


@pytest.mark.parametrize("band_values", [0, 2**27])
@pytest.mark.parametrize("name", ["grid", "star", "complete", "wide weights", "ever weaker links"])
def test_a_solver_that_does_not_converge_still_splits(monkeypatch, band_values, name):
    monkeypatch.setattr(fiedler, "MAX_BAND_VALUES", band_values)
    monkeypatch.setattr(fiedler, "MAX_STEPS", 1)
    vectors = vectors_of(haar_basis(AWKWARD[name]))
    np.testing.assert_allclose(vectors @ vectors.T, np.eye(len(vectors)), atol=1e-12)


def test_partitions_are_nested_and_follow_the_vectors():
    basis = haar_basis(knn_graph(points(100)))
    assert not basis.partition(0).any()
    np.testing.assert_array_equal(basis.partition(1), vectors_of(basis)[1] < 0)
    assert len(set(zip(basis.partition(2), basis.partition(3), strict=True))) == 8
    assert len(set(basis.partition(100))) == 100


def test_transforms_take_any_layout_and_keep_float32():
    basis = haar_basis(knn_graph(points(20)))
    signals = np.random.default_rng(0).integers(-9, 9, (6, 20))
    expected = signals @ vectors_of(basis).T
    for given in (signals, np.asfortranarray(signals, float), sparse.csr_array(signals)):
        np.testing.assert_allclose(basis.transform(given), expected, atol=1e-12)
    np.testing.assert_allclose(basis.transform(signals[0]), expected[0], atol=1e-12)
    single = signals.astype(np.float32)
    assert basis.inverse_transform(basis.transform(single)).dtype == np.float32
    assert single.flags.writeable
    with pytest.raises(InputError, match="20 values"):
        basis.transform(signals.T)
    with pytest.raises(InputError, match="tree"):
        replace(basis, kept=basis.kept + 20).transform(signals)


def test_means_under_the_squared_vectors():
    signals = np.random.default_rng(0).normal(size=(40, 20))
    basis = adaptive_basis(knn_graph(points(20)), signals)
    squares = vectors_of(basis) ** 2
    np.testing.assert_allclose(basis.vector_means(signals), signals @ squares.T, atol=1e-12)
    np.testing.assert_allclose(basis.node_means(signals), signals @ squares, atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_adaptive_basis_is_the_literal_one(seed):
    rng = np.random.default_rng(seed)
    graph = knn_graph(points(40, seed), 6)
    signals = rng.normal(size=(200, 40)) @ (np.eye(40) + graph) * rng.uniform(-2, 2, 40) + 5
    overlaps = adaptive_basis(graph, signals).transform(treelet_vectors(graph.toarray(), signals))
    np.testing.assert_allclose(np.abs(overlaps), np.eye(40), atol=1e-4)


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("n_signals", [1, 30])
def test_adaptive_basis_is_complete_with_gaps_and_constant_nodes(name, n_signals):
    n_nodes = laplacian(AWKWARD[name]).shape[0]
    rng = np.random.default_rng(0)
    signals = rng.normal(size=(n_signals, n_nodes)) + rng.normal(size=(n_signals, 1))
    signals[:, 1::7], signals[:, 2::7], signals[::3, 3::7] = 0.1, np.nan, np.nan
    vectors = vectors_of(adaptive_basis(AWKWARD[name], signals))
    np.testing.assert_allclose(vectors @ vectors.T, np.eye(n_nodes), atol=1e-12)


@pytest.mark.parametrize("scale", [2.0**-30, 2.0**30])
def test_adaptive_basis_ignores_the_signals_unit(scale):
    graph = knn_graph(points(50))
    signals = np.random.default_rng(0).normal(size=(60, 50)).astype(np.float32)
    np.testing.assert_array_equal(
        vectors_of(adaptive_basis(graph, scale * signals)),
        vectors_of(adaptive_basis(graph, signals)),
    )
