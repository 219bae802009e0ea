from typing import get_args

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from graphdl import GDLR, fourier_basis, gaussian_graph, knn_graph, laplacian
from graphdl.errors import InputError
from graphdl.needs import LaplacianKind
from tests.literal import gdlr as literal


def paper(*args, **settings):
    return GDLR(*args, **{"preprocess": False, "tol": 0, **settings})


@pytest.mark.parametrize("solver", ["spectral", "krylov"])
@pytest.mark.parametrize(
    ("n_atoms", "alpha", "beta"),
    [(3, 0.01, 0.01), (5, 1, 0.1), (4, 0.1, 1), (3, 0, 0.1), (1, 1, 0.1)],
)
def test_agrees_with_algorithm_1(table, solver, n_atoms, alpha, beta):
    X, y = table()
    L = literal.normalised_laplacian(X, 0.6)
    coefficients, D, Z, objectives = literal.gdlr(X, y, L, n_atoms, alpha, beta)
    model = paper(n_atoms, alpha, beta, sigma=0.6, solver=solver).fit(X, y)
    assert_allclose(model.predict(X), X @ coefficients, atol=1e-8, rtol=0)
    assert_allclose(model.components_, D.T, atol=1e-8)
    assert_allclose(model.error_history_, objectives, rtol=1e-8)
    assert model.smoothness_ == pytest.approx(np.trace(Z @ L @ Z.T) / np.sum(Z**2))


@pytest.mark.parametrize("beta", [0, 0.05])
@pytest.mark.parametrize("solver", ["auto", "krylov"])
@pytest.mark.parametrize("kind", get_args(LaplacianKind))
def test_any_kind_of_laplacian_is_used_as_it_is(table, kind, solver, beta):
    X, y = table()
    L = laplacian(gaussian_graph(X, 0.6), kind).toarray()
    coefficients, _, Z, _ = literal.gdlr(X, y, L, 3, 0.1, beta, 20)
    model = paper(3, 0.1, beta, solver=solver, max_iter=20).fit(X, y, laplacian=L)
    assert_allclose(model.coef_, coefficients, atol=1e-8)
    white = np.trace(L) / 60 * np.sum(Z**2)
    assert model.smoothness_ == pytest.approx(np.trace(Z @ L @ Z.T) / white)


def test_measuring_dlr_diagonalises_no_laplacian(table, monkeypatch):
    monkeypatch.delattr("graphdl.regression.gdlr.fourier_basis")
    X, y = table()
    assert 0 < paper(3, beta=0).fit(X, y, graph=knn_graph(X)).smoothness_ < 1


def test_dlr_needs_no_graph(table):
    X, y = table()
    model = paper(3, 0.1, 0, sigma=1e-9).fit(X, y)
    assert_allclose(model.coef_, literal.gdlr(X, y, np.zeros((60, 60)), 3, 0.1, 0)[0], atol=1e-8)
    assert model.smoothness_ is None


def test_nearly_collinear_features_keep_their_accuracy(table):
    X, y = table()
    X[:, 1:] = X[:, :1] + X[:, 1:] * [1e-1, 1e-2, 1e-3, 1e-4]
    expected = literal.gdlr(X, y, literal.normalised_laplacian(X, 1), 4, 0.01, 0.01)[0]
    assert_allclose(paper(4, sigma=1).fit(X, y).predict(X), X @ expected, atol=1e-8)


@pytest.mark.parametrize("beta", [0, 0.1])
@pytest.mark.parametrize("linear", [False, True])
def test_more_atoms_than_the_rank_give_the_minimum_norm_solution(table, beta, linear):
    X, y = table(20, 3)
    y = X.sum(axis=1) if linear else y
    L = literal.normalised_laplacian(X, 1)
    expected = literal.gdlr(X, y, L, 6, 0.1, beta, 5, solve=literal.minimum_norm_sylvester)[0]
    assert_allclose(paper(6, 0.1, beta, sigma=1, max_iter=5).fit(X, y).coef_, expected, atol=1e-8)


@pytest.mark.parametrize("graph", [{"sigma": 0.6}, {"n_neighbors": 10}, {"threshold": 0.25}])
@pytest.mark.parametrize("beta", [0.01, 1])
def test_krylov_agrees_with_spectral_on_a_longer_table(table, graph, beta):
    X, y = table(500)
    X[:, 4] = X[:, 2] + X[:, 3]
    spectral, projected = (
        paper(3, 1, beta, solver=solver, **graph).fit(X, y) for solver in ("spectral", "krylov")
    )
    assert_allclose(projected.coef_, spectral.coef_, atol=1e-8)


def test_a_table_too_long_to_diagonalise_is_projected(table):
    X, y = table(12_000, 3)
    assert GDLR().fit(X, y).score(X, y) > 0.99 * LinearRegression().fit(X, y).score(X, y)
    with pytest.raises(InputError, match="limited"):
        GDLR(solver="spectral").fit(X, y)


@pytest.mark.filterwarnings("error")
def test_auto_turns_to_the_spectral_form_on_a_hard_graph(table):
    X, y = table(320)
    path = np.eye(320, k=1) + np.eye(320, k=-1)
    auto, exact = (paper(2, 1, 1e3, solver=s).fit(X, y, graph=path) for s in ("auto", "spectral"))
    assert auto.coef_.tolist() == exact.coef_.tolist()


