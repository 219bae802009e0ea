"""`omp` beside SPAMS, dictlearn and scikit-learn, and what a user waits for when coding."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import orthogonal_mp, orthogonal_mp_gram
from threadpoolctl import threadpool_limits

from benchmarks._floors import products
from benchmarks.harness import Comparison, Peer, Row, ScaleCase, Timing, timed
from graphdl import KSVD, SDL, omp
from graphdl.threads import thread_count

# Nodes, atoms in a code, entries in a sparse atom, signals, and the dense and sparse targets.
SIZES = [(256, 12, 12, 10_000, 2, 4), (578, 6, 12, 10_000, 2, 6), (4096, 25, 40, 4000, 1.4, 10)]


def sparse_atoms(n_nodes: int, atom_sparsity: int, shared: bool = True) -> sparse.csr_array:
    """2N unit atoms. Like learned ones, `shared` atoms use basis vector k with odds of 1/k."""
    rng = np.random.default_rng(0)
    odds = 1 / np.arange(1, n_nodes + 1) if shared else np.ones(n_nodes)
    odds /= odds.sum()
    columns = [rng.choice(n_nodes, atom_sparsity, False, odds) for _ in range(2 * n_nodes)]
    values = rng.normal(size=np.shape(columns))
    values /= np.linalg.norm(values, axis=1, keepdims=True)
    starts = np.arange(len(values) + 1) * atom_sparsity
    return sparse.csr_array((values.ravel(), np.ravel(columns), starts), (len(values), n_nodes))


def omp_peers(signals: np.ndarray, atoms: np.ndarray, count: int) -> list[Peer]:
    import dictlearn
    import spams

    large = atoms.shape[1] > 1000
    repeats = 1 if large else 3

    def with_spams(rows: np.ndarray, atoms: np.ndarray) -> Any:
        return spams.omp(rows.T, atoms.T, L=count, numThreads=thread_count())

    with_dictlearn = partial(dictlearn.sparse_encode, algorithm="omp", n_nonzero_coefs=count)
    peers = [
        Peer(name, partial(run, signals, atoms), repeats, 1, partial(run, signals[:64], atoms[:64]))
        for name, run in (("SPAMS", with_spams), ("dictlearn", with_dictlearn))
    ]
    # scikit-learn codes one signal at a time, so a subset scales up. Its Gram matrix is not timed.
    subset = signals[: 4 if large else 300]
    gram = atoms @ atoms.T
    run = partial(orthogonal_mp_gram, gram, atoms @ subset.T, n_nonzero_coefs=count)
    return [*peers, Peer("scikit-learn", run, repeats, len(subset) / len(signals), lambda: None)]


def same_codes(codes: sparse.csr_array, expected: np.ndarray) -> str:
    gap = np.abs(codes[: len(expected)].toarray() - expected).max()
    assert gap < 1e-8, f"codes differ from the peer's by {gap:.1e}"
    return f"{len(expected):,} codes agree to {gap:.0e}"


def omp_comparisons(
    n_nodes: int, count: int, atom_sparsity: int, n_signals: int, *targets: float
) -> Iterator[Comparison]:
    signals = np.random.default_rng(1).normal(size=(n_signals, n_nodes))
    shared, scattered = (sparse_atoms(n_nodes, atom_sparsity, kind) for kind in (True, False))
    dense = shared.toarray()
    # The peers take dense atoms only, and their time does not depend on the atoms' values.
    peers = omp_peers(signals, dense, count)
    size = f"{n_nodes} x {2 * n_nodes}, T = {count}, {n_signals:,} signals"

    def check(codes: sparse.csr_array, results: dict[str, Any]) -> str:
        same_codes(codes, results["scikit-learn"].T)
        return same_codes(codes, results["dictlearn"])

    def check_scattered(codes: sparse.csr_array, _: dict[str, Any]) -> str:
        expected = orthogonal_mp(scattered.toarray().T, signals[:2].T, n_nonzero_coefs=count)
        return same_codes(codes, expected.T)

    def code(atoms: Any) -> Callable[[], sparse.csr_array]:
        return partial(omp, signals, atoms, count)

    repeats = 1 if n_nodes > 1000 else 9
    for name, atoms, target, checker in (
        ("omp, dense atoms", dense, targets[0], check),
        ("omp, sparse atoms that share entries", shared, targets[1], check),
        ("omp, sparse atoms with uniform entries", scattered, targets[1], check_scattered),
    ):
        floor = products(signals, atoms, np.float32)
        yield Comparison(name, size, code(atoms), peers, target, checker, repeats, floor)


def one_signal(model: KSVD | SDL) -> Comparison:
    signals = np.random.default_rng(2).normal(size=(1400, 578))
    model.set_params(n_nonzero_coefs=6, max_iter=2, random_state=0).fit(signals[1:])
    peer = partial(orthogonal_mp, model.components_.T, signals[0], n_nonzero_coefs=6)
    return Comparison(
        f"one signal, fitted {type(model).__name__}",
        "578 x 1156, T = 6",
        partial(model.transform, signals[:1]),
        [Peer("scikit-learn", peer, repeats=101)],
        10,
        lambda codes, results: same_codes(codes, results["scikit-learn"][None]),
        repeats=501,
    )


def comparisons() -> Iterator[Comparison]:
    for size in SIZES:
        yield from omp_comparisons(*size)
    yield one_signal(KSVD())
    yield one_signal(SDL())


def thread_gain(name: str, atoms: Any) -> Row:
    signals = np.random.default_rng(3).normal(size=(40_000, atoms.shape[1]))

    def on(threads: int) -> Timing:
        with threadpool_limits(threads):
            return timed(partial(omp, signals, atoms, 12), repeats=1, warm_up=lambda: None)

    # In turns, so that a shared machine's changes of speed meet both alike.
    pairs = [(on(1), on(2)) for _ in range(10)][1:]
    return Row(
        f"omp, {name} atoms",
        "256 x 512, T = 12, 40,000 signals",
        "two threads over one",
        median(one.seconds / two.seconds for one, two in pairs),
        at_least=1.7,
        seconds=median(two.seconds for _, two in pairs),
        correct=all(abs(one.result - two.result).max() < 1e-10 for one, two in pairs),
    )


FIRST_USE = """
import numpy as np
from numba.core.event import install_timer
from graphdl import DGRDL, GDLR, GEMS, KSVD, SDL, AdaptiveSDL

