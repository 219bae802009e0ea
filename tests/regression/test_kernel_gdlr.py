import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal
from sklearn.datasets import make_friedman1, make_moons
from sklearn.gaussian_process.kernels import Matern
from sklearn.metrics import mean_squared_error

from graphdl import GaussianProcess, KernelGDLR, knn_graph, laplacian
from graphdl.errors import InputError
from graphdl.regression.graph_ridge import GraphRidge
from graphdl.regression.learned_kernel import FeatureScales
from graphdl.regression.likelihood import Likelihood, Observations, Parameters


def kernel_matrix(points, amplitudes, length_scales):
    terms = zip(amplitudes, length_scales, strict=True)
    return sum(amplitude * Matern(lengths, nu=2.5)(points) for amplitude, lengths in terms)


def test_the_likelihood_and_its_derivatives(table):
    X, y = table(200, 2)
    rng = np.random.default_rng(0)
    data = Observations(*FeatureScales.of(X**3).transform(X**3), y, rng.uniform(1, 2, 200))
    vector = rng.normal(scale=0.5, size=9)

    def covariance(vector):
        noise, warps, *terms = Parameters.unpack(vector, 2)
        return kernel_matrix(data.values + warps * data.steps, *terms) + np.diag(
            noise / data.weights
        )

    likelihood = Likelihood(vector, data)
    expected = -multivariate_normal.logpdf(y, cov=covariance(vector)) - 100 * np.log(2 * np.pi)
    assert likelihood.value == pytest.approx(expected)

    gradient, information = likelihood.derivatives()
    slopes = approx_fprime(vector, lambda vector: Likelihood(vector, data).value, 1e-6)
    assert_allclose(gradient, slopes, atol=1e-3)
    inverse = np.linalg.inv(covariance(vector))
    images = approx_fprime(vector, lambda vector: covariance(vector) @ (inverse @ y), 1e-6)
    assert_allclose(information, images.T @ inverse @ images / 2, atol=1e-3)


def dense_problem(model, X, y):
    """The kernel, the Laplacian and the standardised samples of a fitted model."""
    kernel = model.kernel_
    points = kernel.warp(X)
    K = kernel_matrix(points, kernel.amplitudes, kernel.length_scales)
    L = laplacian(knn_graph(points / kernel.overall_length_scales()), "trace_scaled").toarray()
    samples = np.column_stack([X, y])
    return K, L, (samples - np.nanmean(samples, axis=0)) / np.nanstd(samples, axis=0)


@pytest.mark.parametrize("beta", [0.0, 0.1])
def test_a_complete_dictionary_is_laplacian_regularised_least_squares(table, beta):
    X, y = table(80, 3)
    y[50:] = np.nan
    model = KernelGDLR(beta=beta).fit(X, y)
    K, L, samples = dense_problem(model, X, y)
    system = (
        np.diag(~np.isnan(y)) @ K + beta * L @ K + model.learned_parameters_["noise"] * np.eye(80)
    )
    expected = K @ np.linalg.solve(system, np.nan_to_num(samples[:, -1]))
    assert_allclose(model.predict(X), np.nanmean(y) + np.nanstd(y) * expected, atol=1e-5)


def test_fewer_atoms_reach_the_optimum_of_alternating_minimisation(table):
    X, y = table(50, 3)
    model = KernelGDLR(2, alpha=4.0, beta=0.1).fit(X, y)
    K, L, samples = dense_problem(model, X, y)
    scale = np.array([1, 1, 1, 2.0])
    system = K + 0.1 * L @ K + model.learned_parameters_["noise"] * np.eye(50)
    stacked = np.eye(4)[:, :2]
    for _ in range(300):
        codes = K @ np.linalg.solve(system, samples * scale @ stacked)
        left, _, right = np.linalg.svd((samples * scale).T @ codes, full_matrices=False)
        stacked = left @ right
    ours = model.encode(X) @ np.column_stack([model.components_, model.weights_])
    assert_allclose(ours, codes @ stacked.T / scale, atol=1e-4)


