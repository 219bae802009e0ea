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


@pytest.mark.parametrize(
    ("model", "mse", "mae"),
    [(LeastSquares(), 0.0057, 0.0607), (NadarayaWatson(rule="robust"), 0.0048, 0.0529)],
)
def test_table_2_comes_out_to_one_unit_of_the_last_digit(real_table, model, mse, mae):
    table = real_table("energy")
    train, test = np.split((table - table.min(axis=0)) / np.ptp(table, axis=0), [690])
    errors = model.fit(train[:, :-1], train[:, -1]).predict(test[:, :-1]) - test[:, -1]
    assert_allclose([np.mean(errors**2), np.abs(errors).mean()], [mse, mae], rtol=0, atol=1e-4)


def test_the_robust_rule_leaves_out_a_feature_that_mostly_has_one_value():
    X = np.array([[0, 0], [1, 0], [2, 0], [3, 0], [4, 9.0]])
    y = np.array([0, 4, 8, 12, 16.0])
    width = 2 / 0.6745 * (4 / (4 * 5)) ** (1 / 6)
    expected = np.average(y, weights=np.exp(-0.5 * ((X[:, 0] - 3) / width) ** 2))
    model = NadarayaWatson(rule="robust")
    assert_allclose(model.fit(X, y).predict([[3, 0], [3, 50]]), expected)
    assert 0 < model.fit(X, [0, 0, 0, 0, 1]).predict([[4, 9]])[0] <= 1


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


def test_the_process_fits_a_table_too_wide_to_learn_from_all_rows(table, monkeypatch):
    monkeypatch.setattr("graphdl.regression.gaussian_process._MOST_ENTRIES", 5 * 30**2)
    X, y = table(100, 3)
    model = GaussianProcess(n_restarts=0).fit(X[:70], y[:70])
    given = GaussianProcess(**model.learned_parameters_).fit(X[:70], y[:70])
    assert_allclose(model.predict(X), given.predict(X))
    assert model.score(X[70:], y[70:]) > 0.95


def test_boosting_predicts_as_scikit_learn_does(table):
    X, y = table(100)
    settings = {"n_estimators": 40, "max_depth": 5, "learning_rate": 0.2, "random_state": 3}
    # Midpoints of training rows lie on the thresholds, where rounding decides.
    rows = np.vstack([X, (X[1:] + X[:-1]) / 2])
    expected = GradientBoostingRegressor(**settings).fit(X, y).predict(rows)
    assert_allclose(Boosting(**settings).fit(X, y).predict(rows), expected, atol=1e-12)


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1), (0, 1e9), (0, 1e-9), (0, 1e60)])
def test_boosting_does_not_depend_on_units(table, offset, scale):
    X, y = table(150)
    model = Boosting(20, max_depth=2)
    expected = model.fit(X[:100], y[:100]).predict(X[100:])
    X = X * scale + offset
    assert_allclose(model.fit(X[:100], y[:100] / 2**40).predict(X[100:]) * 2**40, expected)


def test_one_huge_value_does_not_blind_boosting(table):
    X, y = table(100)
    X[X[:, 0].argmax(), 0] = 1e12
    expected = GradientBoostingRegressor(n_estimators=10, max_depth=5, random_state=0).fit(X, y)
    assert_allclose(Boosting(10).fit(X, y).predict(X), expected.predict(X))


def test_copies_of_rows_do_not_mislead_the_process():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 2))
    y = X[:, 0] + rng.normal(size=60)
    once = GaussianProcess(n_restarts=0).fit(X, y)
    twice = GaussianProcess(n_restarts=0).fit(np.vstack([X, X[:20]]), np.r_[y, y[:20]])
    assert twice.learned_parameters_ == once.learned_parameters_
    assert once.learned_parameters_["noise"] > 0.2
