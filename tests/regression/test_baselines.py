import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from graphdl import Boosting, GaussianProcess, LeastSquares, NadarayaWatson
from graphdl.errors import InputError


def test_least_squares_agrees_with_scikit_learn(table):
    X, y = table()
    X = np.column_stack([X, X[:, 0] + X[:, 1], np.full(60, 0.3)])
    expected = LinearRegression().fit(X[:50], y[:50]).predict(X[50:])
    assert_allclose(LeastSquares().fit(X[:50], y[:50]).predict(X[50:]), expected)


def test_nadaraya_watson_follows_its_formula(table):
    X, y = table()
    widths = 1.5 * X.std(axis=0) * (4 / (7 * 60)) ** (1 / 9)
    weights = np.exp(-0.5 * np.sum(((X - 0.4) / widths) ** 2, axis=1))
    estimate = NadarayaWatson(1.5).fit(X, y).predict([[0.4] * 5])
    assert_allclose(estimate, np.average(y, weights=weights))


def test_nadaraya_watson_gives_a_far_point_its_nearest_target():
    model = NadarayaWatson().fit([[0], [1], [2]], [5, 6, 7])
    assert model.predict([[-1e6], [1e6]]).tolist() == [5, 7]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_process_predicts_as_scikit_learn_does(table):
    X, y = table(70, 3)
    kernel = ConstantKernel() * Matern(np.ones(3), nu=2.5) + WhiteKernel(0.1)
    process = GaussianProcessRegressor(
        kernel, normalize_y=True, n_restarts_optimizer=2, random_state=0
    )
    expected = make_pipeline(StandardScaler(), process).fit(X[:50], y[:50]).predict(X[50:])
    assert_allclose(GaussianProcess().fit(X[:50], y[:50]).predict(X[50:]), expected, atol=1e-5)


def test_the_process_keeps_the_parameters_that_it_is_given(table):
    X, y = table(40, 3)
    learned = GaussianProcess(n_restarts=0).fit(X, y)
    given = GaussianProcess(**learned.learned_parameters_)
    assert_allclose(given.fit(X, y).predict(X), learned.predict(X))
    assert given.fit(*table(40, 3, seed=1)).learned_parameters_ == learned.learned_parameters_


def test_the_process_refuses_a_long_table(table):
    with pytest.raises(InputError, match="cannot fit 5000 rows"):
        GaussianProcess().fit(*table(5000))


def test_boosting_predicts_as_scikit_learn_does(table):
    X, y = table(100)
    settings = {"n_estimators": 40, "max_depth": 5, "learning_rate": 0.2, "random_state": 3}
    # Midpoints of training rows lie on the thresholds, where rounding decides.
    rows = np.vstack([X, (X[1:] + X[:-1]) / 2])
    expected = GradientBoostingRegressor(**settings).fit(X, y).predict(rows)
    assert_allclose(Boosting(**settings).fit(X, y).predict(rows), expected, atol=1e-12)


def test_copies_of_rows_do_not_mislead_the_process():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 2))
    y = X[:, 0] + rng.normal(size=60)
    once = GaussianProcess(n_restarts=0).fit(X, y)
    twice = GaussianProcess(n_restarts=0).fit(np.vstack([X, X[:20]]), np.r_[y, y[:20]])
    assert twice.learned_parameters_ == once.learned_parameters_
    assert once.learned_parameters_["noise"] > 0.2
