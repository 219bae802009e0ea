"""Differences in the last digit, as between processors, must not steer the training."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

from graphdl import DGRDL, GEMS, KSVD, SDL, PCADictionary, PolynomialDictionary, knn_graph

rng = np.random.default_rng(0)
GRAPH = knn_graph(rng.random((16, 2)), 4)
SMOOTH = rng.normal(size=(70, 16)) * np.linspace(0.2, 2, 16)
# Whole numbers have tied Haar coefficients, and few signals get random pairs as atoms.
COUNTS = rng.poisson(2, size=(20, 16)).astype(float)


@pytest.mark.parametrize(
    ("model", "signals"),
    [
        (DGRDL(GRAPH, alpha=1, beta=0.1, housekeeping="toolbox"), SMOOTH),
        (GEMS(GRAPH, atom_sparsity=16, beta=0.6), SMOOTH),
        (KSVD(), COUNTS),
        (SDL(GRAPH, atom_sparsity=4), COUNTS),
        (SDL(GRAPH, atom_sparsity=8, housekeeping="toolbox"), COUNTS),
    ],
)
def test_the_last_digit_of_the_signals_does_not_matter(model, signals):
    model.set_params(n_nonzero_coefs=3, max_iter=5, random_state=0).fit(signals)
    for seed in range(4):
        rounding = 1 + 2e-16 * np.random.default_rng(seed).normal(size=signals.shape)
        assert_allclose(
            clone(model).fit(signals * rounding).components_, model.components_, atol=1e-9
        )


def test_the_polynomial_start_ignores_the_choice_among_repeated_eigenvectors():
    ring = np.roll(np.eye(16), 1, axis=0)
    ring += ring.T
    order = rng.permutation(16)
    model = PolynomialDictionary(ring, degree=3, max_iter=1).fit(SMOOTH)
    renumbered = clone(model).set_params(graph=ring[np.ix_(order, order)]).fit(SMOOTH[:, order])
    assert_allclose(renumbered.coefficients_, model.coefficients_, atol=1e-7)


@pytest.mark.parametrize("signals", [SMOOTH[:6], SMOOTH[:, :8] @ SMOOTH[:8]])
def test_principal_axes_beyond_the_rank_are_not_left_to_rounding(signals):
    atoms = PCADictionary().fit(signals).components_
    assert_allclose(PCADictionary().fit(signals[::-1]).components_, atoms, atol=1e-9)
