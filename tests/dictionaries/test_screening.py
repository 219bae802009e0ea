import numpy as np
import pytest
from scipy import sparse

from graphdl.coding.atoms import UnitAtoms
from graphdl.dictionaries.twins import MAX_COHERENCE, _possible_twins, has_senior_twin


def test_screening_misses_no_twin_and_drops_most_others():
    rng = np.random.default_rng(0)
    atoms = rng.normal(size=(600, 800))
    atoms[:100] = rng.choice([-1, 1], (100, 1)) * atoms[100:200]
    atoms[:100] += rng.uniform(0, 0.2, (100, 1)) * rng.normal(size=(100, 800))
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    twins = np.flatnonzero((np.abs(atoms @ atoms.T - np.eye(600)) > MAX_COHERENCE).any(axis=1))
    assert len(twins) > 100
    assert set(twins) <= set(_possible_twins(atoms, np.arange(600))) <= set(range(200))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_entries", [3, 70])
def test_twins_are_those_of_the_gram_matrix(form, n_entries):
    rng = np.random.default_rng(0)
    atoms = rng.choice([-1.0, 1], (200, 600)) * (np.arange(600) < n_entries)
    atoms = rng.permuted(atoms, axis=1)
    atoms[:60] = -atoms[60:120] * rng.normal(1, 0.14, (60, 600))
    atoms[120:130] = atoms[130:140]
    atoms[np.arange(120, 130), abs(atoms[120:130]).argmax(axis=1)] = 0
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    rank = rng.permutation(200)
    expected = ((abs(atoms @ atoms.T) > MAX_COHERENCE) & (rank > rank[:, None])).any(axis=1)
    assert 10 < expected.sum() < 70
    unit = UnitAtoms(form(atoms), atoms.dtype)
    unit.rounded.build_gram()
    for each in (unit, unit.rounded):
        assert has_senior_twin(each, rank, np.arange(200)).tolist() == expected.tolist()
