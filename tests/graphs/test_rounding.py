"""Another processor changes the last digits of every number. No choice may turn on them."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from graphdl import (
    GDLR,
    adaptive_basis,
    fourier_basis,
    gaussian_graph,
    haar_basis,
    knn_graph,
    laplacian,
)

SYMMETRIC = {
    "path": nx.path_graph(101),
    "ring": nx.cycle_graph(90),
    "grid": nx.grid_2d_graph(9, 15),
    "star": nx.star_graph(20),
    "tree": nx.balanced_tree(2, 5),
    "barbell": nx.barbell_graph(9, 3),
    "ring of cliques": nx.connected_caveman_graph(12, 8),
    "islands": nx.disjoint_union(nx.path_graph(5), nx.complete_graph(4)),
}
LATTICE = np.indices((5, 4, 3)).reshape(3, -1).T / 10


def rounded_otherwise(values, seed):
    return values * (1 + 4e-16 * np.random.default_rng(seed).uniform(-1, 1, values.shape))


@pytest.mark.parametrize("name", SYMMETRIC)
def test_bases_of_symmetric_graphs(name):
    weights = nx.to_numpy_array(SYMMETRIC[name])
    tree, fourier = haar_basis(weights), fourier_basis(laplacian(weights))
    rebuilt = (fourier.eigenvectors * fourier.eigenvalues) @ fourier.eigenvectors.T
    assert_allclose(rebuilt, laplacian(weights).toarray(), atol=1e-10)
    for seed in range(2):
        other = rounded_otherwise(weights, seed)
        assert_array_equal(haar_basis(other).retired, tree.retired)
        vectors = fourier_basis(laplacian(other)).eigenvectors
        assert_allclose(vectors, fourier.eigenvectors, atol=1e-8)


@pytest.mark.parametrize("n_dimensions", [3, 30])
def test_tied_neighbours(n_dimensions):
    points = np.pad(LATTICE, [(0, 0), (0, n_dimensions - 3)])
    expected = knn_graph(points, 4).toarray()
    assert_allclose(knn_graph(rounded_otherwise(points, 0), 4).toarray(), expected)
    assert_allclose(knn_graph(3 * points + 7, 4).toarray(), expected)


def test_pairs_at_exactly_the_threshold_are_joined():
    expected = nx.grid_graph([5, 4, 3]).number_of_edges()
    assert gaussian_graph(LATTICE, 1, threshold=0.1).nnz == 2 * expected


def test_the_order_of_summing_decides_no_merge():
    rng = np.random.default_rng(0)
    signals = rng.normal(size=(500, 1)) + 0.003 * rng.normal(size=(500, 60))
    graph = nx.cycle_graph(60)
    first, second = (adaptive_basis(graph, rows) for rows in (signals, rng.permutation(signals)))
    assert_array_equal(first.retired, second.retired)


def test_gdlr_starts_alike_where_principal_components_are_tied():
    y = LATTICE @ [1, 2, 3] + np.sin(9 * LATTICE[:, 0])
    first, second = (GDLR().fit(rounded_otherwise(LATTICE, seed), y) for seed in range(2))
    assert_allclose(first.components_, second.components_, atol=1e-8)
