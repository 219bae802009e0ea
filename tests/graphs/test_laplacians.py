import networkx as nx
import numpy as np
import pandas as pd
import pygsp
import pytest
from scipy import sparse

from graphdl import fourier_basis, laplacian, sensor_graph
from graphdl.errors import InputError
from graphdl.graphs.validation import as_weights

WEIGHTS = sensor_graph(30, 0)[0]


@pytest.mark.parametrize(
    "convert",
    [
        sparse.csr_array.toarray,
        sparse.coo_matrix,
        lambda weights: weights.toarray().tolist(),
        lambda weights: weights + sparse.eye_array(30),
        lambda weights: pd.DataFrame(weights.toarray()).iloc[::-1],
        nx.from_scipy_sparse_array,
        lambda weights: pygsp.graphs.Graph(sparse.csr_matrix(weights)),
    ],
)
def test_every_kind_of_graph_gives_the_same_weights(convert):
    weights = as_weights(convert(WEIGHTS))
    assert isinstance(weights, sparse.csr_array)
    assert (weights != WEIGHTS).nnz == 0


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ([[0, 1], [2, 0]], r"symmetric.*\(1, 0\) is 2"),
        ([[0, 1], [0, 0]], r"symmetric.*\(0, 1\) is 1"),
        ([[0, 1, -3], [1, 0, 0], [-3, 0, 0]], r"negative.*\(0, 2\) is -3"),
        ([[0, 1], [np.nan, 0]], r"finite.*\(1, 0\)"),
        (np.ones((2, 3)), r"square.*\(2, 3\)"),
        (np.ones((0, 0)), "square"),
        (1j * np.eye(2), "complex"),
        ("graph.csv", "numbers"),
        (np.ones((3, 3)), "3 nodes, but the data have 2"),
    ],
)
def test_a_bad_matrix_is_refused_by_entry(graph, message):
    with pytest.raises(InputError, match=message):
        as_weights(graph, None if "negative" in message else 2)


def test_rounding_is_not_asymmetry():
    weights = as_weights([[0, 1], [1 + 1e-12, 0]])
    assert weights[0, 1] == weights[1, 0]


@pytest.mark.parametrize(
    ("kind", "theirs"), [("combinatorial", "combinatorial"), ("normalised", "normalized")]
)
def test_laplacians_and_spectra_match_pygsp(kind, theirs):
    before = WEIGHTS.copy()
    graph = pygsp.graphs.Graph(WEIGHTS.toarray(), lap_type=theirs)
    graph.compute_fourier_basis()
    ours = laplacian(WEIGHTS, kind)
    basis = fourier_basis(ours)
    np.testing.assert_allclose(ours.toarray(), graph.L.toarray(), atol=1e-14)
    np.testing.assert_allclose(basis.eigenvalues, graph.e, atol=1e-12)
    np.testing.assert_allclose(np.abs(basis.transform(graph.U.T)), np.eye(30), atol=1e-9)
    assert (before != WEIGHTS).nnz == 0


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_scaled_laplacians_ignore_the_weights_unit(scale):
    plain = laplacian(WEIGHTS).toarray()
    scaled = laplacian(scale * WEIGHTS, "trace_scaled").toarray()
    np.testing.assert_allclose(scaled, plain * 30 / plain.trace())
    normalised = laplacian(scale * WEIGHTS, "normalised").toarray()
    np.testing.assert_allclose(normalised, laplacian(WEIGHTS, "normalised").toarray())


@pytest.mark.parametrize("kind", ["combinatorial", "normalised", "trace_scaled"])
def test_an_isolated_node_has_a_zero_row(kind):
    matrix = laplacian(sparse.block_diag([WEIGHTS, [[0]]]), kind).toarray()
    assert np.isfinite(matrix).all()
    assert not matrix[-1].any()
    assert laplacian(np.zeros((3, 3)), kind).nnz == 0


def test_fourier_basis_has_fixed_signs_and_keeps_float32():
    basis = fourier_basis(laplacian(WEIGHTS))
    assert (basis.eigenvectors[0] > -1e-12).all()
    signals = np.random.default_rng(0).normal(size=(3, 30)).astype(np.float32)
    back = basis.inverse_transform(basis.transform(signals))
    assert back.dtype == np.float32
    np.testing.assert_allclose(back, signals, atol=1e-5)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (sparse.eye_array(50_000), "limited"),
        ([[1, -1], [0, 1]], "symmetric"),
        (WEIGHTS, "no Laplacian"),
    ],
)
def test_fourier_basis_refuses_what_it_cannot_use(matrix, message):
    with pytest.raises(InputError, match=message):
        fourier_basis(matrix)
