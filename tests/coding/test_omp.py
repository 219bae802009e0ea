import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse
from sklearn.linear_model import orthogonal_mp
from threadpoolctl import threadpool_limits

from graphdl import omp
from graphdl.coding import atoms as atoms_module
from graphdl.coding.prepared import PreparedAtoms
from graphdl.errors import InputError
from tests.literal.dictionary_learning import omp as literal_omp

pytestmark = pytest.mark.filterwarnings("error")
either_form = pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
either_dtype = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def problem(n_signals=30, n_nodes=60, n_atoms=100, seed=0):
    """Random signals, and unit atoms with five entries each."""
    rng = np.random.default_rng(seed)
    atoms = rng.permuted(rng.normal(size=(n_atoms, n_nodes)) * (np.arange(n_nodes) < 5), axis=1)
    return rng.normal(size=(n_signals, n_nodes)), atoms / np.linalg.norm(atoms, axis=1)[:, None]


def reference(signals, atoms, **limit):
    return np.atleast_2d(orthogonal_mp(atoms.T, signals.T, **limit).T)


@either_form
@pytest.mark.parametrize(
    "shape",
    [
        (1, 60, 100),
        (7, 45, 33),
        (75, 61, 130),
        (600, 50, 301),
        (20, 90, 2500),
        (1, 150, 300),
        (300, 150, 300),
    ],
)
@pytest.mark.parametrize("gram_bytes", [0, 2**29])
def test_agrees_with_scikit_learn(form, shape, gram_bytes, monkeypatch):
    monkeypatch.setattr(atoms_module, "GRAM_BYTES", gram_bytes)
    signals, atoms = problem(*shape)
    codes = omp(signals, form(atoms), 9)
    assert isinstance(codes, sparse.csr_array)
    assert codes.has_canonical_format
    assert_allclose(
        codes[-40:].toarray(), reference(signals[-40:], atoms, n_nonzero_coefs=9), atol=1e-8
    )


@either_form
def test_stops_at_an_error_even_past_the_first_capacity(form):
    signals, atoms = problem(5, 120, 400)
    codes = omp(signals, form(atoms), tol=0.05)
    assert np.diff(codes.indptr).max() > 64
    assert_allclose(codes.toarray(), reference(signals, atoms, tol=0.05), atol=1e-8)


def test_each_signal_may_have_its_own_error_and_the_count_still_binds():
    signals, atoms = problem(3)
    codes = omp(signals, atoms, 20, tol=[1e6, 30, 0])
    middle = np.count_nonzero(reference(signals[1:2], atoms, tol=30))
    assert np.diff(codes.indptr).tolist() == [0, middle, 20]


@either_form
def test_error_curve_matches_separate_runs(form):
    signals, atoms = problem()
    expected = [
        ((signals - omp(signals, atoms, level) @ atoms) ** 2).sum(axis=1) for level in (7, 1, 3)
    ]
    curve = PreparedAtoms(form(atoms)).error_curve(signals, [7, 1, 3, 0])
    assert_allclose(curve.T, [*expected, (signals**2).sum(axis=1)])


@either_form
@either_dtype
@pytest.mark.parametrize("scale", [2.0**-30, 2.0**30])
def test_scaling_the_signals_scales_the_codes(form, dtype, scale):
    signals, atoms = (part.astype(dtype) for part in problem())
    codes, scaled = omp(signals, form(atoms), 6), omp(signals * dtype(scale), form(atoms), 6)
    assert scaled.dtype == dtype
    assert_array_equal(scaled.indices, codes.indices)
    assert_array_equal(scaled.data, codes.data * scale)


@either_dtype
def test_exact_signals_get_short_codes(dtype):
    atoms = np.vstack([np.eye(64), linalg.hadamard(64) / 8]).astype(dtype)
    rng = np.random.default_rng(0)
    planted = rng.permuted(rng.uniform(0.1, 3, (300, 128)) * (np.arange(128) < 2), axis=1)
    planted[0] = 0
    codes = omp(planted.astype(dtype) @ atoms, atoms, 6)
    assert np.diff(codes.indptr).tolist() == [0] + [2] * 299
    assert_allclose(codes.toarray(), planted, atol=1e-5)


@either_form
def test_duplicate_zero_unnormalised_and_reordered_atoms(form):
    signals, atoms = problem()
    rng = np.random.default_rng(1)
    messy = rng.permutation(np.vstack([atoms, -atoms[:40], np.zeros((2, 60))]))
    messy *= 10 ** rng.uniform(-6, 6, (len(messy), 1))
    assert_allclose(omp(signals, form(messy), 8) @ messy, omp(signals, atoms, 8) @ atoms, atol=1e-9)


@either_dtype
def test_more_atoms_than_their_rank_gives_the_projection(dtype):
    rng = np.random.default_rng(0)
    span, signals = rng.normal(size=(3, 20)), rng.normal(size=(200, 20))
    atoms = (rng.normal(size=(30, 3)) @ span).astype(dtype)
    codes = omp(signals.astype(dtype), atoms, 10)
    assert np.diff(codes.indptr).max() == 3
    assert_allclose(codes @ atoms, signals @ np.linalg.pinv(span) @ span, atol=1e-4)


