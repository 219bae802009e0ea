"""Learning from a stream."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import sparse_encode
from threadpoolctl import threadpool_limits

from graphdl import KSVD, SDL, LassoCoder, haar_basis, load, save
from graphdl.errors import InputError
from tests.coding.test_omp import peak_bytes
from tests.dictionaries.test_dictionary_estimators import GRAPH, make, with_gaps

either_method = pytest.mark.parametrize("method", [KSVD, SDL])


def sparse_rows(rng, shape, count):
    return rng.permuted(rng.normal(size=shape) * (np.arange(shape[1]) < count), axis=1)


ATOMS = haar_basis(GRAPH).inverse_transform(sparse_rows(np.random.default_rng(0), (20, 16), 6))
ATOMS /= np.linalg.norm(ATOMS, axis=1, keepdims=True)


def planted(n_signals, seed=1):
    rng = np.random.default_rng(seed)
    return sparse_rows(rng, (n_signals, 20), 2) @ ATOMS + rng.normal(0, 0.01, (n_signals, 16))


@either_method
@pytest.mark.parametrize("coder", [None, LassoCoder(0.2)])
def test_small_batches_find_planted_atoms(method, coder):
    model = make(method, n_components=26, n_nonzero_coefs=None if coder else 2, coder=coder)
    for batch in np.split(with_gaps(planted(6000), 0.01), 60):
        model.partial_fit(batch)
    assert (abs(ATOMS @ model.components_.T).max(axis=1) > 0.98).sum() >= 18
    assert model.stream_.n_signals == 6000


def literal_stream(batches, atoms, alpha, seed):
    """The manual's update for dense atoms and l1 codes, with every past code kept."""
    atoms, past, n_signals = atoms.copy(), [], 0
    for batch in batches:
        n_signals += len(batch)
        firmness = np.full(len(atoms), 2 * alpha**2)
        for seen, codes, uses in past:
            squares = (codes**2).sum(axis=0)
            firmness += seen / n_signals * (squares + alpha * np.sqrt(uses * squares) / 2)
        codes = sparse_encode(batch, atoms, algorithm="lasso_lars", alpha=alpha)
        codes[abs(codes) < 1e-10] = 0
        uses = np.count_nonzero(codes, axis=0)
        for j in np.random.RandomState(seed).permutation(len(atoms)):
            users = np.flatnonzero(codes[:, j])
            error = batch[users] - codes[users] @ atoms + np.outer(codes[users, j], atoms[j])
            pull = codes[users, j] @ error + firmness[j] * atoms[j]
            atoms[j] = pull / np.linalg.norm(pull)
            fitted = error @ atoms[j]
            codes[users, j] = np.sign(fitted) * np.maximum(abs(fitted) - alpha, 0)
        past.append((n_signals, codes, uses))
    return atoms


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.mark.parametrize("scale", [1, 1000])
def test_l1_updates_equal_the_literal_ones(scale):
    start, batches = unit(planted(20, 4)), np.split(scale * planted(180), [30, 100, 120])
    model = KSVD(coder=LassoCoder(0.3 * scale), init=start, housekeeping="keep", random_state=5)
    for batch in batches:
        model.partial_fit(batch)
    assert_allclose(model.atoms_, literal_stream(batches, start, 0.3 * scale, 5), atol=1e-8)


@pytest.mark.parametrize("n_atoms", [3, 4])
def test_l1_twins_stay_while_an_atom_is_idle(n_atoms):
    start = unit(np.array([[1, 0.05, 0, 0], [1, -0.05, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]))
    rng = np.random.default_rng(0)
    signals = 5 * start[np.arange(60) % 3] + rng.normal(0, 0.01, (60, 4))
    model = KSVD(coder=LassoCoder(1), init=start[:n_atoms], random_state=0).partial_fit(signals)
    assert model.replaced_history_[0] == 1
    assert model.stream_.squared_coefficients[:2].all() == (n_atoms == 4)


@either_method
def test_a_few_more_signals_hardly_move_a_fitted_model(method):
    model = make(method, center=True).fit(planted(3000))
    atoms, gappy = model.components_.copy(), with_gaps(planted(20, 2), 0.2)
    filled = model.fill(gappy)
    model.partial_fit(planted(2, 3))
    assert 0 < abs(model.components_ - atoms).max() < 0.05
    assert_allclose(model.fill(gappy), filled, atol=0.05)


@either_method
@pytest.mark.parametrize("coder", [None, LassoCoder(0.2)])
def test_a_saved_model_goes_on_as_if_it_had_not_stopped(method, coder, tmp_path):
    signals = with_gaps(planted(600), 0.05).astype(np.float32) + np.float32(3)
    model = make(method, n_nonzero_coefs=None if coder else 3, coder=coder, center=True)
    model.partial_fit(signals[:1]).partial_fit(signals[1:300])
    save(model, tmp_path / "model.npz")
    copy = load(tmp_path / "model.npz")
    assert_allclose(copy.fill(signals), model.fill(signals))
    assert_array_equal(*(each.partial_fit(signals[300:]).components_ for each in (model, copy)))
    assert model.components_.dtype == np.float32
    assert_allclose(model.offset_, np.nanmean(signals, axis=0), rtol=1e-5)


def test_restoration_follows_the_whole_stream():
    signals = planted(5000) * np.linspace(0.5, 2, 5000)[:, None]
    model = make(KSVD)
    for batch in np.split(signals, 10):
        model.partial_fit(batch).fill(batch[:1])
    assert model.variances_.sum() == pytest.approx(signals.var(axis=0).sum(), rel=0.15)


def test_memory_does_not_grow_with_a_mapped_file(tmp_path):
    np.save(tmp_path / "signals.npy", planted(40_000))
    mapped = np.load(tmp_path / "signals.npy", mmap_mode="r")
    with threadpool_limits(1):
        short, long = (
            peak_bytes(lambda rows=rows: make(KSVD).partial_fit(rows))
            for rows in (mapped[:4000], mapped)
        )
    assert long < 1.2 * short < mapped.nbytes


def test_labels_and_bad_batches():
    frame = pd.DataFrame(planted(200), columns=list("abcdefghijklmnop"))
    model = make(KSVD).partial_fit(frame)
    assert_array_equal(model.atoms_, make(KSVD).partial_fit(frame.to_numpy().tolist()).atoms_)
    for bad in (frame.iloc[:, ::-1], frame.iloc[:0], frame + np.inf):
        with pytest.raises(InputError):
            model.partial_fit(bad)
    assert model.partial_fit(frame * np.nan).stream_.n_signals == 400
    assert np.isfinite(model.atoms_).all()
    del model.stream_
    with pytest.raises(InputError, match=r"init=model\.components_"):
        model.partial_fit(frame)
