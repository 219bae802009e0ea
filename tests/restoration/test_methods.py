"""Each method against its literal formula or a known answer."""

import numpy as np
import pandas as pd
import pytest
from sklearn.covariance import ledoit_wolf_shrinkage

from graphdl import Temporal, Tikhonov, Wiener, haar_basis, laplacian
from graphdl.restoration import gaussian
from graphdl.restoration.gaussian import Covariance, Precision
from graphdl.restoration.tuning import held_out_blocks
from graphdl.samples import shrinkage_rule
from tests.restoration.measures import noisy, rmse, scattered


@pytest.mark.parametrize("in_basis", [False, True])
def test_precision_is_the_dense_inverse(in_basis, field):
    rng = np.random.default_rng(0)
    basis = haar_basis(field.graph) if in_basis else None
    covariance = Covariance(rng.normal(size=(5, 40)), rng.uniform(0.1, 1, 40), basis)
    expected = np.linalg.inv(covariance.dense() + 0.3 * np.eye(40))
    precision = Precision(covariance, 0.3)
    np.testing.assert_allclose(precision(np.eye(40)), expected, atol=1e-12)
    np.testing.assert_allclose(precision.diagonal, expected.diagonal())


@pytest.mark.parametrize(("n_rows", "exact_side"), [(20, 100), (90, 100), (90, 1)])
def test_truncation_keeps_the_variances_and_the_leading_axes(
    n_rows, exact_side, field, monkeypatch
):
    monkeypatch.setattr(gaussian, "MAX_EXACT_SIDE", exact_side)
    rows = field.draw(n_rows, 0) - field.mean
    truncated = Covariance(rows, np.zeros(40)).truncated(3)
    np.testing.assert_allclose(truncated.dense().diagonal(), np.sum(rows**2, axis=0))
    np.testing.assert_allclose(
        np.linalg.svdvals(truncated.factors), np.linalg.svdvals(rows)[:3], rtol=1e-3
    )


def test_the_shrinkage_rule_is_ledoit_and_wolfs(field):
    rows = field.draw(50, 0)
    assert shrinkage_rule(rows) == pytest.approx(ledoit_wolf_shrinkage(rows))


def test_folds_hold_out_each_row_once_in_long_runs():
    held_out = [block for _, block in held_out_blocks(120)]
    assert sorted(np.concatenate(held_out)) == list(range(120))
    assert all(np.count_nonzero(np.diff(block) > 1) == 2 for block in held_out)


def test_wiener_is_the_formula_on_its_shrunk_covariance(field):
    train, given = field.draw(60, 0), noisy(field.draw(5, 1), 2)
    model = Wiener().fit(train)
    rho, kappa = (
        model.learned_parameters_[f"{key}_high_noise"] for key in ("shrinkage", "evenness")
    )
    variances, mean = train.var(axis=0), train.mean(axis=0)
    target = np.diag((1 - kappa) * variances + kappa * variances.mean())
    shrunk = (1 - rho) * np.cov(train.T, bias=True) + rho * target
    expected = mean + (given - mean) @ np.linalg.solve(shrunk + 4 * np.eye(40), shrunk)
    np.testing.assert_allclose(model.denoise(given, 2), expected)


@pytest.mark.parametrize(("training_gaps", "slack"), [(0, 1.03), (0.3, 1.1)])
def test_wiener_nears_the_true_model(training_gaps, slack, field):
    model, clean = Wiener().fit(scattered(field.draw(1000, 0), training_gaps)), field.draw(200, 1)
    given = noisy(clean, 0.3)
    best = field.conditional_mean(given, 0.3)
    assert rmse(model.denoise(given, 0.3), clean) < slack * rmse(best, clean)
    assert model.estimate_noise(given) == pytest.approx(0.3, rel=0.15)
    given = scattered(clean, 0.5)
    assert rmse(model.fill(given), clean) < slack * rmse(field.conditional_mean(given), clean)


def test_repeated_rows_do_not_fool_the_tuning(field):
    train, clean = field.draw(36, 0), field.draw(200, 1)
    once, repeated = Wiener().fit(train), Wiener().fit(np.repeat(train, 20, axis=0))
    given = scattered(clean, 0.3)
    assert rmse(repeated.fill(given), clean) < 1.03 * rmse(once.fill(given), clean)


def test_tikhonov_solves_its_linear_systems(field):
    train, given = field.draw(100, 0), noisy(field.draw(1, 1), 0.5)
    model = Tikhonov(laplacian=laplacian(field.graph)).fit(train)
    smoother, mean = model.smoother_, train.mean(axis=0)
    scaled, identity = laplacian(field.graph, "trace_scaled").toarray(), np.eye(40)
    noise_sd = smoother.noise_sds[1]
    penalty = smoother.precisions[1] * noise_sd**2 * (scaled + smoother.ridges[1] * identity)
    expected = mean + (given - mean) @ np.linalg.inv(identity + penalty)
    np.testing.assert_allclose(model.denoise(given, noise_sd), expected, atol=1e-4)
    given = scattered(given, 0.5)
    standard = (model.fill(given) - mean) / train.std(axis=0)
    gradient = standard @ (scaled + smoother.filling_ridge * identity)
    np.testing.assert_allclose(gradient[np.isnan(given)], 0, atol=1e-4)


def test_tikhonov_gives_an_isolated_node_its_mean(field):
    train = field.draw(30, 0)
    filled = Tikhonov(np.zeros((40, 40))).fit(train).fill(scattered(train[:1], 1))
    np.testing.assert_allclose(filled[0], train.mean(axis=0))


def test_temporal_is_pandas_interpolation(field):
    given = scattered(field.draw(30, 1), 0.5)
    times = np.cumsum(np.random.default_rng(0).integers(1, 5, 30))
    expected = pd.DataFrame(given, times).interpolate("index", limit_direction="both")
    np.testing.assert_allclose(Temporal().fit(given).fill(given, times), expected)