@pytest.mark.parametrize(
    ("offset", "twin_gap", "scale", "stays_in_float32"),
    [
        (0, 1e-8, 1, True),
        (0, 1, 1e-100, True),
        (0, 1, 1e100, True),
        (5, 1, 1, True),
        (3000, 1, 1, False),
    ],
)
def test_the_float32_shortlist_never_changes_a_float64_choice(
    offset, twin_gap, scale, stays_in_float32
):
    rng = np.random.default_rng(0)
    signals, atoms = offset + rng.normal(size=(100, 130)), offset + rng.normal(size=(100, 130))
    atoms = np.vstack([atoms, atoms + twin_gap * rng.normal(size=atoms.shape)])
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    signals[0], signals[1] = 0, 2 * atoms[3]
    coder = PreparedAtoms(atoms)
    codes = coder.omp(signals * scale, 5).toarray() / scale
    expected = [literal_omp(signal, atoms.T, 5) for signal in signals[2:]]
    assert_allclose(codes[2:], expected, rtol=1e-5, atol=1e-8)
    assert_allclose(codes[:2] @ atoms, signals[:2], atol=1e-7)
    assert (coder.search.dtype == np.float32) == stays_in_float32


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "layout",
    [
        np.asfortranarray,
        lambda array: np.repeat(array, 2, axis=1)[:, ::2],
        read_only,
        lambda array: array.astype(np.int16),
        lambda array: array.astype(">f8"),
        np.ndarray.tolist,
        sparse.csr_matrix,
        sparse.coo_array,
    ],
)
def test_any_layout_gives_the_same_codes_and_is_left_unchanged(layout):
    whole = [np.round(1000 * part) for part in problem()]
    given = [layout(part) for part in whole]
    codes = omp(*given, 6)
    assert codes.dtype == np.float64
    assert_allclose(codes.toarray(), omp(*whole, 6).toarray(), atol=1e-10)
    for after, before in zip(given, whole, strict=True):
        assert_array_equal(after.toarray() if sparse.issparse(after) else after, before)


def test_one_vector_no_signals_and_the_default_count():
    signals, atoms = problem()
    assert omp(signals[0], atoms).nnz == 6
    assert omp(signals[:0], atoms, 3).shape == (0, 100)


def peak_bytes(run):
    run()
    tracemalloc.start()
    try:
        run()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_mapped_file_is_read_in_blocks(tmp_path):
    signals, atoms = problem(40_000, 128, 64)
    np.save(tmp_path / "signals.npy", signals)
    mapped = np.load(tmp_path / "signals.npy", mmap_mode="r")
    with threadpool_limits(1):
        assert peak_bytes(lambda: omp(mapped, atoms, 2)) < signals.nbytes / 5
    assert (omp(mapped, atoms, 2) != omp(signals, atoms, 2)).nnz == 0


def test_many_sparse_atoms_need_no_gram_matrix():
    atoms = sparse.eye_array(30_000, format="csr")
    signals = np.random.default_rng(0).normal(size=(3, 30_000))
    coder = PreparedAtoms(atoms, reused=True)
    assert peak_bytes(lambda: coder.omp(signals, 4)) < 1e7
    assert set(coder.omp(signals, 4)[:1].indices) == set(np.argsort(-abs(signals[0]))[:4])


@either_form
def test_threads_do_not_change_the_result(form):
    signals, atoms = problem(1500)
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(omp(signals, form(atoms), 5).toarray())
    assert_allclose(*results, atol=1e-12)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n_nonzero_coefs": 4}, "n_nonzero_coefs=4 exceeds"),
        ({"n_nonzero_coefs": 0}, "n_nonzero_coefs must"),
        ({"n_nonzero_coefs": 1.5}, "n_nonzero_coefs must"),
        ({"tol": -1}, "tol must"),
        ({"tol": np.nan}, "tol must"),
        ({"signals": np.ones((2, 4))}, "do not match"),
        ({"signals": [[1, 2, 3], [1, np.nan, -np.inf]]}, "signal 1 holds infinity"),
        ({"signals": [[np.inf, 2, 3]]}, "signal 0 holds infinity"),
        ({"signals": [[1j, 2, 3]]}, "real numbers"),
        ({"signals": [[1, 2, 3], [1]]}, "equal length"),
        ({"atoms": np.diag([1, 1, np.inf])}, "atom 2 holds"),
        ({"atoms": np.ones(3)}, "atoms must be a matrix"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        omp(**{"signals": np.ones((2, 3)), "atoms": np.eye(3)} | arguments)


@pytest.mark.parametrize(
    ("offset", "twin_gap", "stays_in_16_bits"), [(0, 1e-7, True), (2, 1, True), (3000, 1, False)]
)
def test_the_16_bit_shortlist_never_changes_a_choice(offset, twin_gap, stays_in_16_bits):
    signals, atoms = problem(150, 60, 300)
    signals[:, 0] += 10 * offset
    atoms[:, 0] += offset
    atoms = np.vstack([atoms, atoms * np.random.default_rng(1).normal(1, twin_gap, atoms.shape)])
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    prepared = PreparedAtoms(sparse.csr_array(atoms))
    codes = prepared.omp(signals, 9).toarray()
    expected = [literal_omp(signal, atoms.T, 9) for signal in signals[:40]]
    assert_allclose(codes[:40], expected, rtol=1e-5, atol=1e-8)
    assert (prepared.search.gram.dtype == np.int16) == stays_in_16_bits
