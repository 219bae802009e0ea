"""Signals made from known atoms."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from graphdl import KSVD, SDL, haar_basis, knn_graph
from graphdl.graphs.basis import RotationBasis


def planted_signals(atoms, n_signals, rng):
    shape = n_signals, len(atoms)
    values = rng.uniform(0.5, 1.5, shape) * rng.choice([-1, 1], shape)
    return rng.permuted(values * (np.arange(len(atoms)) < 3), axis=1) @ atoms


def recovered_share(model, atoms):
    overlaps = np.abs(atoms @ model.components_.T).max(axis=1) / np.linalg.norm(atoms, axis=1)
    return np.mean(overlaps > 0.99)


@pytest.mark.parametrize("method", [KSVD, SDL])
@pytest.mark.parametrize("missing", [0, 0.2])
def test_recovers_a_planted_dictionary(method, missing):
    rng = np.random.default_rng(0)
    basis = haar_basis(knn_graph(rng.random((40, 2)), 5))
    entries = rng.permuted(rng.normal(size=(50, 40)) * (np.arange(40) < 8), axis=1)
    atoms = basis.inverse_transform(entries / np.linalg.norm(entries, axis=1, keepdims=True))
    model = method(n_components=50, n_nonzero_coefs=3, init="signals", max_iter=60, random_state=0)
    if method is SDL:
        model.set_params(basis=basis, atom_sparsity=8)
    signals = planted_signals(atoms, 1500, rng)
    model.fit(np.where(rng.random(signals.shape) < missing, np.nan, signals))
    assert recovered_share(model, atoms) >= (0.7 if missing else 0.85)


def test_sdl_on_many_nodes_holds_no_square_array_and_shares_atoms():
    n_nodes, rng = 6000, np.random.default_rng(0)
    later = np.arange(1, n_nodes)
    basis = RotationBasis(n_nodes, later // 2, later, np.full(n_nodes - 1, np.pi / 4))
    atoms = sparse.random_array((20, n_nodes), density=6 / n_nodes, rng=rng).toarray()
    train, test = (basis.inverse_transform(planted_signals(atoms, n, rng)) for n in (150, 30))
    model = SDL(basis=basis, n_nonzero_coefs=3, max_iter=0, random_state=0)
    start = model.fit(train).approximation_errors(test, [3]).sum()
    tracemalloc.start()
    learned = model.set_params(max_iter=8).fit(train).approximation_errors(test, [3]).sum()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n_nodes**2 * 4
    assert learned < 0.5 * start
