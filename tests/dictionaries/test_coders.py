"""A coder as a part of a dictionary, coding through gaps, and scores."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV

from graphdl import (
    DGRDL,
    GEMS,
    KSVD,
    SDL,
    AdaptiveSDL,
    HaarDictionary,
    LassoCoder,
    OMPCoder,
    PolynomialDictionary,
    lasso,
    load,
    omp,
    save,
)
from graphdl.coding import nodes
from graphdl.errors import InputError
from tests.dictionaries.test_dictionary_estimators import GRAPH, SIGNALS, make, with_gaps

WITH_A_CODER = [KSVD, SDL, AdaptiveSDL, DGRDL, GEMS, PolynomialDictionary]


def with_coder(method, coder, **settings):
    beta = {"beta": 0} if method in (DGRDL, GEMS) else {}
    return make(method, n_nonzero_coefs=None, coder=coder, **beta | settings)


@pytest.mark.parametrize("method", WITH_A_CODER)
def test_the_default_coder_is_plain_omp(method):
    expected = make(method).fit(SIGNALS).components_
    for model in (
        make(method, coder=OMPCoder()),
        make(method, n_nonzero_coefs=None, coder=OMPCoder(3)),
    ):
        assert_array_equal(model.fit(SIGNALS).components_, expected)


@pytest.mark.parametrize("method", WITH_A_CODER)
@pytest.mark.parametrize("coder", [LassoCoder(0.7), OMPCoder(tol=9.0, positive=True)])
def test_new_signals_get_the_coder_also_after_loading(method, coder, tmp_path, monkeypatch):
    monkeypatch.setattr(nodes, "OVERSHOOT", np.inf)
    model = with_coder(method, coder, **{"blend": 0} if method is AdaptiveSDL else {}).fit(SIGNALS)
    test = with_gaps(SIGNALS[:9, ::-1], 0.1)
    expected = coder.code(test - model.offset_, model.components_).toarray()
    save(model, tmp_path / "model.npz")
    for copy in (model, load(tmp_path / "model.npz")):
        assert_allclose(copy.transform(test).toarray(), expected, atol=1e-8)
        assert copy.coder.get_params() == coder.get_params()


@pytest.mark.parametrize("positive", [False, True])
def test_a_pass_with_l1_codes_is_block_coordinate_descent(positive):
    atoms = SIGNALS[:20, ::-1] / np.linalg.norm(SIGNALS[:20], axis=1, keepdims=True)
    coder = LassoCoder(0.9, positive)
    model = with_coder(KSVD, coder, init=atoms, max_iter=1, housekeeping="keep").fit(SIGNALS)
    codes = lasso(SIGNALS, atoms, 0.9, positive).toarray()
    for j in np.random.RandomState(0).permutation(20):
        if len(users := np.flatnonzero(codes[:, j])):
            error = SIGNALS[users] - codes[users] @ atoms + np.outer(codes[users, j], atoms[j])
            atoms[j] = codes[users, j] @ error / np.linalg.norm(codes[users, j] @ error)
            products = error @ atoms[j]
            weights = np.sign(products) * np.maximum(abs(products) - 0.9, 0)
            codes[users, j] = np.maximum(weights, 0) if positive else weights
    assert_allclose(model.components_, atoms, atol=1e-10)
    assert_allclose(model.error_history_, np.sqrt(np.mean((SIGNALS - codes @ atoms) ** 2)))


@pytest.mark.parametrize("method", [SDL, PolynomialDictionary])
def test_a_coder_is_in_the_units_of_the_signals(method):
    scale = 2.0**30
    for plain, scaled in (
        (LassoCoder(0.7), LassoCoder(0.7 * scale)),
        (OMPCoder(tol=4.0), OMPCoder(tol=4 * scale**2)),
    ):
        atoms = with_coder(method, scaled).fit(SIGNALS * scale).components_
        assert_array_equal(atoms, with_coder(method, plain).fit(SIGNALS).components_)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (KSVD(n_nonzero_coefs=3, coder=LassoCoder()), "n_nonzero_coefs=3 has no meaning.*Lasso"),
        (KSVD(n_nonzero_coefs=3, coder=OMPCoder(4)), "n_nonzero_coefs=3 contradicts"),
        (KSVD(coder=OMPCoder(33)), "n_nonzero_coefs=33 exceeds"),
        (KSVD(coder="lasso"), "coder must be a Coder"),
        (SDL(coder=LassoCoder(-1)), "LassoCoder: alpha must"),
        (DGRDL(coder=LassoCoder()), "beta=0.01 has no meaning.*LassoCoder"),
        (GEMS(coder=OMPCoder(positive=True)), "beta=0.01 has no meaning.*positive"),
    ],
)
def test_a_combination_without_meaning_is_named(model, message):
    with pytest.raises(InputError, match=message):
        model.fit(SIGNALS)


@pytest.mark.parametrize("method", [KSVD, SDL, HaarDictionary])
def test_codes_and_scores_use_the_observed_values_only(method, monkeypatch):
    monkeypatch.setattr(nodes, "OVERSHOOT", np.inf)
    model = make(method, center=True).fit(SIGNALS)
    test = with_gaps(SIGNALS[:12, ::-1], 0.25)
    for row, rebuilt, score in zip(
        test, model.approximate(test), model.score_samples(test), strict=True
    ):
        seen = ~np.isnan(row)
        atoms, centred = model.components_[:, seen], (row - model.offset_)[seen]
        atoms = atoms[np.linalg.norm(atoms, axis=1) > 1e-9]
        expected = (omp(centred, atoms, 3) @ atoms)[0]
        assert_allclose((rebuilt - model.offset_)[seen], expected, atol=1e-9)
        assert score == pytest.approx(-np.mean((centred - expected) ** 2))
    assert model.score(test) == pytest.approx(model.score_samples(test).mean())
    assert model.score_samples(np.full((1, 16), np.nan)) == 0


def test_an_atom_that_is_nearly_hidden_in_a_gap_is_not_blown_up():
    atoms = np.array([[1, 1e-3, 0], [0, 0.6, 0.8], [0, 0.8, -0.6]])
    model = KSVD(n_nonzero_coefs=1, init=atoms, max_iter=0).fit(np.vstack([atoms, -atoms]))
    signals = np.array([[np.nan, 1, 0], [np.nan, 3, 4]])
    assert_allclose(omp(signals, atoms, 1) @ atoms, [[1000, 1, 0], [0, 3, 4]])
    assert_allclose(model.approximate(signals), [[0, 0.64, -0.48], [0, 3, 4]])
    assert_allclose(
        model.approximation_errors(signals, [0, 1, 2]), [[1, 0.36, 0], [25, 0, 0]], atol=1e-9
    )


def test_searches_need_no_scorer():
    search = GridSearchCV(SDL(max_iter=2), {"n_nonzero_coefs": [1, 4, 2]}, cv=2).fit(SIGNALS)
    assert search.best_params_ == {"n_nonzero_coefs": 4}
    model = SDL(GRAPH, coder=LassoCoder(), max_iter=2)
    search = GridSearchCV(model, {"coder__alpha": [5, 0.5, 2]}, cv=2).fit(SIGNALS)
    assert search.best_estimator_.coder_.alpha == 0.5
