import numpy as np
import pytest

from graphdl.dictionaries.table import AtomTable


@pytest.mark.parametrize("n_nodes", [1, 5, 16, 17, 100, 300])
@pytest.mark.parametrize("share", [0.05, 0.3, 1])
def test_a_sparse_atom_keeps_the_largest_entries_and_the_first_of_equal_ones(n_nodes, share):
    rng, count = np.random.default_rng(n_nodes), int(np.ceil(share * n_nodes))
    vectors = np.vstack([rng.normal(size=(20, n_nodes)), rng.integers(-2, 3, (20, n_nodes))])
    vectors[::7] *= rng.random(n_nodes) < 0.1
    table = AtomTable.empty(40, n_nodes, count, np.dtype(float))
    table.assign(np.arange(40), vectors, np.arange(40))
    ranks = np.argsort(-np.abs(vectors), kind="stable").argsort()
    expected = np.where(ranks < count, vectors, 0)
    expected /= np.linalg.norm(expected, axis=1, keepdims=True).clip(1e-300)
    np.testing.assert_allclose(table.matrix().toarray(), expected, atol=1e-14)