def test_a_full_krylov_space_warns(table, monkeypatch):
    monkeypatch.setattr("graphdl.regression.gdlr._LARGEST_KRYLOV_SPACE", 30)
    with pytest.warns(ConvergenceWarning, match="lower beta"):
        paper(beta=10, solver="krylov").fit(*table(300))


@pytest.mark.parametrize("preprocess", [False, True])
def test_every_form_of_the_graph_gives_one_model(table, preprocess):
    X, y = table()
    graph = knn_graph(X, 5)
    L = laplacian(graph, "normalised")
    expected = GDLR(3, beta=0.1, preprocess=preprocess).fit(X, y, graph=graph).coef_
    for form in L, L.toarray(), fourier_basis(L), GDLR.prepare_laplacian(X, y, L):
        model = GDLR(3, beta=0.1, preprocess=preprocess).fit(X, y, laplacian=form)
        assert_allclose(model.coef_, expected, atol=1e-10)


def test_a_labelled_graph_is_matched_to_the_rows(table):
    X, y = table()
    weights = knn_graph(X, 5).toarray()
    expected = GDLR(3, beta=1).fit(X, y, graph=weights).coef_
    rows = pd.DataFrame(X, index=np.random.default_rng(0).permutation(60))
    labelled = pd.DataFrame(weights, rows.index, rows.index).iloc[::-1, ::-1]
    for graph in labelled, nx.from_pandas_adjacency(labelled), nx.Graph(weights):
        assert_allclose(GDLR(3, beta=1).fit(rows, y, graph=graph).coef_, expected)


def test_the_graph_term_smooths_the_codes(table):
    X, y = table()
    graph = knn_graph(X, 5)
    rough, smooth = (GDLR(beta=beta).fit(X, y, graph=graph).smoothness_ for beta in (0, 5))
    assert smooth < 0.8 * rough < 0.8


@pytest.mark.parametrize("solver", ["spectral", "krylov"])
def test_a_graph_without_edges_gives_dlr(table, solver):
    X, y = table()
    model = paper(3, solver=solver).fit(X, y, graph=np.zeros((60, 60)))
    assert_allclose(model.coef_, paper(3, beta=0).fit(X, y).coef_, atol=1e-10)


def test_stops_when_the_atoms_settle(table):
    X, y = table()
    model = paper(2, beta=0, tol=1e-6, max_iter=1000).fit(X, y)
    assert 1 < model.n_iter_ == len(model.error_history_) < 1000
    assert_allclose(model.coef_, paper(2, beta=0, max_iter=1000).fit(X, y).coef_, atol=1e-4)


@pytest.mark.parametrize("alpha", [0, 1e6, 1e300])
@pytest.mark.parametrize("beta", [0, 1e6, 1e300])
@pytest.mark.parametrize("scale", [0, 1e-150, 1, 1e150])
def test_wild_settings_give_numbers_or_an_input_error(table, alpha, beta, scale):
    X, y = table()
    try:
        model = paper(6, alpha, beta).fit(scale * X, scale * y, graph=gaussian_graph(X, 1))
    except InputError as error:
        assert "overflowed" in str(error)
    else:
        assert np.isfinite(model.predict(X)).all()


def assert_close_to_least_squares(model, X, y, X_test, y_test):
    peer = make_pipeline(StandardScaler(), LinearRegression())
    ours, theirs = (mean_squared_error(y_test, m.fit(X, y).predict(X_test)) for m in (model, peer))
    assert ours <= 1.1 * theirs + 1e-16


@pytest.mark.parametrize("name", ["energy", "concrete", "airfoil", "wine", "naval"])
def test_defaults_are_safe_on_real_tables(real_split, name):
    assert_close_to_least_squares(GDLR(), *real_split(name))


@pytest.mark.parametrize("n_components", [None, 2, 50])
@pytest.mark.parametrize("target", ["noisy", "exact", "constant"])
def test_defaults_are_safe_on_awkward_columns(table, n_components, target):
    X, y = table(400)
    y = {"noisy": y, "exact": X[:, 0] - X[:, 3], "constant": np.full(400, 0.1)}[target]
    X = np.column_stack(
        [X * [1e6, 1e-6, 1, 1, 1] + [0, 0, 1e3, 0, 0], X[:, 2] + X[:, 3], [0.1] * 400]
    )
    if target == "exact" and n_components == 2:
        assert GDLR(2).fit(X, y).score(X, y) > 0.99
    else:
        assert_close_to_least_squares(GDLR(n_components), X[:300], y[:300], X[300:], y[300:])


@pytest.mark.parametrize("solver", ["spectral", "krylov"])
def test_a_matrix_that_is_no_laplacian_is_refused(table, solver):
    X, y = table()
    weights = knn_graph(X).toarray()
    L = laplacian(weights).toarray()
    wrong = {
        "no Laplacian": -L,
        "symmetric": np.triu(L),
        "finite": L * np.nan,
        "60 rows": L[1:, 1:],
    }
    for message, matrix in wrong.items():
        with pytest.raises(InputError, match=message):
            GDLR(solver=solver).fit(X, y, laplacian=matrix)
    with pytest.raises(InputError, match="not both"):
        GDLR(solver=solver).fit(X, y, graph=weights, laplacian=L)
