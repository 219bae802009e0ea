"""Training beside dictlearn, SPAMS and the literal DGRDL, and SDL on 100,000 nodes."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

import graphdl
from benchmarks._floors import products
from benchmarks._real import Traffic, traffic
from benchmarks.harness import Comparison, Peer, ScaleCase
from graphdl import DGRDL, KSVD, SDL, HaarDictionary, haar_basis, knn_graph, laplacian, omp
from graphdl.threads import thread_count
from tests.literal import dictionary_learning as literal

PASSES = 20
# Nodes, training signals and atoms in a code.
SIZES = [(256, 1024, 12), (578, 1400, 6), (1024, 4096, 12)]


class Problem:
    """The SDL paper's smooth signals, and one start for all: random training signals."""

    def __init__(self, n_nodes: int, n_signals: int, count: int) -> None:
        rng = np.random.default_rng(0)
        self.graph = graphdl.gaussian_graph(5 * rng.random((n_nodes, 2)), sigma=0.5 * 2**0.5)
        self.smoother = np.linalg.inv(np.eye(n_nodes) + 5 * laplacian(self.graph).toarray())
        signals = self.draw(n_signals + 2000, rng)
        self.train, self.test = signals[:n_signals], signals[n_signals:]
        self.start, self.count = self.train[: 2 * n_nodes], count
        self.size = f"N = {n_nodes}, {n_signals} signals, T = {count}, {PASSES} passes"

    def draw(self, n_signals: int, rng: np.random.Generator) -> np.ndarray:
        signals = rng.normal(size=(len(self.smoother), n_signals)).T @ self.smoother
        return signals / np.linalg.norm(signals, axis=1, keepdims=True)

    def fit(self, model: Any) -> Callable[[], Any]:
        model.set_params(n_nonzero_coefs=self.count, max_iter=PASSES, random_state=0)
        return partial(model.fit, self.train)

    def floor(self, fit: Callable[[], Any]) -> Callable[[], None]:
        """The products of every pass, with the atoms that `fit` ends on."""
        return products(self.train, fit().atoms_, np.float32, PASSES)

    def test_error(self, atoms: np.ndarray) -> float:
        return np.linalg.norm(self.test - omp(self.test, atoms, self.count) @ atoms)

    def no_worse(self, model: Any, peers: dict[str, np.ndarray], allowance: float = 1.02) -> str:
        error = self.test_error(model.components_)
        ratios = {name: error / self.test_error(atoms) for name, atoms in peers.items()}
        text = "test error " + ", ".join(f"{ratios[name]:.3f} of {name}'s" for name in ratios)
        assert max(ratios.values()) <= allowance, text
        return text

    def dictlearn_ksvd(self, passes: int = PASSES) -> np.ndarray:
        from dictlearn import DictionaryLearning

        model = DictionaryLearning(
            len(self.start),
            n_nonzero_coefs=self.count,
            max_iter=passes,
            dict_init=self.start,
            random_state=0,
        )
        return model.fit(self.train).components_

    def spams_training(
        self, n_batches: int = PASSES, signals: Any = None, batch: int | None = None
    ) -> np.ndarray:
        import spams

        return spams.trainDL(
            (self.train if signals is None else signals).T,
            D=self.start.T,
            mode=3,
            lambda1=self.count,
            batchsize=batch or len(self.train),
            iter=n_batches,
            numThreads=thread_count(),
            verbose=False,
        ).T


class TrafficProblem(Problem):
    """Raw speeds, which share a large mean, with the same kind of start."""

    def __init__(self, data: Traffic) -> None:
        self.graph = knn_graph(data.coordinates, 8, metric="great_circle")
        self.train, self.test = np.random.default_rng(0).permutation(data.train)[:1200], data.test
        start = self.train[: 2 * self.train.shape[1]]
        self.start, self.count = start / np.linalg.norm(start, axis=1, keepdims=True), 8
        self.size = f"pems_la, N = 228, 1200 signals, T = 8, {PASSES} passes"


def traffic_comparison(problem: TrafficProblem) -> Comparison:
    peer = Peer("dictlearn", problem.dictlearn_ksvd, warm_up=Problem(32, 100, 3).dictlearn_ksvd)

    def check(model: SDL, results: dict[str, np.ndarray]) -> str:
        # Atoms of 12 wavelets cannot fit these signals as closely as dense ones, so the peer's
        # error is only reported.
        start = clone(model).set_params(max_iter=0).fit(problem.train).components_
        beside_start = problem.no_worse(model, {"the start": start}, allowance=1)
        return f"{beside_start}; {problem.no_worse(model, results, allowance=np.inf)}"

    work, sdl = "SDL, building the basis too", problem.fit(SDL(problem.graph))
    return Comparison(work, problem.size, sdl, [peer], 10, check, floor=problem.floor(sdl))


