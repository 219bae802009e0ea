"""What every dictionary promises, and the edge cases of training."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.utils.estimator_checks import check_estimator

from graphdl import (
    DGRDL,
    GEMS,
    KSVD,
    SDL,
    FourierDictionary,
    HaarDictionary,
    PCADictionary,
    haar_basis,
    knn_graph,
    laplacian,
    load,
    save,
)
from graphdl.coding.atoms import UnitAtoms
from graphdl.dictionaries.housekeeping import stray_twins
from graphdl.errors import InputError

LEARNED = [KSVD, SDL, DGRDL, GEMS]
ALL = [*LEARNED, HaarDictionary, FourierDictionary, PCADictionary]
GRAPH = knn_graph(np.random.default_rng(0).random((16, 2)), 4)
SIGNALS = np.random.default_rng(1).normal(size=(80, 16)) + np.arange(16) / 4


def make(method, **settings):
    defaults = {"graph": GRAPH, "n_nonzero_coefs": 3, "max_iter": 3, "random_state": 0}
    known = method().get_params()
    return method(**{name: defaults[name] for name in defaults if name in known} | settings)


def with_gaps(signals, share):
    return np.where(np.random.default_rng(2).random(signals.shape) < share, np.nan, signals)


@pytest.mark.parametrize("method", ALL)
def test_scikit_learn_checks(method):
    model = method(max_iter=2) if method in LEARNED else method()
    results = check_estimator(model, on_skip=None)
    assert {result["status"] for result in results} <= {"passed", "skipped"}


@pytest.mark.parametrize("method", ALL)
@pytest.mark.parametrize("center", [False, True])
def test_codes_atoms_and_errors_agree(method, center):
    model = make(method, center=center).fit(with_gaps(SIGNALS, 0.05))
    assert_allclose(np.linalg.norm(model.components_, axis=1), 1)
    test = with_gaps(SIGNALS[::-1], 0.03)
    codes = model.transform(test)
    assert_allclose(model.inverse_transform(codes), codes @ model.components_ + model.offset_)
    expected = [np.nansum((test - model.approximate(test, n)) ** 2, axis=1) for n in (1, 5)]
    assert_allclose(model.approximation_errors(test, [1, 5]).T, expected, atol=1e-10)


@pytest.mark.parametrize("method", ALL)
def test_survives_saving_pickling_and_refitting(method, tmp_path):
    model = make(method).fit(SIGNALS[:, ::-1] * 3)
    model.transform(SIGNALS)
    expected = make(method).fit(SIGNALS).approximate(SIGNALS)
    save(model.fit(SIGNALS), tmp_path / "model.npz")
    for copy in (model, load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))):
        assert_allclose(copy.approximate(SIGNALS), expected)


@pytest.mark.parametrize("method", LEARNED)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("scale", [2.0**-30, 2.0**30])
def test_training_ignores_the_scale_and_keeps_the_dtype(method, dtype, scale):
    signals = SIGNALS.astype(dtype)
    plain, scaled = make(method).fit(signals), make(method).fit(signals * dtype(scale))
    assert scaled.components_.dtype == scaled.approximate(signals).dtype == dtype
    assert_array_equal(scaled.components_, plain.components_)
    assert_allclose(scaled.error_history_, plain.error_history_ * scale)
    assert_array_equal(signals, SIGNALS.astype(dtype))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", LEARNED)
@pytest.mark.parametrize("housekeeping", ["auto", "toolbox", "off"])
@pytest.mark.parametrize(
    "signals",
    [SIGNALS[:5], SIGNALS[:1], np.zeros((9, 16)), np.ones((9, 16)), SIGNALS * (SIGNALS[:, :1] > 0)],
    ids=["few", "one", "zero", "equal", "some zero"],
)
def test_scarce_or_degenerate_signals_train(method, housekeeping, signals):
    model = make(method, housekeeping=housekeeping).fit(signals)
    assert_allclose(np.linalg.norm(model.components_, axis=1), np.ones(32))
    assert (model.unused_history_ >= 32 - 3 * len(signals)).all()
    assert (model.replaced_history_ <= 4 * len(signals)).all()
    assert model.error_history_[-1] <= 0.8 * np.sqrt(np.mean(signals**2))


def test_a_node_and_a_signal_that_are_never_observed():
    signals = SIGNALS.copy()
    signals[:, 3] = signals[7] = np.nan
    model = make(SDL).fit(signals)
    assert model.mean_[3] == pytest.approx(np.nanmean(signals))
    assert np.isfinite(model.approximate(signals)).all()


def test_twin_atoms_go_only_while_they_are_few():
    atoms, uses = np.eye(30), np.arange(30, 0, -1)
    atoms[20] = -atoms[4]
    assert np.flatnonzero(stray_twins(UnitAtoms(atoms, atoms.dtype), uses)).tolist() == [20]
    atoms[10:20] = atoms[4]
    assert not stray_twins(UnitAtoms(atoms, atoms.dtype), uses).any()


def test_unused_atoms_can_be_kept():
    start = make(KSVD, max_iter=0).fit(SIGNALS).components_
    model = make(KSVD, init=start, housekeeping="keep", max_iter=1).fit(-SIGNALS[:4, ::-1])
    assert np.isclose(model.components_, start).all(axis=1).sum() == model.unused_history_[0] >= 20


def test_the_two_starts():
    basis = haar_basis(GRAPH)
    vectors = basis.inverse_transform(np.eye(16))
    directions = SIGNALS / np.linalg.norm(SIGNALS, axis=1, keepdims=True)
    from_signals = make(KSVD, max_iter=0).fit(SIGNALS).components_
    assert_allclose((from_signals @ directions.T).max(axis=1), 1)
    assert len(np.unique(from_signals, axis=0)) == 32
    for model in (make(KSVD, basis=basis), make(SDL), make(DGRDL, init="basis")):
        start = model.set_params(max_iter=0).fit(SIGNALS).components_
        assert_allclose(start[:16], vectors, atol=1e-12)
    scarce = make(KSVD, basis=basis, init="signals", max_iter=0).fit(SIGNALS[:5])
    assert_allclose(scarce.components_[5:21], vectors)


def test_fixed_bases_keep_the_largest_coefficients():
    axes = {
        HaarDictionary: haar_basis(GRAPH).inverse_transform(np.eye(16)),
        FourierDictionary: np.linalg.eigh(laplacian(GRAPH).toarray())[1].T,
        PCADictionary: PCA().fit(SIGNALS).components_,
    }
    for method, vectors in axes.items():
        model = make(method).fit(SIGNALS)
        energies = np.sort(((SIGNALS - model.offset_) @ vectors.T) ** 2, axis=1)
        assert_allclose(
            model.approximation_errors(SIGNALS, [3])[:, 0], energies[:, :-3].sum(axis=1)
        )


def test_stored_sizes():
    sdl = make(SDL, atom_sparsity=4, init="signals", center=True).fit(SIGNALS)
    assert sdl.stored_size_ == 2 * 4 * 32 + 3 * 15 + 16
    assert make(KSVD).fit(SIGNALS).stored_size_ == 32 * 16
    assert make(HaarDictionary).fit(SIGNALS).stored_size_ == 3 * 15


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        (KSVD, {"n_nonzero_coefs": 33}, "n_nonzero_coefs=33 exceeds"),
        (KSVD, {"n_components": 0}, "n_components must"),
        (KSVD, {"n_components": 10**9}, "above the limit"),
        (KSVD, {"max_iter": -1}, "max_iter must"),
        (KSVD, {"housekeeping": False}, "housekeeping must"),
        (KSVD, {"init": "random"}, "init must be one of"),
        (KSVD, {"init": "basis"}, "needs a basis"),
        (KSVD, {"init": np.ones((5, 3))}, "init must have"),
        (KSVD, {"init": np.full((5, 16), np.nan)}, "init holds NaN"),
        (SDL, {"atom_sparsity": 0}, "atom_sparsity must"),
        (SDL, {"graph": np.ones((3, 3))}, "3 nodes"),
        (SDL, {"basis": np.eye(16)}, "basis must be a RotationBasis"),
        (DGRDL, {"alpha": -1}, "alpha must"),
        (DGRDL, {"alpha": 0, "learn_laplacian": True}, "learn_laplacian needs"),
        (DGRDL, {"laplacian": np.eye(3)}, "laplacian has shape"),
        (GEMS, {"beta": np.inf}, "beta must"),
    ],
)
def test_bad_settings_are_named(method, settings, message):
    with pytest.raises(InputError, match=message):
        make(method, **settings).fit(SIGNALS)


@pytest.mark.parametrize("method", [KSVD, DGRDL, GEMS, FourierDictionary])
def test_dense_methods_refuse_a_huge_graph(method):
    with pytest.raises(InputError, match="SDL"):
        method().fit(np.ones((2, 100_000)))


@pytest.mark.parametrize("signals", [np.ones(16), np.ones((2, 5)), np.full((1, 16), np.inf)])
def test_bad_signals_are_refused_in_one_line(signals):
    with pytest.raises(InputError, match=r"\A.+\Z"):
        make(KSVD).fit(SIGNALS).transform(signals)
