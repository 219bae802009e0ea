"""The lasso, non-negative codes and gaps, against optimality conditions and other solvers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import nnls
from sklearn.linear_model import Lasso

from graphdl import haar_basis, knn_graph, lasso, omp
from graphdl.coding import atoms as atoms_module
from graphdl.coding import nodes
from graphdl.coding.prepared import PreparedAtoms
from graphdl.errors import InputError
from tests.coding.test_omp import either_dtype, either_form, problem, read_only
from tests.literal.dictionary_learning import omp as literal_omp

pytestmark = pytest.mark.filterwarnings("error")
either_sign = pytest.mark.parametrize("positive", [False, True])


def with_gaps(signals):
    """Gaps in two signals of every three."""
    gaps = np.random.default_rng(5).random(signals.shape) < 0.3
    gaps[::3] = False
    return np.where(gaps, np.nan, signals)


def hard_atoms(kind):
    rng = np.random.default_rng(1)
    atoms = rng.normal(size=(70, 20))
    return {
        "coherent": atoms + 30,
        "duplicate": np.vstack([atoms, -atoms, atoms[:9] + 1e-9 * atoms[9:18], np.zeros((2, 20))]),
        "low rank": atoms[:, :4] @ atoms[:4],
        "tied": rng.integers(-1, 2, (70, 20)).astype(float),
        "few": atoms[:3],
        "any norm": atoms * 10 ** rng.uniform(-2, 2, (70, 1)),
    }[kind]


def assert_optimal(signals, atoms, codes, alpha, positive, tolerance):
    codes, signals = codes.toarray().astype(float), signals.astype(float)
    correlations = np.nan_to_num(signals - codes @ atoms) @ atoms.T
    norms = np.linalg.norm(np.nan_to_num(signals), axis=1)
    slack = tolerance * np.outer(norms, np.linalg.norm(atoms, axis=1))
    assert ((correlations if positive else abs(correlations)) <= alpha + slack).all()
    assert (abs(correlations - alpha * np.sign(codes)) <= slack)[codes != 0].all()
    assert not positive or codes.min() >= 0


@pytest.mark.parametrize("kind", ["coherent", "duplicate", "low rank", "tied", "few", "any norm"])
@either_sign
@either_dtype
def test_lasso_is_optimal_on_hard_atoms(kind, positive, dtype):
    atoms = hard_atoms(kind)
    signals = np.random.default_rng(2).integers(-3, 4, (90, 20)) + atoms[0].round()
    signals = with_gaps(signals).astype(dtype)
    signals[0], signals[1], signals[3] = 0, np.nan, atoms[1]
    for alpha in (0, 1e-3, 1, 8):
        codes = lasso(signals, atoms, alpha, positive)
        assert codes.dtype == dtype
        assert codes.has_canonical_format
        assert codes.indptr[2] == 0
        tolerance = 1e-8 if dtype == np.float64 else 2e-3
        assert_optimal(signals, atoms, codes, alpha, positive, tolerance)


def test_an_exact_fit_on_coherent_atoms_takes_no_nearly_spanned_one():
    atoms = hard_atoms("coherent")
    signals = with_gaps(np.random.default_rng(2).integers(-3, 4, (3000, 20)) + atoms[0].round())
    assert_optimal(signals, atoms, lasso(signals, atoms, alpha=0), 0, False, 1e-10)


@either_form
@either_sign
@pytest.mark.parametrize("gram_bytes", [0, 2**29])
def test_lasso_agrees_with_scikit_learn_on_the_observed_entries(
    form, positive, gram_bytes, monkeypatch
):
    monkeypatch.setattr(atoms_module, "GRAM_BYTES", gram_bytes)
    signals, atoms = problem(300)
    signals, atoms = with_gaps(signals), atoms * np.linspace(0.5, 2, 100)[:, None]
    codes = lasso(signals, form(atoms), 0.8, positive).toarray()
    for signal, code in zip(signals[-6:], codes[-6:], strict=True):
        seen = ~np.isnan(signal)
        peer = Lasso(0.8 / seen.sum(), fit_intercept=False, tol=1e-13, positive=positive)
        assert_allclose(code, peer.fit(atoms.T[seen], signal[seen]).coef_, atol=1e-8)


def test_lasso_codes_grow_past_the_first_capacity():
    signals, atoms = problem(4, 260, 520)
    signals[2, 9:] = 0
    codes = lasso(with_gaps(signals), atoms, 0.01)
    assert (np.diff(codes.indptr) > 128).tolist() == [True, True, False, True]
    assert_optimal(with_gaps(signals), atoms, codes, 0.01, False, 1e-10)


@pytest.mark.parametrize("limit", [{"n_nonzero_coefs": 7}, {"tol": 12.0}])
@either_form
@either_sign
def test_omp_with_gaps_codes_each_signal_on_its_observed_entries(limit, form, positive):
    signals, atoms = problem()
    signals = with_gaps(signals)
    codes = omp(signals, form(atoms), positive=positive, **limit).toarray()
    for signal, code in zip(signals, codes, strict=True):
        seen = ~np.isnan(signal)
        alone = omp(signal[seen], atoms[:, seen], positive=positive, **limit).toarray()[0]
        assert_allclose(code @ atoms[:, seen], alone @ atoms[:, seen], atol=1e-9)


def test_omp_with_gaps_agrees_with_the_literal_algorithm():
    rng = np.random.default_rng(0)
    signals, atoms = with_gaps(rng.normal(size=(9, 140))), rng.normal(size=(200, 140))
    for signal, code in zip(signals, omp(signals, atoms, 9).toarray(), strict=True):
        seen = ~np.isnan(signal)
        norms = np.linalg.norm(atoms[:, seen], axis=1)
        assert_allclose(code, literal_omp(signal[seen], atoms.T[seen] / norms, 9) / norms)


def test_positive_omp_agrees_with_a_pursuit_by_non_negative_least_squares():
    atoms = hard_atoms("coherent") - 29
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    signals, n_left = np.random.default_rng(0).normal(2, 1, (60, 20)), 0
    for signal, code in zip(signals, omp(signals, atoms, 8, positive=True).toarray(), strict=True):
        expected = np.zeros(len(atoms))
        while np.count_nonzero(expected) < 8:
            correlations = atoms @ (signal - expected @ atoms)
            if correlations.max() < 1e-12:
                break
            support = [*np.flatnonzero(expected), correlations.argmax()]
            expected[support] = nnls(atoms[support].T, signal)[0]
            n_left += (expected[support] == 0).sum()
        assert_allclose(code, expected, atol=1e-9)
    assert n_left > 0


@either_sign
@pytest.mark.parametrize("node_values", [0, 2**26])
def test_atoms_in_a_basis_fit_the_observed_nodes(positive, node_values, monkeypatch):
    monkeypatch.setattr(nodes, "MAX_NODE_VALUES", node_values)
    basis = haar_basis(knn_graph(np.random.default_rng(0).random((60, 2)), 4))
    signals, atoms = problem()
    signals, on_nodes = with_gaps(signals), basis.inverse_transform(atoms)
    prepared = PreparedAtoms(sparse.csr_array(atoms), basis=basis)
    assert_optimal(signals, on_nodes, prepared.lasso(signals, 0.5, positive), 0.5, positive, 1e-10)
    codes = [prepared.omp(signals, count, positive=positive) for count in (6, 2)]
    residuals = np.nan_to_num([signals - code @ on_nodes for code in codes])
    assert_allclose(prepared.error_curve(signals, [6, 2], positive).T, (residuals**2).sum(axis=2))
    assert_allclose((residuals[0] @ on_nodes.T)[codes[0].nonzero()], 0, atol=1e-10)
    if node_values:
        assert_allclose(codes[0].toarray(), omp(signals, on_nodes, 6, positive=positive).toarray())


@either_dtype
@pytest.mark.parametrize("scale", [2.0**-30, 2.0**30])
def test_scaling_the_signals_scales_the_codes(dtype, scale):
    signals, atoms = problem()
    signals = read_only(np.asfortranarray(with_gaps(signals), dtype))
    for code in (
        lambda scale: lasso(signals * dtype(scale), atoms, scale),
        lambda scale: omp(signals * dtype(scale), atoms, 6, positive=True),
    ):
        assert_array_equal(code(scale).toarray(), code(1).toarray() * scale)


@either_dtype
def test_exact_signals_with_gaps_get_short_codes_that_fill_them(dtype):
    atoms = np.random.default_rng(0).normal(size=(50, 200)).astype(dtype)
    signals = 2 * atoms[:25] + atoms[25:]
    atoms = np.vstack([atoms, atoms, 0 * atoms])
    codes = omp(with_gaps(signals), atoms, 6)
    assert np.diff(codes.indptr).tolist() == [2] * 25
    assert_allclose(codes @ atoms, signals, atol=1e-4)


def test_masked_entries_one_vector_and_no_signals():
    signals, atoms = problem()
    gappy = with_gaps(signals)
    masked = np.ma.masked_array(signals, np.isnan(gappy))
    assert (lasso(masked, atoms) != lasso(gappy, atoms)).nnz == 0
    assert_allclose(lasso(signals[0], atoms).toarray(), lasso(signals, atoms)[:1].toarray())
    assert lasso(signals[:0], atoms).shape == (0, 100)


@pytest.mark.parametrize(
    "arguments", [{"alpha": -1}, {"alpha": np.nan}, {"alpha": None}, {"positive": "no"}]
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises(InputError, match=f"{next(iter(arguments))} must be"):
        lasso(np.ones(3), np.eye(3), **arguments)