def test_alpha_is_learned_for_a_small_dictionary(table):
    X, y = table(100)
    learned, fixed = (KernelGDLR(1, alpha).fit(X[:70], y[:70]) for alpha in (None, 0.1))
    assert learned.score(X[70:], y[70:]) > 0.95 > fixed.score(X[70:], y[70:])


def test_leave_one_out_estimates_equal_refits(table):
    X, y = table(25)
    weights = np.linspace(1, 3, 25)

    def fit(rows):
        ridge = GraphRidge(np.cos, X[rows], y[rows, None], weights[rows], ridge=0.1)
        ridge.add_graph(X, np.ones(5), 4)
        return ridge.fit(0.5)

    refits = [np.cos(X[row]) @ fit(np.arange(25) != row).coefficients for row in range(25)]
    assert_allclose(fit(slice(None)).left_out, refits)


def test_unlabelled_rows_help_on_a_manifold():
    errors = {0.0: 0.0, None: 0.0}
    for seed in range(4):
        X, truth = make_moons(300, noise=0.06, random_state=seed)
        y = truth + 0.02 * np.random.default_rng(seed).normal(size=300)
        y[20:] = np.nan
        for beta in errors:
            errors[beta] += mean_squared_error(truth, KernelGDLR(beta=beta).fit(X, y).predict(X))
    assert errors[None] < 0.8 * errors[0.0]


def test_finds_the_features_that_matter_and_matches_the_process():
    X, y = make_friedman1(650, 7, noise=1, random_state=0)
    model, process = KernelGDLR(), GaussianProcess(n_restarts=0)
    ours, theirs = (
        mean_squared_error(y[150:], m.fit(X[:150], y[:150]).predict(X[150:]))
        for m in (model, process)
    )
    assert ours < 1.1 * theirs
    assert set(np.argsort(model.learned_parameters_["length_scale"])[-2:]) == {5, 6}
    assert (np.diff(model.error_history_) < 0).all()


def test_copied_rows_count_once(table):
    X, y = table()
    copies = np.r_[:60, :30]
    expected = KernelGDLR().fit(X, y).predict(X)
    assert_allclose(KernelGDLR().fit(X[copies], y[copies]).predict(X), expected, atol=1e-8)


def test_replicates_count_in_full():
    X = np.repeat(np.arange(12.0), [400] + [2] * 11)[:, None]
    y = np.random.default_rng(0).normal(size=len(X)) + (X[:, 0] == 0)
    assert KernelGDLR().fit(X, y).predict([[0]])[0] == pytest.approx(y[:400].mean(), abs=0.05)


def test_a_few_landmarks_serve_a_longer_table():
    X = np.random.default_rng(0).uniform(size=(2600, 2))
    truth = np.sin(4 * X[:, 0]) * X[:, 1]
    y = truth + 0.1 * np.random.default_rng(1).normal(size=2600)
    model = KernelGDLR(n_landmarks=50).fit(X, y)
    assert len(model.landmarks_) <= 50
    assert mean_squared_error(truth, model.predict(X)) < 3e-4


def test_masked_targets_are_unlabelled(table):
    X, y = table(40)
    masked = np.ma.masked_greater(y, np.median(y))
    expected = KernelGDLR().fit(X, masked.filled(np.nan)).predict(X)
    assert_allclose(KernelGDLR().fit(X, masked).predict(X), expected)


def test_targets_must_not_all_be_missing(table):
    with pytest.raises(InputError, match="every value"):
        KernelGDLR().fit(table()[0], np.full(60, np.nan))


def test_beats_the_paper_on_energy(real_split):
    X, y, X_test, y_test = real_split("energy")
    error = mean_squared_error(y_test, KernelGDLR().fit(X, y).predict(X_test))
    assert error / np.ptp(y) ** 2 < 1e-4