def training_comparisons(problem: Problem, repeats: int) -> Iterator[Comparison]:
    tiny, ours_repeats = Problem(32, 100, 3), repeats + 2
    dictlearn = Peer("dictlearn", problem.dictlearn_ksvd, repeats, warm_up=tiny.dictlearn_ksvd)
    spams = Peer("SPAMS", problem.spams_training, repeats, warm_up=tiny.spams_training, target=3)
    for name, model, peers, target in (
        ("K-SVD", KSVD(init=problem.start), [dictlearn, spams], 5),
        ("SDL, building the basis too", SDL(problem.graph), [dictlearn], 10),
    ):
        fit = problem.fit(model)
        floor, check = problem.floor(fit), problem.no_worse
        yield Comparison(name, problem.size, fit, peers, target, check, ours_repeats, floor)


def dgrdl_comparison(problem: Problem) -> Comparison:
    alpha, beta, passes = 0.1, 0.1, 1
    model = DGRDL(problem.graph, alpha=alpha, beta=beta, init=problem.start)

    def run_literal() -> np.ndarray:
        penalties = {
            "roughness": alpha * laplacian(problem.graph, "trace_scaled").toarray(),
            "manifold": beta * laplacian(knn_graph(problem.train), "trace_scaled").toarray(),
        }
        signals, start = problem.train.T, problem.start.T
        return literal.learn(signals, start, problem.count, passes, 0, **penalties)[0].T

    def check(fitted: DGRDL, results: dict[str, np.ndarray]) -> str:
        return problem.no_worse(
            clone(fitted).set_params(max_iter=passes).fit(problem.train), results
        )

    peer = Peer("the literal version", run_literal, 1, passes / PASSES, warm_up=lambda: None)
    return Comparison("DGRDL", problem.size, problem.fit(model), [peer], 20, check, 3)


def comparisons() -> Iterator[Comparison]:
    for size in SIZES:
        yield from training_comparisons(Problem(*size), repeats=3 if size[0] < 1000 else 1)
    if (data := traffic()) is not None:
        yield traffic_comparison(TrafficProblem(data))
    yield dgrdl_comparison(Problem(*SIZES[0]))


def prepare_planted(method: str, n_nodes: int) -> Callable[[], tuple]:
    """2,000 signals, each of 4 out of 300 atoms that have 12 Haar wavelets, with a little noise."""
    rng = np.random.default_rng(0)
    graph = knn_graph(rng.random((n_nodes, 2)), 8)
    basis = haar_basis(graph)

    def random_rows(n_rows: int, width: int, count: int) -> sparse.csr_array:
        entries = np.repeat(np.arange(n_rows), count), rng.integers(width, size=n_rows * count)
        return sparse.csr_array((rng.normal(size=n_rows * count), entries), (n_rows, width))

    atoms = random_rows(300, n_nodes, 12)

    def draw(n_signals: int) -> np.ndarray:
        signals = rng.standard_normal((n_signals, n_nodes))
        signals *= 0.2 / np.sqrt(n_nodes)
        entries = (random_rows(n_signals, 300, 4) @ atoms).tocoo()
        signals[entries.coords] += entries.data
        return basis.inverse_transform(signals)

    train, test = draw(2000), draw(200)
    model = getattr(graphdl, method)(graph=graph, n_nonzero_coefs=4, max_iter=10, random_state=0)
    if method == "SDL":
        model.set_params(basis=basis)
    return lambda: (model.fit(train), train, test, basis)


def check_planted(result: tuple) -> str:
    model, train, test, basis = result

    def error(fitted: Any) -> float:
        return np.sqrt(fitted.approximation_errors(test, [4]).sum() / np.square(test).sum())

    learned = error(model)
    haar = error(HaarDictionary(basis=basis).fit(train[:2]))
    untrained = clone(model).set_params(max_iter=0)
    if hasattr(untrained, "blend"):
        untrained.blend = 0.0  # Skips tuning a denoiser that is not scored.
    start = error(untrained.fit(train))
    text = f"relative held-out error {learned:.2f}; start {start:.2f}, Haar basis {haar:.2f}"
    assert learned < 0.7 * min(start, haar), text
    return text


SCALE = [
    ScaleCase(
        f"{method}, K = 2N, 2,000 signals, 10 passes",
        100_000,
        partial(prepare_planted, method),
        check_planted,
        "nodes",
        max_gigabytes=6,
        max_time_growth=20,
    )
    for method in ("SDL", "AdaptiveSDL")
]
