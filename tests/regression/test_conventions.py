"""What holds for every regressor."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from graphdl import (
    GDLR,
    Boosting,
    GaussianProcess,
    KernelGDLR,
    LeastSquares,
    NadarayaWatson,
    load,
    save,
)
from graphdl.errors import InputError

REGRESSORS = [
    GDLR(),
    KernelGDLR(),
    LeastSquares(),
    NadarayaWatson(),
    GaussianProcess(length_scale=3.0, n_restarts=0),
    Boosting(n_estimators=10),
]


@pytest.fixture(params=REGRESSORS, ids=lambda model: type(model).__name__)
def model(request):
    return clone(request.param)


def test_scikit_learn_checks(model):
    results = check_estimator(model, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_saved_models_predict_the_same(model, table, tmp_path):
    X, y = table()
    save(model.fit(X[:50], y[:50]), tmp_path / "model.npz")
    assert_allclose(load(tmp_path / "model.npz").predict(X), model.predict(X), rtol=1e-10)
    json.dumps(getattr(model, "learned_parameters_", {}), allow_nan=False)


def test_units_do_not_matter(model, table):
    X, y = table()
    expected = model.fit(X[:50], y[:50]).predict(X[50:])
    X = X * 2.0 ** np.array([-10, 30, 0, 5, -5])
    assert_allclose(model.fit(X[:50], y[:50] * 2**20).predict(X[50:]) / 2**20, expected, atol=1e-6)


def test_layout_does_not_matter_and_inputs_are_untouched(model, table):
    X, y = table()
    expected = model.fit(X, y).predict(X)
    for rows in np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2]:
        rows.flags.writeable = y.flags.writeable = False
        assert_allclose(model.fit(rows, y).predict(rows), expected, atol=1e-6)
        assert_array_equal(rows, X)
    assert model.predict(X.astype(np.float32)).dtype == np.float32


@pytest.mark.filterwarnings("error")
def test_constant_data(model, table):
    X, y = table(30)
    assert_allclose(model.fit(X, np.full(30, 0.7)).predict(X), 0.7)
    assert_allclose(model.fit(np.full_like(X, 0.1), y).predict(np.full_like(X, 0.1)), y.mean())


@pytest.mark.parametrize("names", [list("abcde"), [101, 102, 103, 104, 105]])
def test_column_names_are_matched_or_refused_and_forgotten_on_refit(model, table, names):
    X, y = table(30)
    frame = pd.DataFrame(X, columns=names)
    assert_allclose(model.fit(frame, y).predict(frame[names[::-1]]), model.predict(frame))
    with pytest.raises(InputError, match="feature names"):
        model.predict(frame.rename(columns={names[0]: "z"}))
    assert not hasattr(model.fit(X, y), "feature_names_in_")


def test_masked_entries_are_gaps(model, table):
    X, y = table(30)
    masked = np.ma.masked_greater(X, 1.2)
    with pytest.raises(InputError, match="NaN"):
        model.fit(masked, y)
    with pytest.raises(InputError, match="NaN"):
        model.fit(np.ma.array(X), y).predict(masked)


def test_a_search_over_a_pipeline_of_frames(model, table):
    X, y = table(30)
    frame = pd.DataFrame(X, columns=list("abcde"))
    pipeline = make_pipeline(StandardScaler(), model).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"standardscaler__with_std": [False]}, cv=2).fit(frame, y)
    assert list(search.best_estimator_[-1].feature_names_in_) == list("abcde")
    assert_allclose(search.predict(frame), model.fit(X, y).predict(X), atol=1e-4)


def test_an_interrupted_fit_leaves_the_model_as_it_was(model, table, monkeypatch):
    X, y = table(30)
    expected = model.fit(X, y).predict(X)
    unfitted = clone(model)

    def interrupt_at_the_second_attribute(self, name, value):
        if name.endswith("_") and name not in ("n_features_in_", "__dict__"):
            raise KeyboardInterrupt
        object.__setattr__(self, name, value)

    monkeypatch.setattr(type(model), "__setattr__", interrupt_at_the_second_attribute)
    for estimator in model, unfitted:
        with pytest.raises(KeyboardInterrupt):
            estimator.fit(X[:, :3], -y)
    assert_array_equal(model.predict(X), expected)
    with pytest.raises(NotFittedError):
        unfitted.predict(X)


def test_bad_data_is_refused_in_one_line(model, table):
    X, y = table()
    X[3, 2] = np.nan
    with pytest.raises(InputError, match=r"\A.*NaN.*\Z"):
        model.fit(X, y)


@pytest.mark.parametrize(
    ("estimator", "name", "value"),
    [
        (GDLR, "alpha", -1),
        (GDLR, "beta", np.nan),
        (GDLR, "n_components", 2.5),
        (GDLR, "max_iter", 0),
        (GDLR, "solver", "fast"),
        (GDLR, "sigma", 1e-9),
        (KernelGDLR, "alpha", 0),
        (KernelGDLR, "n_landmarks", 10**6),
        (NadarayaWatson, "bandwidth", "wide"),
        (NadarayaWatson, "rule", "silverman"),
        (GaussianProcess, "length_scale", [1, 2]),
        (Boosting, "max_depth", 0),
    ],
)
def test_a_bad_setting_is_named(table, estimator, name, value):
    with pytest.raises(InputError, match=name):
        estimator(**{name: value}).fit(*table())
