import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern, WhiteKernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from graphdl import GaussianProcess, KernelGDLR, load, save
from graphdl.errors import InputError
from graphdl.regression.uncertainty import Posterior


def coverage(model, X, y):
    estimates, std = model.predict(X, return_std=True)
    return np.mean(np.abs(estimates - y) < 1.645 * std)


def test_the_process_is_as_sure_as_scikit_learn(table):
    X, y = table(70, 3)
    kernel = 2.0 * Matern([1, 2, 3], nu=2.5) + WhiteKernel(0.01)
    process = GaussianProcessRegressor(kernel, normalize_y=True, optimizer=None)
    ours, theirs = (
        model.fit(X[:50], 30 * y[:50]).predict(X[40:], return_std=True)
        for model in (GaussianProcess([1, 2, 3], 2, 0.01), make_pipeline(StandardScaler(), process))
    )
    assert_allclose(ours, theirs, rtol=1e-6)


def test_left_out_variances_equal_refits(table):
    X, noises, kernel = table(12)[0], np.linspace(0.1, 1, 12), Matern()
    refits = [
        Posterior(kernel, X[kept], noises[kept]).variances(X[~kept]) for kept in np.eye(12) == 0
    ]
    assert_allclose(Posterior(kernel, X, noises).left_out_variances(), np.ravel(refits) + noises)


@pytest.mark.parametrize(
    ("settings", "n_labelled"),
    [({}, 300), ({"n_landmarks": 60}, 300), ({"n_components": 1, "alpha": 0.1}, 300), ({}, 200)],
)
def test_kernel_gdlr_covers_nine_in_ten(table, settings, n_labelled):
    X, y = table(2300, 3)
    y[n_labelled:300] = np.nan
    model = KernelGDLR(**settings).fit(X[:300], y[:300])
    assert 0.85 < coverage(model, X[300:], y[300:]) < 0.95


def test_kernel_gdlr_covers_nine_in_ten_on_concrete(real_table):
    train, test = np.split(np.random.default_rng(0).permutation(real_table("concrete")), [500])
    model = KernelGDLR().fit(train[:, :-1], train[:, -1])
    assert 0.85 < coverage(model, test[:, :-1], test[:, -1]) < 0.95


@pytest.mark.parametrize("model", [KernelGDLR(), GaussianProcess(n_restarts=0)])
def test_the_std_grows_away_from_the_data_and_is_saved(model, table, tmp_path):
    X, y = table(40, 2)
    rows = np.float32([[0.5, 0.7], [9, 9]])
    estimates, std = model.fit(X, y).predict(rows, return_std=True)
    assert_array_equal(estimates, model.predict(rows))
    assert std.dtype == np.float32 and 0.02 < std[0] < 0.1 < std[1]
    save(model, tmp_path / "model.npz")
    assert_allclose(load(tmp_path / "model.npz").predict(rows, return_std=True)[1], std)
    for n_rows in 1, 5:
        std = model.fit(X[:n_rows], np.ones(n_rows)).predict(rows, return_std=True)[1]
        assert np.isfinite(std).all()


def test_a_model_saved_without_its_errors_predicts_and_says_why_it_has_no_std(table):
    X, y = table(20)
    model = KernelGDLR().fit(X, y)
    del model.landmark_errors_, model.landmark_weights_
    assert model.score(X, y) > 0.9
    with pytest.raises(InputError, match="fit it again"):
        model.predict(X, return_std=True)