seconds = []
with install_timer("numba:compile", seconds.append):
    for dtype in (np.float64, np.float32):
        signals = np.random.default_rng(0).normal(size=(200, 130)).astype(dtype)
        for method in (KSVD, SDL, AdaptiveSDL, DGRDL, GEMS):
            model = method(housekeeping="toolbox", max_iter=2).fit(signals)
            model.denoise(signals[:1], noise_sd=1.0)
            model.fill(np.where(signals[:20] > 1, np.nan, signals[:20]))
    GDLR().fit(signals[:, :5], signals[:, 5])
print(sum(seconds))
"""


def compile_times() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        for state, limit in (("empty", 30), ("warm", 0.001)):
            output = subprocess.check_output([sys.executable, "-c", FIRST_USE], env=environment)
            size = f"both dtypes, {state} cache"
            yield Row(
                "every compiled learner", size, "seconds compiling", float(output), None, limit
            )


def measurements() -> Iterator[Row]:
    atoms = sparse_atoms(256, 12)
    if thread_count() > 1:
        yield thread_gain("dense", atoms.toarray())
        yield thread_gain("sparse", atoms)
    yield from compile_times()


def prepare_mapped(n_signals: int) -> Callable[[], tuple]:
    rng = np.random.default_rng(4)
    folder = tempfile.TemporaryDirectory()
    signals = np.memmap(Path(folder.name) / "signals", np.float64, "w+", shape=(n_signals, 256))
    for start in range(0, n_signals, 10_000):
        rng.standard_normal(out=signals[start : start + 10_000])
    signals.flush()
    atoms = sparse_atoms(256, 12).toarray()
    # The folder is handed on, so that it lasts as long as the file is needed.
    return lambda: (omp(signals, atoms, 12), signals, atoms, folder)


def check_mapped(result: tuple) -> str:
    codes, signals, atoms, _ = result
    return same_codes(codes[-20:], orthogonal_mp(atoms.T, signals[-20:].T, n_nonzero_coefs=12).T)


SCALE = [
    ScaleCase(
        "omp from a memory-mapped file, N = 256",
        1_000_000,
        prepare_mapped,
        check_mapped,
        "signals",
        1,
    )
]
