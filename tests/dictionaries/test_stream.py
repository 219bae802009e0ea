"""Learning from a stream."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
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


@either_method
def test_a_few_more_signals_hardly_move_a_fitted_model(method):
    model = make(method, center=True).fit(planted(3000))
    atoms, gappy = model.components_.copy(), with_gaps(planted(20, 2), 0.2)
    filled = model.fill(gappy)
    model.partial_fit(planted(2, 3))
    assert 0 < abs(model.components_ - atoms).max() < 0.05
    assert_allclose(model.fill(gappy), filled, atol=0.05)


@either_method
def test_a_saved_model_goes_on_as_if_it_had_not_stopped(method, tmp_path):
    signals = with_gaps(planted(600), 0.05).astype(np.float32) + np.float32(3)
    model = make(method, center=True).partial_fit(signals[:1]).partial_fit(signals[1:300])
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
