import numpy as np
import pytest
from numpy.testing import assert_allclose

from graphdl import knn_graph, laplacian, omp
from graphdl.coding.regularised import regularise_codes
from tests.literal.dictionary_learning import regularised_codes


@pytest.mark.parametrize(("n_atoms", "beta"), [(8, 0.6), (24, 0.05), (150, 0.6), (24, 10)])
def test_agrees_with_admm_on_a_dense_sylvester_solver(n_atoms, beta):
    rng = np.random.default_rng(0)
    signals, atoms = rng.normal(size=(50, 12)), rng.normal(size=(n_atoms, 12))
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    manifold = beta * laplacian(knn_graph(signals, 5), "trace_scaled")
    plain = omp(signals, atoms, 3)
    codes = regularise_codes(signals, atoms, plain, manifold, 3)
    expected = regularised_codes(signals.T, atoms.T, 3, manifold.toarray()).T
    assert_allclose(codes.toarray(), expected, atol=1e-8)
    assert (codes.indices != plain.indices).any()


def test_the_refit_leaves_out_duplicate_atoms():
    signals = np.random.default_rng(0).normal(size=(20, 2))
    atoms = np.repeat(np.eye(2), 2, axis=0)
    manifold = laplacian(knn_graph(signals, 3), "trace_scaled")
    codes = regularise_codes(signals, atoms, omp(signals, atoms, 4), manifold, 4)
    assert codes.nnz == 40
    assert_allclose(codes @ atoms, signals)
