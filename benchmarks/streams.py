"""`partial_fit` beside the online learners of SPAMS and scikit-learn."""

import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.decomposition import MiniBatchDictionaryLearning
from sklearn.exceptions import ConvergenceWarning

from benchmarks._real import traffic
from benchmarks.dictionaries import SIZES, Problem
from benchmarks.harness import Comparison, Peer, Row, ScaleCase, compare
from benchmarks.lasso import alpha_for, objectives
from graphdl import KSVD, LassoCoder, lasso
from graphdl.threads import thread_count

# SPAMS's default batch. Each peer learns from so many batches.
BATCH, N_BATCHES = 512, 10
MAX_PASSES = 30
STREAM = 1_000_000


def l1_rows(name: str, train: np.ndarray, test: np.ndarray) -> Iterator[Row]:
    """Time as many passes of `partial_fit` as it takes to reach each peer's held-out objective.

    If `MAX_PASSES` do not reach it, the speed-up is 0.
    """
    import spams

    train, test = np.random.default_rng(0).permutation(train), test[:: len(test) // 500]
    start = train[: 2 * train.shape[1]]
    start = start / np.linalg.norm(start, axis=1, keepdims=True)
    alpha = alpha_for(test, start, 10)

    def held_out(atoms: np.ndarray) -> float:
        return objectives(test, atoms, lasso(test, atoms, alpha), alpha).mean()

    def with_spams() -> np.ndarray:
        options = {"batchsize": BATCH, "iter": N_BATCHES, "numThreads": thread_count()}
        return spams.trainDL(train.T, D=start.T, mode=2, lambda1=alpha, verbose=False, **options).T

    def with_scikit_learn() -> np.ndarray:
        model = MiniBatchDictionaryLearning(
            len(start), alpha=alpha, dict_init=start.copy(), fit_algorithm="cd", random_state=0
        )
        for first in range(0, BATCH * N_BATCHES, BATCH):
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                model.partial_fit(train.take(range(first, first + BATCH), axis=0, mode="wrap"))
        return model.components_

    def ours(passes: int) -> KSVD:
        model = KSVD(coder=LassoCoder(alpha), init=start, random_state=0)
        for _ in range(passes):
            model.partial_fit(train)
        return model

    def check(passes: int, model: KSVD, results: dict[str, np.ndarray]) -> str:
        ratio = held_out(model.atoms_) / held_out(*results.values())
        text = f"{passes} passes reach {ratio:.4f} of the peer's held-out objective"
        assert held_out(model.atoms_) < held_out(start), "no better than the start"
        return text

    for peer_name, run, target in (
        ("SPAMS", with_spams, 2),
        ("scikit-learn", with_scikit_learn, 10),
    ):
        peer = Peer(peer_name, run, 1, warm_up=lambda: None)
        goal, model, passes = held_out(peer.timing.result), ours(1), 1
        while held_out(model.atoms_) > goal and passes < MAX_PASSES:
            model, passes = model.partial_fit(train), passes + 1
        size = f"{name}, {len(train)} signals"
        work = "learning with l1 codes", size, partial(ours, passes), [peer], target
        reached = held_out(model.atoms_) <= goal
        repeats = 5 if reached else 1
        (row,) = compare(Comparison(*work, partial(check, passes), repeats, warm_up=lambda: None))
        yield row if reached else replace(row, measured=0.0)


class MappedStream:
    """Smooth signals on 256 nodes, in a memory-mapped file that lasts as long as this object."""

    def __init__(self, n_signals: int) -> None:
        self.problem, self.folder = Problem(*SIZES[0]), tempfile.TemporaryDirectory()
        path, shape = Path(self.folder.name) / "signals", (n_signals, SIZES[0][0])
        self.signals, rng = np.memmap(path, np.float64, "w+", shape=shape), np.random.default_rng(1)
        for first in range(0, n_signals, 10_000):
            self.signals[first : first + 10_000] = self.problem.draw(10_000, rng)
        self.signals.flush()

    def learn(self, n_signals: int | None = None) -> KSVD:
        model = KSVD(n_nonzero_coefs=self.problem.count, init=self.problem.start, random_state=0)
        return model.partial_fit(self.signals[:n_signals])


def stream_comparison() -> Comparison:
    stream = MappedStream(STREAM)
    run = partial(stream.problem.spams_training, STREAM // BATCH, stream.signals, BATCH)
    return Comparison(
        "one pass of partial_fit",
        f"N = 256, {STREAM:,} signals, T = {stream.problem.count}",
        stream.learn,
        [Peer("SPAMS", run, 1, warm_up=lambda: None)],
        2,
        partial(stream.problem.no_worse, allowance=1),
        repeats=1,
        warm_up=partial(stream.learn, 5000),
    )


def l1_problems() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    if (data := traffic()) is not None:
        yield "pems_la", *data.centred()[:2]
    for size in SIZES:
        # Enough signals for the peers to see each only once.
        problem = Problem(size[0], BATCH * N_BATCHES, size[2])
        yield f"N = {size[0]}", problem.train, problem.test


def measurements() -> Iterator[Row]:
    for problem in l1_problems():
        yield from l1_rows(*problem)


def comparisons() -> Iterator[Comparison]:
    yield stream_comparison()


def prepare_stream(n_signals: int) -> Callable[[], tuple]:
    stream = MappedStream(n_signals)
    return lambda: (stream.learn(), stream.problem)


def check_stream(result: tuple[KSVD, Any]) -> str:
    model, problem = result
    return problem.no_worse(model, {"the start": problem.start}, allowance=0.95)


SCALE = [
    ScaleCase(
        "partial_fit from a memory-mapped file, N = 256",
        STREAM,
        prepare_stream,
        check_stream,
        "signals",
        max_gigabytes=1,
        max_memory_growth=1.2,
    )
]
