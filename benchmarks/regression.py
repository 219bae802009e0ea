"""GDLR against the literal Algorithm 1, KernelGDLR against a Gaussian process, and long tables."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.datasets import make_friedman1

from benchmarks.harness import Comparison, Peer, ScaleCase
from graphdl import GDLR, GaussianProcess, KernelGDLR, LeastSquares, knn_graph
from tests.literal import gdlr as literal

N_ROWS, N_FEATURES = 690, 8
LITERAL_ITERATIONS = 10


def comparisons() -> Iterator[Comparison]:
    X, y = make_friedman1(N_ROWS + 2000, N_FEATURES, noise=1, random_state=0)
    X, y, X_test, y_test = X[:N_ROWS], y[:N_ROWS], X[N_ROWS:], y[N_ROWS:]
    size = f"{N_ROWS} x {N_FEATURES}"
    unit = y / np.ptp(y)

    def ours(max_iter: int) -> GDLR:
        return GDLR(7, sigma=0.6, preprocess=False, max_iter=max_iter, tol=0).fit(X, unit)

    def algorithm_1(max_iter: int) -> np.ndarray:
        laplacian = literal.normalised_laplacian(X, 0.6)
        return literal.gdlr(X, unit, laplacian, 7, 0.01, 0.01, max_iter)[0]

    def same_coefficients(model: GDLR, peers: dict[str, Any]) -> str:
        gap = np.abs(ours(LITERAL_ITERATIONS).coef_ - peers["literal Algorithm 1"]).max()
        assert model.n_iter_ == 100 and gap < 1e-8, f"coefficients differ by {gap:.1g}"
        return f"coefficients within {gap:.1g}"

    peer = Peer(
        "literal Algorithm 1",
        lambda: algorithm_1(LITERAL_ITERATIONS),
        share=LITERAL_ITERATIONS / 100,
        warm_up=lambda: algorithm_1(1),
    )
    work = "GDLR, 100 iterations, graph included"
    yield Comparison(work, size, lambda: ours(100), [peer], 500, same_coefficients, repeats=15)

    def as_accurate(model: KernelGDLR, peers: dict[str, Any]) -> str:
        mine, theirs = (
            np.mean((m.predict(X_test) - y_test) ** 2) for m in (model, *peers.values())
        )
        answer = f"test MSE {mine / theirs:.3f} times the process's"
        assert mine <= 1.05 * theirs, answer
        return answer

    peer = Peer(
        "one start of scikit-learn's Gaussian process",
        lambda: GaussianProcess(n_restarts=0).fit(X, y),
        repeats=1,
        warm_up=lambda: GaussianProcess(n_restarts=0).fit(X[:50], y[:50]),
    )
    yield Comparison("KernelGDLR", size, lambda: KernelGDLR().fit(X, y), [peer], 2, as_accurate, 3)


def curved_table(n_rows: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Eight features near a curved 3-dimensional sheet; the target has noise variance 0.01."""
    rng = np.random.default_rng(seed)
    hidden = rng.uniform(-1, 1, (n_rows, 3))
    X = np.sin(hidden @ np.random.default_rng(1).normal(size=(3, N_FEATURES)))
    X += 0.01 * rng.normal(size=X.shape)
    return X, np.sin(2 * hidden[:, 0]) + hidden[:, 1] * hidden[:, 2] + 0.1 * rng.normal(size=n_rows)


def held_out_error(model: Any) -> float:
    X, y = curved_table(5000, seed=2)
    return float(np.mean((model.predict(X) - y) ** 2))


def neighbour_search(n_rows: int) -> Callable[[], Any]:
    X, _ = curved_table(n_rows)
    return lambda: knn_graph(X, 10)


def has_neighbours(graph: Any) -> str:
    assert graph.nnz >= 9.9 * graph.shape[0], f"only {graph.nnz} weights"
    return f"{graph.nnz / graph.shape[0]:.1f} neighbours a row"


def gdlr_fit(n_rows: int) -> Callable[[], GDLR]:
    X, y = curved_table(n_rows)
    graph = knn_graph(X, 10)
    return lambda: GDLR().fit(X, y, graph=graph)


def near_least_squares(model: GDLR) -> str:
    ratio = held_out_error(model) / held_out_error(LeastSquares().fit(*curved_table(100_000)))
    answer = f"test MSE {ratio:.3f} times least squares'"
    assert ratio < 1.1, answer
    return answer


def independent_table(n_rows: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Twelve independent features, the hard case for a neighbour search."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 12))
    return X, X @ np.linspace(-1, 1, 12) + np.sin(2 * X[:, 0]) + rng.normal(size=n_rows)


def default_gdlr_fit(n_rows: int) -> Callable[[], tuple[GDLR, int]]:
    X, y = independent_table(n_rows)
    return lambda: (GDLR().fit(X, y), n_rows)


def as_with_exact_neighbours(result: tuple[GDLR, int]) -> str:
    model, n_rows = result
    exact = GDLR(n_neighbors=10).fit(*independent_table(n_rows))
    X, y = independent_table(5000, seed=1)
    ours, theirs = (np.mean((m.predict(X) - y) ** 2) for m in (model, exact))
    answer = f"test MSE {ours / theirs:.5f} times that with exact neighbours"
    assert ours < 1.01 * theirs, answer
    return answer


def kernel_gdlr_fit(n_rows: int) -> Callable[[], KernelGDLR]:
    X, y = curved_table(n_rows)
    return lambda: KernelGDLR().fit(X, y)


def near_the_noise(model: KernelGDLR) -> str:
    ratio = held_out_error(model) / 0.01
    answer = f"test MSE {ratio:.3f} times the noise"
    assert ratio < 1.2, answer
    return answer


SCALE = [
    ScaleCase(
        "Neighbour search", 1_000_000, neighbour_search, has_neighbours, max_time_growth=None
    ),
    ScaleCase(
        "GDLR on a neighbour graph", 1_000_000, gdlr_fit, near_least_squares, max_gigabytes=4
    ),
    ScaleCase(
        "GDLR(), 12 independent features", 60_000, default_gdlr_fit, as_with_exact_neighbours
    ),
    ScaleCase("KernelGDLR", 100_000, kernel_gdlr_fit, near_the_noise, max_gigabytes=4),
]
