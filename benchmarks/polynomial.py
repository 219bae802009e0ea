"""The polynomial dictionary against the literal dense version in the tests."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.harness import Comparison, Peer
from graphdl import PolynomialDictionary, gaussian_graph, laplacian
from tests.literal.polynomial import learn

N_NODES, N_SIGNALS, SPARSITY, PASSES = 256, 1024, 12, 5


def comparisons() -> Iterator[Comparison]:
    rng = np.random.default_rng(0)
    graph = gaussian_graph(5 * rng.random((N_NODES, 2)), sigma=0.7)
    smoother = np.eye(N_NODES) + 5 * laplacian(graph).toarray()
    columns = np.linalg.solve(smoother, rng.normal(size=(N_NODES, N_SIGNALS)))
    columns /= np.linalg.norm(columns, axis=0)
    normalised = laplacian(graph, "normalised")
    model = PolynomialDictionary(
        n_nonzero_coefs=SPARSITY, init="random", laplacian=normalised, max_iter=PASSES
    )

    def literal(passes: int = PASSES) -> np.ndarray:
        return learn(
            columns,
            normalised.toarray(),
            np.random.RandomState(model.random_state).uniform(size=(2, N_NODES)),
            degree=model.degree,
            ridge=model.mu,
            slack=model.slack,
            n_nonzero_coefs=SPARSITY,
            max_iter=passes,
        )

    def check(ours: PolynomialDictionary, peers: dict[str, Any]) -> str:
        difference = np.abs(ours.components_ - peers["literal dense"].T).max()
        assert difference < 1e-6, f"the atoms differ by {difference:.0e}"
        return f"the same atoms, to {difference:.0e}"

    yield Comparison(
        "Polynomial dictionary",
        f"N = {N_NODES}, {N_SIGNALS} signals, {PASSES} passes",
        lambda: model.fit(columns.T),
        [Peer("literal dense", literal, repeats=1, warm_up=lambda: literal(1))],
        target=20,
        check=check,
    )
