import numpy as np

from graphdl.dictionaries.housekeeping import MAX_COHERENCE, _possible_twins


def test_screening_misses_no_twin_and_drops_most_others():
    rng = np.random.default_rng(0)
    atoms = rng.normal(size=(600, 800))
    atoms[:100] = rng.choice([-1, 1], (100, 1)) * atoms[100:200]
    atoms[:100] += rng.uniform(0, 0.2, (100, 1)) * rng.normal(size=(100, 800))
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    twins = np.flatnonzero((np.abs(atoms @ atoms.T - np.eye(600)) > MAX_COHERENCE).any(axis=1))
    assert len(twins) > 100
    assert set(twins) <= set(_possible_twins(atoms, np.arange(600))) <= set(range(200))
