import numpy as np
import pytest
from scipy import linalg, sparse
from sklearn.utils.estimator_checks import parametrize_with_checks

from graphdl import PolynomialDictionary, knn_graph, laplacian, load, save
from graphdl.dictionaries.polynomial_qp import best_coefficients, frequency_moments
from graphdl.errors import InputError
from tests.literal import polynomial as literal

N_NODES = 30
GRAPH = knn_graph(np.random.default_rng(0).random((N_NODES, 2)), n_neighbors=4)
LAPLACIAN = laplacian(GRAPH, "normalised").toarray()
EIGENVALUES, EIGENVECTORS = np.linalg.eigh(LAPLACIAN)


def sparse_codes(n_signals, seed=0):
    rng = np.random.default_rng(seed)
    codes = rng.normal(size=(n_signals, 2 * N_NODES))
    return codes * (rng.random(codes.shape).argsort(axis=1) < 3)


def heat_signals(n_signals=120, seed=0):
    low_pass = linalg.expm(-2 * LAPLACIAN)
    noise = np.random.default_rng(seed + 100).normal(0, 0.01, (n_signals, N_NODES))
    return sparse_codes(n_signals, seed) @ np.vstack([low_pass, np.eye(N_NODES) - low_pass]) + noise


def fitted(signals, **parameters):
    defaults = {"graph": GRAPH, "n_nonzero_coefs": 3, "max_iter": 5}
    return PolynomialDictionary(**defaults | parameters).fit(signals)


def assert_feasible(model):
    eigenvalues = np.linalg.eigvalsh(model.laplacian_.toarray())
    responses = np.polynomial.polynomial.polyval(eigenvalues, model.coefficients_.T)
    assert responses.min() > -1e-6
    assert responses.max() < 1 + 1e-6
    assert np.abs(responses.sum(axis=0) - 1).max() < model.slack + 1e-6


@pytest.mark.parametrize("degree", [1, 4, 10, 20])
@pytest.mark.parametrize("second_block_used", [True, False])
def test_the_update_agrees_with_an_interior_point_method(degree, second_block_used):
    signals, codes = heat_signals(), 0.8 * sparse_codes(120)
    codes[:, N_NODES:] *= second_block_used
    moments = frequency_moments(signals @ EIGENVECTORS, sparse.csr_array(codes), EIGENVECTORS)
    powers = np.vander(EIGENVALUES, degree + 1, increasing=True)
    ours = best_coefficients(*moments, powers, 1e-2, 0.01)
    matrices = literal.matrix_powers(LAPLACIAN, degree)
    theirs = literal.update(signals.T, codes.T, matrices, EIGENVALUES, 1e-2, 0.01)
    np.testing.assert_allclose(ours @ powers.T, theirs @ powers.T, atol=1e-8)


def test_training_agrees_with_the_literal_algorithm():
    signals = heat_signals()
    expected = literal.learn(
        signals.T,
        LAPLACIAN,
        np.random.RandomState(0).uniform(size=(2, N_NODES)),
        degree=10,
        ridge=1e-4 * np.sum(signals**2) / len(signals),
        slack=0.01,
        n_nonzero_coefs=3,
        max_iter=5,
    )
    np.testing.assert_allclose(fitted(signals, init="random").components_, expected.T, atol=1e-7)


def test_planted_filters_are_recovered():
    model = fitted(heat_signals(600), max_iter=30)
    responses = np.polynomial.polynomial.polyval(EIGENVALUES, model.coefficients_.T)
    assert np.abs(responses - np.exp(-2 * EIGENVALUES)).max(axis=1).min() < 0.05


@pytest.mark.parametrize("share_missing", [0, 0.1])
def test_the_history_is_the_error_on_observed_values(share_missing):
    signals = heat_signals()
    signals[np.random.default_rng(1).random(signals.shape) < share_missing] = np.nan
    model = fitted(signals, max_iter=15)
    recoded = np.sqrt(np.nanmean((model.approximate(signals) - signals) ** 2))
    assert model.error_history_[-1] < model.error_history_[0]
    assert model.error_history_[-1] == pytest.approx(recoded, rel=0.3 if share_missing else 0.05)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("factor", [2.0**-30, 2.0**30])
def test_the_scale_of_the_signals_does_not_matter(dtype, factor):
    signals = heat_signals().astype(dtype)
    scaled = fitted(signals * factor)
    assert scaled.components_.dtype == dtype
    np.testing.assert_allclose(scaled.components_, fitted(signals).components_, atol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "graph",
    [
        sparse.block_diag([GRAPH[:20, :20], GRAPH[20:28, 20:28], np.zeros((2, 2))]),
        np.zeros((N_NODES, N_NODES)),
        1 - np.eye(N_NODES),
        sparse.diags_array([np.ones(N_NODES - 1)] * 2, offsets=[-1, 1]),
    ],
    ids=["disconnected", "no edges", "complete", "path"],
)
def test_any_graph_gives_feasible_filters_that_span_every_signal(graph, dtype):
    signals = (heat_signals(8) + 50).astype(dtype)
    model = fitted(signals, graph=graph, degree=20)
    assert_feasible(model)
    assert np.linalg.matrix_rank(model.components_) == N_NODES
    assert model.error_history_[-1] < 50


@pytest.mark.parametrize("signals", [np.zeros((5, N_NODES)), heat_signals(1)])
@pytest.mark.parametrize("n_blocks", [1, 2, 4])
def test_next_to_no_data_still_trains(signals, n_blocks):
    model = fitted(signals, n_components=n_blocks * N_NODES)
    assert model.components_.shape == (n_blocks * N_NODES, N_NODES)
    assert_feasible(model)


def test_atoms_reach_as_many_hops_as_the_degree():
    beyond = np.linalg.matrix_power(np.abs(LAPLACIAN), 2) == 0
    for block in np.split(fitted(heat_signals(), degree=2).components_, 2):
        assert np.abs(block[beyond]).max() < 1e-9


def test_a_saved_model_holds_no_atoms_and_gives_the_same_codes(tmp_path):
    signals = heat_signals()
    model = fitted(signals)
    save(model, tmp_path / "model.npz")
    with np.load(tmp_path / "model.npz") as arrays:
        assert all(array.shape != model.components_.shape for array in arrays.values())
    loaded = load(tmp_path / "model.npz")
    np.testing.assert_array_equal(loaded.approximate(signals), model.approximate(signals))
    assert model.stored_size_ == 2 * 11 + 2 * np.count_nonzero(np.triu(LAPLACIAN))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"degree": 21}, "degree"),
        ({"degree": 2.5}, "degree"),
        ({"mu": 0.0}, "mu"),
        ({"slack": -1.0}, "slack"),
        ({"max_iter": 0}, "max_iter"),
        ({"init": "basis"}, "init"),
        ({"n_nonzero_coefs": 61}, "n_nonzero_coefs"),
        ({"laplacian": 10 * LAPLACIAN}, "normalised"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(InputError, match=message):
        fitted(heat_signals(5), **parameters)


@parametrize_with_checks([PolynomialDictionary(max_iter=2)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_the_spectral_start_needs_fewer_passes_on_smooth_signals():
    signals = np.random.default_rng(0).normal(size=(200, N_NODES)) @ linalg.expm(-5 * LAPLACIAN)
    errors = [fitted(signals, init=init).error_history_[-1] for init in ("spectrum", "random")]
    assert errors[0] < errors[1]
