"""The synthetic data of both papers."""

import numpy as np
from scipy import linalg

from graphdl.graphs.fourier import fourier_basis
from graphdl.graphs.laplacians import laplacian
from graphdl.graphs.sensor import sensor_graph
from graphdl.graphs.weights import gaussian_graph

_BLOCK = 2048


def heat_kernel_problem(
    rng: np.random.Generator,
    n_nodes: int,
    n_features: int,
    n_test: int,
    train_taus: list[float],
    test_taus: list[float],
) -> tuple[np.ndarray, np.ndarray]:
    """Features and targets of GDLR section IV-A: a row per node, then `n_test` test rows."""
    weights, _ = sensor_graph(n_nodes, random_state=int(rng.integers(2**31)))
    fourier = fourier_basis(laplacian(weights))
    frequencies = fourier.eigenvalues / fourier.eigenvalues[-1]

    def heat_signals(taus: list[float]) -> np.ndarray:
        return fourier.inverse_transform(np.exp(-np.outer(taus, frequencies))).T

    atoms = rng.standard_normal((len(train_taus), n_features))
    regression_weights = rng.standard_normal(len(train_taus))
    test_nodes = rng.choice(n_nodes, n_test, replace=False)
    codes = np.vstack([heat_signals(train_taus), heat_signals(test_taus)[test_nodes]])
    return (codes @ atoms) ** 3, codes @ regression_weights


def smooth_signal_problem(
    rng: np.random.Generator,
    n_nodes: int,
    signals_per_node: int,
    side: float,
    sigma: float,
    radius: float | None,
    smoothing: float,
    dtype: str,
) -> tuple[np.ndarray, np.ndarray]:
    """Unit-norm signals (I + λL)⁻¹ y₀ of SDL eq. 2, and the coordinates of their nodes."""
    coordinates = rng.uniform(0, side, (n_nodes, 2))
    system = smoothing * laplacian(gaussian_graph(coordinates, sigma * 2**0.5, radius)).toarray()
    system[np.diag_indices(n_nodes)] += 1
    # Products of the faintest weights are subnormal, which makes the inverse very slow.
    system[np.abs(system) < 1e-30] = 0
    smoother = linalg.inv(system, overwrite_a=True).astype(dtype)
    signals = np.empty((n_nodes * signals_per_node, n_nodes), dtype)
    for start in range(0, len(signals), _BLOCK):
        block = signals[start : start + _BLOCK]
        np.matmul(rng.standard_normal(block.shape, dtype=signals.dtype), smoother, out=block)
        block /= np.linalg.norm(block, axis=1, keepdims=True)
    return signals, coordinates
